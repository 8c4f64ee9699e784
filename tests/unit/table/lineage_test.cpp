#include "table/lineage.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

namespace varve::table {
namespace {

using Ids = std::set<int64_t>;

/// A table that commits, merges and expires, beside each snapshot's whole history.
class History {
 public:
  History() { Commit("main"); }

  const iceberg::TableMetadata& table() const { return table_; }
  int64_t Head(const std::string& branch) const { return table_.refs.at(branch).snapshot_id; }
  void Move(const std::string& branch, int64_t id) { table_.refs[branch].snapshot_id = id; }
  void Drop(const std::string& branch) { table_.refs.erase(branch); }

  void Commit(const std::string& branch, std::optional<int64_t> merged = std::nullopt) {
    const auto id = std::ssize(ancestors_) + 1;
    const auto parent = table_.refs.contains(branch) ? std::optional(Head(branch)) : std::nullopt;
    iceberg::Properties summary;
    if (merged) {
      summary.emplace(kMergedSnapshotEntry, std::to_string(*merged));
    }
    table_.snapshots.Add(
        iceberg::MakeSnapshot({.id = id, .parent_id = parent, .sequence_number = id, .operation = "append"}, summary));
    Ids& all = ancestors_[id] = {id};
    for (const std::optional<int64_t> link : {parent, merged}) {
      if (link) {
        all.insert(ancestors_[*link].begin(), ancestors_[*link].end());
      }
    }
    Move(branch, id);
  }

  /// Keeps the heads, their bases and `also`.
  void Expire(Ids also) {
    const Lineage lineage(table_);
    std::ranges::copy(lineage.BasesOfBranches(), std::inserter(also, also.end()));
    for (const auto& [name, ref] : table_.refs) {
      also.insert(ref.snapshot_id);
    }
    std::vector<iceberg::SnapshotPtr> kept;
    std::vector<int64_t> expiring;
    for (const iceberg::SnapshotPtr& snapshot : table_.snapshots) {
      if (also.contains(snapshot->id)) {
        kept.push_back(snapshot);
      } else {
        expiring.push_back(snapshot->id);
      }
    }
    table_.properties[std::string(kExpiredLinksProperty)] = lineage.LinksAfterExpiry(expiring);
    table_.snapshots = iceberg::SnapshotList(std::move(kept));
  }

  /// By the definition.
  Ids NearestCommonAncestors(int64_t one, int64_t other) const {
    Ids common;
    std::ranges::set_intersection(ancestors_.at(one), ancestors_.at(other), std::inserter(common, common.end()));
    Ids nearest = common;
    for (const int64_t id : common) {
      std::erase_if(nearest, [&](int64_t older) { return older != id && ancestors_.at(id).contains(older); });
    }
    return nearest;
  }

 private:
  iceberg::TableMetadata table_;
  std::map<int64_t, Ids> ancestors_;
};

/// With `rolls_back`, branches also move to snapshots whose bases nothing kept. A base may then be unknown, but one
/// that is given as sure must be right.
void CheckRandomHistory(unsigned seed, bool rolls_back) {
  std::mt19937 random(seed);
  History history;
  const auto any_branch = [&] {
    return std::next(history.table().refs.begin(),
                     std::uniform_int_distribution<>(0, static_cast<int>(history.table().refs.size()) - 1)(random))
        ->first;
  };
  const auto any_snapshot = [&] { return history.table().snapshots[random() % history.table().snapshots.size()]->id; };
  for (int step = 0; step < 80; ++step) {
    const std::string branch = any_branch();
    const std::string other = any_branch();
    const auto choice = random() % 12;
    if (choice < 5) {
      history.Commit(branch);
    } else if (choice < 7 && branch != other) {
      history.Commit(branch, history.Head(other));
    } else if (choice < 9) {
      history.Move(fmt::format("b{}", random() % 4), rolls_back ? any_snapshot() : history.Head(other));
    } else if (choice == 9 && branch != "main") {
      history.Drop(branch);
    } else {
      history.Expire({any_snapshot()});
    }

    const Lineage lineage(history.table());
    for (const auto& [name, one] : history.table().refs) {
      for (const auto& [other_name, two] : history.table().refs) {
        const Lineage::Bases bases = lineage.FindBases(one.snapshot_id, two.snapshot_id);
        const bool is_readable =
            std::ranges::all_of(bases.ids, [&](int64_t id) { return history.table().snapshots.Find(id) != nullptr; });
        if (rolls_back && (bases.uncertain || bases.ids.size() != 1 || !is_readable)) {
          continue;
        }
        ASSERT_EQ(Ids(bases.ids.begin(), bases.ids.end()),
                  history.NearestCommonAncestors(one.snapshot_id, two.snapshot_id))
            << "seed " << seed << ", step " << step;
        ASSERT_TRUE(is_readable && !bases.uncertain) << "seed " << seed << ", step " << step;
      }
    }
  }
}

TEST(LineageTest, BranchesFindAndReadTheirBasesAfterExpiry) {
  for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
    CheckRandomHistory(seed, false);
  }
}

TEST(LineageTest, NeverGivesAWrongBaseAsSure) {
  for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
    CheckRandomHistory(seed, true);
  }
}

TEST(LineageTest, LostLinksHideNoBaseIfTheOtherSideIsAllNewer) {
  History history;
  history.Move("side", history.Head("main"));
  history.Commit("side");
  const int64_t merged = history.Head("side");
  history.Commit("main", merged);
  history.Commit("main");
  const int64_t tagged = history.Head("main");
  history.Commit("side");
  history.Commit("side");
  // Main leaves its line, so that expiry notes no links for it, and comes back.
  history.Move("main", history.Head("side"));
  history.Expire({tagged});
  history.Move("main", tagged);
  EXPECT_TRUE(Lineage(history.table()).FindBases(history.Head("side"), tagged).uncertain);

  history.Commit("side", tagged);
  history.Commit("main");
  const Lineage::Bases bases = Lineage(history.table()).FindBases(history.Head("side"), history.Head("main"));
  EXPECT_FALSE(bases.uncertain);
  EXPECT_EQ(bases.ids, std::vector{tagged});
}

TEST(LineageTest, NotesOneItemForARunOfExpiredSnapshots) {
  History history;
  history.Move("old", history.Head("main"));
  for (int i = 0; i < 100; ++i) {
    history.Commit("main");
    history.Expire({});
  }
  EXPECT_EQ(history.table().Property(kExpiredLinksProperty, ""), "100 1");
}

}  // namespace
}  // namespace varve::table
