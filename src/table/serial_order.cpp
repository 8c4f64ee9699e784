#include "table/serial_order.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/ids.h"

namespace varve::table {
namespace {

/// The start of the file, which records follow. Neither outlasts the statements that run, so nothing is synced.
struct Header {
  uint64_t last_serial = 0;
  /// Of the latest entry for a load's commit.
  uint64_t last_load = 0;
  uint64_t expiries = 0;
  uint64_t records_when_pruned = 0;
};

/// One access of an entry. An entry replaces its author's earlier ones.
struct Record {
  enum class Kind : uint64_t { kNothing, kRead, kWrite };  // NOLINT(performance-enum-size): it leaves no padding.

  uint64_t serial = 0;
  uint64_t author = 0;
  uint64_t table = 0;
  uint64_t ref = 0;
  int64_t time = 0;
  int64_t head = 0;
  Kind kind = Kind::kNothing;
};

struct Entry {
  uint64_t serial = 0;
  uint64_t author = 0;
  std::vector<Access> accesses;
};

/// The author of entries that are never replaced.
constexpr uint64_t kNobody = 0;
constexpr uint64_t kLeastRecordsToPrune = 256;

Header ReadHeader(const LockFile& file) {
  Header header;
  file.Read(0, std::as_writable_bytes(std::span(&header, 1)));
  return header;
}

void WriteHeader(LockFile& file, const Header& header) { file.Write(0, std::as_bytes(std::span(&header, 1))); }

uint64_t OffsetOf(uint64_t record) { return sizeof(Header) + (record * sizeof(Record)); }

/// A record that was cut short does not count, and is written over.
uint64_t CountRecords(const LockFile& file) {
  return (std::max(file.size(), OffsetOf(0)) - OffsetOf(0)) / sizeof(Record);
}

/// Those that have not been replaced, oldest first.
std::vector<Entry> ReadEntries(const LockFile& file) {
  std::vector<Record> records(CountRecords(file));
  file.Read(OffsetOf(0), std::as_writable_bytes(std::span(records)));
  std::ranges::stable_sort(records, {}, &Record::serial);
  std::unordered_map<uint64_t, uint64_t> latest;
  for (const Record& record : records) {
    latest[record.author] = record.serial;
  }
  std::vector<Entry> entries;
  for (const Record& record : records) {
    if (record.kind == Record::Kind::kNothing || (record.author != kNobody && latest[record.author] != record.serial)) {
      continue;
    }
    if (entries.empty() || entries.back().serial != record.serial) {
      entries.push_back({record.serial, record.author});
    }
    entries.back().accesses.push_back(
        {record.table, record.ref, record.time, record.head, record.kind == Record::Kind::kWrite});
  }
  return entries;
}

/// Returns how many records the file has up to their end.
uint64_t WriteEntries(LockFile& file, uint64_t first_record, std::span<const Entry> entries) {
  std::vector<Record> records;
  for (const Entry& entry : entries) {
    for (const Access& access : entry.accesses) {
      records.push_back({entry.serial, entry.author, access.table, access.ref, access.time, access.head,
                         access.writes ? Record::Kind::kWrite : Record::Kind::kRead});
    }
    if (entry.accesses.empty()) {
      records.push_back({entry.serial, entry.author});
    }
  }
  file.Write(OffsetOf(first_record), std::as_bytes(std::span(records)));
  return first_record + records.size();
}

/// Some transactions, as far as it takes to tell which others must come after one of them.
class Predecessors {
 public:
  void Add(std::span<const Access> accesses) {
    for (const Access& access : accesses) {
      Earliest& earliest = refs_[access.ref];
      if (access.writes) {
        earliest.write = std::min(earliest.write, access.time);
      } else if (access.time < earliest.read) {
        earliest.read = access.time;
        earliest.head = access.head;
      }
    }
  }

  bool Precede(std::span<const Access> accesses) const {
    return std::ranges::any_of(accesses, [this](const Access& access) {
      const auto found = refs_.find(access.ref);
      if (found == refs_.end()) {
        return false;
      }
      const Earliest& earliest = found->second;
      if (access.writes) {
        return earliest.read <= access.time;
      }
      return earliest.write < access.time || (earliest.read < access.time && earliest.head != access.head);
    });
  }

 private:
  struct Earliest {
    int64_t write = INT64_MAX;
    int64_t read = INT64_MAX;
    int64_t head = 0;
  };

  std::unordered_map<uint64_t, Earliest> refs_;
};

/// The entries that must come after `first`, directly or by way of each other.
std::vector<Entry> Followers(Predecessors first, std::vector<Entry> entries) {
  std::vector<Entry> followers;
  for (size_t known = SIZE_MAX; known != followers.size();) {
    known = followers.size();
    for (Entry& entry : entries) {
      if (first.Precede(entry.accesses)) {
        first.Add(entry.accesses);
        followers.push_back(std::exchange(entry, {}));
      }
    }
  }
  return followers;
}

/// Of two that write on the same version of a table, one loses the race and proposes anew.
bool AreRivals(std::span<const Access> ours, std::span<const Access> theirs) {
  return std::ranges::find_first_of(ours, theirs, [](const Access& one, const Access& other) {
           return one.writes && other.writes && one.table == other.table && one.time == other.time;
         }) != ours.end();
}

bool ClosesCycle(std::span<const Access> accesses, uint64_t author, std::vector<Entry> entries) {
  std::erase_if(entries,
                [&](const Entry& entry) { return entry.author == author || AreRivals(accesses, entry.accesses); });
  Predecessors own;
  own.Add(accesses);
  Predecessors followers;
  for (const Entry& entry : Followers(std::move(own), std::move(entries))) {
    followers.Add(entry.accesses);
  }
  return followers.Precede(accesses);
}

/// The entries from `first_serial` on, less repeated queries, and the older ones that must come after them.
std::vector<Entry> Prune(std::vector<Entry> entries, uint64_t first_serial) {
  std::vector<Entry> kept;
  std::vector<Entry> older;
  std::set<std::vector<Access>> queries;
  Predecessors recent;
  std::ranges::reverse(entries);
  for (Entry& entry : entries) {
    if (entry.serial < first_serial) {
      older.push_back(std::move(entry));
    } else if (entry.author != kNobody || queries.insert(entry.accesses).second) {
      recent.Add(entry.accesses);
      kept.push_back(std::move(entry));
    }
  }
  std::ranges::move(Followers(std::move(recent), std::move(older)), std::back_inserter(kept));
  return kept;
}

}  // namespace

SerialOrder::SerialOrder(LockFile& file) : file_(file), author_(RandomId()) {
  // Until it knows where the entries end, it needs them all.
  file_.Raise(Flag::kWatching, 0);
  const Header header = ReadHeader(file_);
  began_ = header.last_serial + 1;
  expiries_ = header.expiries;
  file_.Raise(Flag::kWatching, began_);
  file_.Lower(Flag::kWatching, 0);
}

bool SerialOrder::BecomeLoad() {
  if (is_load_) {
    return false;
  }
  file_.Raise(Flag::kLoading);
  is_load_ = true;
  return true;
}

bool SerialOrder::EnterQuery(std::span<const Access> reads, bool is_last) {
  // A load that ends between the two looks shows in the second.
  if (reads.empty() || (!file_.IsRaised(Flag::kLoading) && ReadHeader(file_).last_load < began_)) {
    return true;
  }
  bool entered = true;
  file_.Edit([&] {
    const bool checked = file_.IsRaised(Flag::kCommittingLoad) || ReadHeader(file_).last_load >= began_;
    entered = Enter(reads, is_last ? kNobody : author_, checked, false);
  });
  return entered;
}

bool SerialOrder::Propose(std::vector<Access> accesses) {
  if (accesses.size() < 2) {
    return true;
  }
  bool entered = true;
  file_.Edit([&] {
    // Only a load, or a commit that one is about to follow, can come before what is committed.
    entered = Enter(accesses, author_, is_load_ || file_.IsRaised(Flag::kCommittingLoad), is_load_);
    if (entered && is_load_) {
      file_.Raise(Flag::kCommittingLoad);
    }
  });
  if (entered) {
    proposed_ = std::move(accesses);
  }
  return entered;
}

void SerialOrder::Conclude(bool may_have_committed) noexcept {
  const std::vector<Access> accesses = std::exchange(proposed_, {});
  if (accesses.empty()) {
    return;
  }
  try {
    // With a new serial number, it is kept for those who began while it was committing.
    if (!may_have_committed || file_.LowestRaised(Flag::kWatching)) {
      file_.Edit([&] {
        Enter(std::span(accesses).first(may_have_committed ? accesses.size() : 0), author_, false, is_load_);
      });
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the proposal stands in for it.
  }
  file_.Lower(Flag::kCommittingLoad);
}

void SerialOrder::End() noexcept {
  file_.Lower(Flag::kWatching, began_);
  if (std::exchange(is_load_, false)) {
    file_.Lower(Flag::kLoading);
  }
}

void SerialOrder::CountExpiry() {
  try {
    file_.Edit([&] {
      Header header = ReadHeader(file_);
      expiries_ = ++header.expiries;
      WriteHeader(file_, header);
    });
  } catch (const Error&) {
    return;  // Expiry is how a full disk is freed. At worst, a statement that is just starting fails.
  }
}

bool SerialOrder::SawExpiry() {
  const uint64_t expiries = ReadHeader(file_).expiries;
  return std::exchange(expiries_, expiries) != expiries;
}

bool SerialOrder::Enter(std::span<const Access> accesses, uint64_t author, bool checked, bool is_load_commit) {
  Header header = ReadHeader(file_);
  const std::optional<uint64_t> needed_by_others = file_.LowestRaised(Flag::kWatching);
  uint64_t records = CountRecords(file_);
  // What is left from before a quiet moment is of no use, and may be about a warehouse that has since been restored.
  const bool is_stale = !needed_by_others && header.last_serial < began_;
  if (records > 0 && (is_stale || records > std::max(kLeastRecordsToPrune, 2 * header.records_when_pruned))) {
    const uint64_t first_serial = std::min(began_, needed_by_others.value_or(began_));
    records = is_stale ? 0 : WriteEntries(file_, 0, Prune(ReadEntries(file_), first_serial));
    file_.Truncate(OffsetOf(records));
    header.records_when_pruned = records;
    WriteHeader(file_, header);
  }
  if (checked && ClosesCycle(accesses, author_, ReadEntries(file_))) {
    return false;
  }
  const Entry entry{++header.last_serial, author, {accesses.begin(), accesses.end()}};
  header.last_load = is_load_commit ? entry.serial : header.last_load;
  WriteHeader(file_, header);
  WriteEntries(file_, records, std::span(&entry, 1));
  return true;
}

}  // namespace varve::table
