#include "table/serial_order.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <list>
#include <map>
#include <random>
#include <set>

#include "support/scratch_folder.h"

namespace varve::table {
namespace {

enum Name : uint8_t { kA, kB, kC, kD };
using Names = std::vector<Name>;

/// Tables that are lists of their writers, so that a version is a length.
struct Toy {
  ScratchFolder folder;
  std::array<std::vector<int>, 4> writers;
  /// For each transaction that succeeded, the versions that it read.
  std::map<int, std::map<Name, int64_t>> seen;
  int last_id = 0;

  int64_t VersionOf(Name table) const { return std::ssize(writers[table]); }

  /// By the definition: a reader follows the writers that it saw, and precedes the others.
  bool IsSerializable() const {
    std::map<int, std::set<int>> followers;
    std::map<int, int> waiting;
    for (const auto& [id, versions] : seen) {
      waiting[id];
      for (const auto& [table, version] : versions) {
        for (int64_t i = 0; i < VersionOf(table); ++i) {
          const int writer = writers[table][i];
          const auto [first, second] = i < version ? std::pair(writer, id) : std::pair(id, writer);
          if (writer != id && followers[first].insert(second).second) {
            ++waiting[second];
          }
        }
      }
    }
    for (auto free = waiting.begin();
         (free = std::ranges::find(waiting, 0, &decltype(waiting)::value_type::second)) != waiting.end();) {
      for (const int follower : followers[free->first]) {
        --waiting[follower];
      }
      waiting.erase(free);
    }
    return waiting.empty();
  }
};

/// A transaction, in the steps between which others may run.
class Player {
 public:
  /// One that is `strict` commits only if what it read is current.
  Player(Toy& toy, const Names& reads, Names writes, bool strict = false)
      : toy_(toy), file_(toy.folder / "lock"), writes_(std::move(writes)), strict_(strict) {
    if (!reads.empty() && !writes_.empty() && !strict) {
      order_.BecomeLoad();
    }
    for (const Name table : reads) {
      read_[table] = toy.VersionOf(table);
    }
  }

  bool has_proposed() const { return has_proposed_; }

  bool Propose() {
    std::vector<Access> accesses;
    accesses.reserve(read_.size() + writes_.size());
    for (const auto& [table, version] : read_) {
      accesses.push_back({table, table, version, version});
    }
    required_ = strict_ ? read_ : std::map<Name, int64_t>();
    for (const Name table : writes_) {
      accesses.push_back({table, table, toy_.VersionOf(table), 0, true});
      required_.try_emplace(table, toy_.VersionOf(table));
    }
    has_proposed_ = writes_.empty() ? order_.EnterQuery(accesses, true) : IsCurrent() && order_.Propose(accesses);
    return has_proposed_;
  }

  /// False if it lost the race, and must propose again.
  bool Commit() {
    has_proposed_ = false;
    const bool wins = writes_.empty() || IsCurrent();
    if (wins) {
      for (const Name table : writes_) {
        toy_.writers[table].push_back(id_);
      }
      toy_.seen[id_] = read_;
    }
    order_.Conclude(wins);
    return wins;
  }

  bool Finish() { return Propose() && Commit(); }

 private:
  bool IsCurrent() const {
    return std::ranges::all_of(required_, [&](const auto& each) { return toy_.VersionOf(each.first) == each.second; });
  }

  Toy& toy_;
  int id_ = ++toy_.last_id;
  LockFile file_;
  SerialOrder order_{file_};
  Names writes_;
  bool strict_;
  std::map<Name, int64_t> read_;
  std::map<Name, int64_t> required_;
  bool has_proposed_ = false;
};

class SerialOrderTest : public testing::Test {
 protected:
  bool Runs(const Names& reads, const Names& writes) { return Player(toy_, reads, writes).Finish(); }

  Toy toy_;
  Player load_{toy_, {kB}, {kA}};
};

TEST_F(SerialOrderTest, ALoadOutlivesChangesOfItsSourceAndOfItsTarget) {
  EXPECT_TRUE(Runs({}, {kB}) && Player(toy_, {kB}, {kB}, true).Finish() && Runs({}, {kA}) && Runs({kB}, {kA}));
  EXPECT_TRUE(load_.Finish());
}

TEST_F(SerialOrderTest, ALoadOutlivesReadersThatFitBeforeOrAfterIt) {
  EXPECT_TRUE(Runs({kA, kB}, {}) && Runs({}, {kB}) && Runs({kB}, {}) && Runs({kA, kD}, {}) && Runs({kA}, {kC}));
  EXPECT_TRUE(load_.Finish());
}

TEST_F(SerialOrderTest, LoadsCannotMissEachOther) {
  EXPECT_TRUE(Runs({kC}, {kB}) && Runs({kA}, {kD}));
  EXPECT_TRUE(Runs({kA}, {kB}));
  EXPECT_FALSE(load_.Finish());
}

TEST_F(SerialOrderTest, AQueryThatSawTheNewSourceWithoutTheLoadRefusesIt) {
  EXPECT_TRUE(Runs({}, {kB}) && Runs({kA, kB}, {}));
  EXPECT_FALSE(load_.Finish());
}

TEST_F(SerialOrderTest, SuchAQueryIsRefusedIfTheLoadComesFirst) {
  EXPECT_TRUE(Runs({}, {kB}));
  Player query(toy_, {kA, kB}, {});
  EXPECT_TRUE(load_.Finish());
  EXPECT_FALSE(query.Finish());
}

TEST_F(SerialOrderTest, AnEntryOutlastsPruningAndRepeatedQueriesDoNotPileUp) {
  EXPECT_TRUE(Runs({}, {kB}) && Runs({kA, kB}, {}));
  for (int i = 0; i < 2000; ++i) {
    ASSERT_TRUE(Runs({kC, kD}, {}));
  }
  EXPECT_LT(std::filesystem::file_size(toy_.folder / "lock"), 20'000U);
  EXPECT_FALSE(load_.Finish());
}

TEST(SerialOrderOracleTest, FindsSkew) {
  Toy toy{.writers = {{{1}, {2}}}, .seen = {{1, {{kB, 0}}}, {2, {{kA, 1}}}}};
  EXPECT_TRUE(toy.IsSerializable());
  toy.seen[2][kA] = 0;
  EXPECT_FALSE(toy.IsSerializable());
}

TEST(SerialOrderRandomTest, WhatItAdmitsIsSerializable) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const auto some_tables = [&] {
      Names names{kA, kB, kC, kD};
      std::ranges::shuffle(names, random);
      names.resize(random() % 3);
      return names;
    };
    Toy toy;
    std::list<Player> players;
    for (int step = 0; step < 1000; ++step) {
      const size_t chosen = random() % (2 + (seed % 6));
      if (chosen >= players.size()) {
        const Names reads = some_tables();
        const Names writes = some_tables();
        // What it reads of its own targets is always checked.
        const bool overlaps = std::ranges::find_first_of(reads, writes) != reads.end();
        players.emplace_back(toy, reads, writes, overlaps || random() % 4 == 0);
      } else if (const auto player = std::next(players.begin(), chosen);
                 player->has_proposed() ? player->Commit() : !player->Propose()) {
        players.erase(player);
      }
    }
    ASSERT_GT(toy.seen.size(), 150U) << "seed " << seed;
    ASSERT_TRUE(toy.IsSerializable()) << "seed " << seed;
  }
}

}  // namespace
}  // namespace varve::table
