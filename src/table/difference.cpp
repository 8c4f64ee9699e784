#include "table/difference.h"

#include <algorithm>
#include <array>
#include <roaring/roaring.hh>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "iceberg/values.h"
#include "table/delete_index.h"
#include "table/file_lookup.h"

namespace varve::table {
namespace {

using iceberg::FileContent;
using iceberg::ManifestContent;
using iceberg::ManifestFile;

/// Something for each end of a step: first the snapshot that it leaves, then the one that it reaches.
template <typename T>
using Ends = std::array<T, 2>;

/// A data file at the ends that have it.
using FilePair = Ends<std::optional<FileRef>>;

/// Equal just for delete files that remove the same rows.
std::string DeleteIdentity(const FileRef& file) {
  const iceberg::ManifestEntry& entry = file.entry();
  return fmt::format("{} {} {}", entry.sequence_number, entry.content_offset, entry.path);
}

/// Matches the files of the two ends by `key`, each at most once.
template <typename Key>
std::vector<FilePair> PairUp(const Ends<std::vector<FileRef>>& files, const Key& key) {
  std::vector<FilePair> pairs;
  pairs.reserve(files[0].size());
  std::unordered_multimap<std::invoke_result_t<Key, const FileRef&>, size_t> unmatched;
  for (const FileRef& file : files[0]) {
    unmatched.emplace(key(file), pairs.size());
    pairs.push_back({file, std::nullopt});
  }
  for (const FileRef& file : files[1]) {
    if (const auto found = unmatched.find(key(file)); found != unmatched.end()) {
      pairs[found->second][1] = file;
      unmatched.erase(found);
    } else {
      pairs.push_back({std::nullopt, file});
    }
  }
  return pairs;
}

bool MayHold(const iceberg::PartitionSummary& summary, const iceberg::Type& type, const Value& value) {
  if (value.is_null()) {
    return summary.contains_null;
  }
  // Bounds leave out NaN, and writers disagree on the order of UUIDs.
  if (type.is_floating() || type.id == iceberg::TypeId::kUuid || !summary.lower_bound || !summary.upper_bound) {
    return true;
  }
  const Value lower = iceberg::FromBytes(type, *summary.lower_bound);
  const Value upper = iceberg::FromBytes(type, *summary.upper_bound);
  return lower.index() != value.index() || upper.index() != value.index() ||
         (iceberg::CompareValues(lower, value) <= 0 && iceberg::CompareValues(value, upper) <= 0);
}

/// Whether any of `deletes` may apply to a data file of the manifest.
bool MayReach(const iceberg::TableMetadata& table, std::span<const FileRef> deletes, const ManifestFile& manifest) {
  const std::vector<iceberg::Field> fields = table.PartitionFields(table.SpecById(manifest.spec_id));
  return std::ranges::any_of(deletes, [&](const FileRef& file) {
    if (file.entry().sequence_number < manifest.min_sequence_number) {
      return false;
    }
    if (file.spec_id() != manifest.spec_id) {
      return file.entry().content != FileContent::kEqualityDeletes || table.SpecById(file.spec_id()).is_unpartitioned();
    }
    for (size_t i = 0; i < fields.size() && manifest.partitions.size() == fields.size(); ++i) {
      if (!MayHold(manifest.partitions[i], fields[i].type, file.partition()[i])) {
        return false;
      }
    }
    return true;
  });
}

/// The paths of the data files that `deletes` are about, or nothing unless each is about just one.
std::optional<std::vector<std::string>> DataFilesOf(const iceberg::TableMetadata& table,
                                                    std::span<const FileRef> deletes) {
  const iceberg::PathSpelling spelling(table);
  std::vector<std::string> paths;
  paths.reserve(deletes.size());
  for (const FileRef& file : deletes) {
    const auto path = file.entry().content == FileContent::kPositionDeletes ? OnlyDataFileOf(file) : std::nullopt;
    if (!path) {
      return std::nullopt;
    }
    paths.push_back(spelling.Of(*path));
  }
  return paths;
}

/// Adds the tasks of one step to a plan.
class StepPlanner {
 public:
  /// `lookup` is null for a lone step, which would not make up for its indexes.
  StepPlanner(const Table& table, FileLookup* lookup, const Step& step, uint32_t number, ScanPlan& plan)
      : table_(table),
        lookup_(lookup),
        number_(number),
        plan_(plan),
        manifests_{LoadManifestList(table, step.from), LoadManifestList(table, step.to)} {
    std::unordered_map<std::string_view, int64_t> earlier;
    for (const ManifestFile& file : *manifests_[0]) {
      earlier.emplace(file.path, file.sequence_number);
    }
    for (const ManifestFile& file : *manifests_[1]) {
      if (const auto found = earlier.find(file.path); found != earlier.end() && found->second == file.sequence_number) {
        shared_.insert(file.path);
      }
    }
  }

  void Plan() {
    const std::vector<FilePair> files = Candidates();
    for (size_t end = 0; end < 2; ++end) {
      deletes_[end] = DeletesNear(end, files);
    }
    const Ends<DeleteIndex> indexes{DeleteIndex(*table_.metadata, deletes_[0]),
                                    DeleteIndex(*table_.metadata, deletes_[1])};
    for (const FilePair& pair : files) {
      Ends<std::vector<uint32_t>> deletes;
      for (size_t end = 0; end < 2; ++end) {
        deletes[end] = pair[end] ? indexes[end].For(*pair[end]) : std::vector<uint32_t>();
      }
      AddTasks(pair, deletes);
    }
  }

 private:
  /// What `look_up` finds in the manifests of an end that are `wanted`. Without it, all their files.
  std::vector<FileRef> Find(size_t end, const std::function<bool(const ManifestFile&)>& wanted,
                            const std::function<std::vector<FileRef>(const ManifestFile&)>& look_up) const {
    if (lookup_ == nullptr || !look_up) {
      return LiveFiles(table_, *manifests_[end], wanted);
    }
    std::vector<FileRef> found;
    for (const ManifestFile& file : *manifests_[end]) {
      if (file.live_files() > 0 && wanted(file)) {
        std::ranges::move(look_up(file), std::back_inserter(found));
      }
    }
    return found;
  }

  /// Delete files of an end, among them all that apply to its side of `pairs`.
  std::vector<FileRef> DeletesNear(size_t end, std::span<const FilePair> pairs) const {
    std::vector<FileRef> data_files;
    int64_t oldest = INT64_MAX;
    for (const FilePair& pair : pairs) {
      if (const std::optional<FileRef>& file = pair[end]) {
        oldest = std::min(oldest, data_files.emplace_back(*file).entry().sequence_number);
      }
    }
    const auto may_apply = [&](const ManifestFile& file) {
      return file.content == ManifestContent::kDeletes && file.sequence_number >= oldest;
    };
    return Find(end, may_apply, [&](const ManifestFile& file) { return lookup_->DeletesOf(file, data_files); });
  }

  /// The files of the manifests that only one end has.
  Ends<std::vector<FileRef>> OwnFiles(ManifestContent content) const {
    const auto wanted = [&](const ManifestFile& file) {
      return file.content == content && !shared_.contains(file.path);
    };
    return {LiveFiles(table_, *manifests_[0], wanted), LiveFiles(table_, *manifests_[1], wanted)};
  }

  /// The data files that only one end has, and those to which other deletes may apply at each.
  std::vector<FilePair> Candidates() const {
    std::vector<FileRef> changed;
    for (const FilePair& pair : PairUp(OwnFiles(ManifestContent::kDeletes), DeleteIdentity)) {
      if (!pair[0] || !pair[1]) {
        changed.push_back(pair[0] ? *pair[0] : *pair[1]);
      }
    }
    const DeleteIndex index(*table_.metadata, changed);

    std::vector<FilePair> pairs =
        PairUp(OwnFiles(ManifestContent::kData), [](const FileRef& file) { return file.entry().path; });
    std::erase_if(pairs, [&](const FilePair& pair) {
      return pair[0] && pair[1] && pair[0]->entry().sequence_number == pair[1]->entry().sequence_number &&
             index.For(*pair[0]).empty();
    });
    const auto is_reached = [&](const ManifestFile& file) {
      return !changed.empty() && file.content == ManifestContent::kData && shared_.contains(file.path) &&
             MayReach(*table_.metadata, changed, file);
    };
    std::function<std::vector<FileRef>(const ManifestFile&)> look_up;
    if (auto paths = DataFilesOf(*table_.metadata, changed)) {
      look_up = [this, paths = *std::move(paths)](const ManifestFile& file) {
        return lookup_->DataFilesAt(file, paths);
      };
    }
    for (const FileRef& file : Find(0, is_reached, look_up)) {
      if (!index.For(file).empty()) {
        pairs.push_back({file, file});
      }
    }
    return pairs;
  }

  /// Whether the deletes at `end` are certain to remove all that those at the other end do.
  bool Covers(size_t end, const Ends<std::vector<uint32_t>>& deletes) const {
    std::set<iceberg::FileId> ids;
    for (const uint32_t index : deletes[end]) {
      ids.insert(deletes_[end][index].entry().id());
    }
    return std::ranges::all_of(deletes[1 - end],
                               [&](uint32_t index) { return ids.contains(deletes_[1 - end][index].entry().id()); });
  }

  void AddTasks(const FilePair& pair, const Ends<std::vector<uint32_t>>& deletes) {
    for (size_t end = 0; end < 2; ++end) {
      const size_t other = 1 - end;
      if (!pair[end] || (pair[other] && Covers(end, deletes))) {
        continue;
      }
      plan_.tasks.push_back({*pair[end], false, InPlan(end, deletes[end])});
      plan_.differences.push_back(
          {number_, end == 1, pair[other] ? std::optional(InPlan(other, deletes[other])) : std::nullopt});
    }
  }

  /// The places in the plan of some of an end's delete files.
  std::vector<uint32_t> InPlan(size_t end, std::vector<uint32_t> deletes) {
    for (uint32_t& index : deletes) {
      const auto [place, is_new] = places_[end].try_emplace(index, plan_.delete_files.size());
      if (is_new) {
        plan_.delete_files.push_back(deletes_[end][index]);
      }
      index = place->second;
    }
    return deletes;
  }

  const Table& table_;
  FileLookup* lookup_;
  uint32_t number_;
  ScanPlan& plan_;
  Ends<ManifestListPtr> manifests_;
  std::unordered_set<std::string_view> shared_;
  Ends<std::vector<FileRef>> deletes_;
  Ends<std::unordered_map<uint32_t, uint32_t>> places_;
};

}  // namespace

ScanPlan PlanDifference(const Table& table, const Step& step) { return PlanDifferences(table, {&step, 1}); }

ScanPlan PlanDifferences(const Table& table, std::span<const Step> steps) {
  ScanPlan plan;
  FileLookup lookup(table);
  for (uint32_t i = 0; i < steps.size(); ++i) {
    StepPlanner(table, steps.size() > 1 ? &lookup : nullptr, steps[i], i, plan).Plan();
  }
  return plan;
}

int64_t EstimateRows(const ScanPlan& plan, size_t task) {
  const int64_t stored = plan.tasks[task].file.entry().record_count;
  if (plan.differences.empty()) {
    return stored;
  }
  const TaskDifference& difference = plan.differences[task];
  if (difference.positions || !difference.other_deletes) {
    return difference.positions ? static_cast<int64_t>(difference.positions->cardinality()) : stored;
  }
  int64_t deleted = 0;
  for (const uint32_t index : *difference.other_deletes) {
    deleted += plan.delete_files[index].entry().record_count;
  }
  return std::min(stored, deleted);
}

int64_t EstimateRows(const ScanPlan& plan) {
  int64_t total = 0;
  for (size_t i = 0; i < plan.tasks.size(); ++i) {
    total += EstimateRows(plan, i);
  }
  return total;
}

}  // namespace varve::table
