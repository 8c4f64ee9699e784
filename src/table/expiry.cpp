#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/clock.h"
#include "base/error.h"
#include "iceberg/provenance.h"
#include "table/activity.h"
#include "table/cleanup.h"
#include "table/commit_times.h"
#include "table/lineage.h"
#include "table/manifests.h"
#include "table/reachable_files.h"
#include "table/shared_files.h"
#include "table/statistics.h"
#include "table/transaction.h"

namespace varve::table {
namespace {

using iceberg::SnapshotPtr;
using iceberg::TableMetadata;
using SnapshotIds = std::unordered_set<int64_t>;

constexpr ErrorKind kInvalid = ErrorKind::kInvalidProcedureArgument;

std::vector<std::string> LapsedRefs(const TableMetadata& table, const SnapshotTimes& times, int64_t now_ms) {
  const int64_t default_age = table.IntegerProperty("history.expire.max-ref-age-ms", INT64_MAX);
  std::vector<std::string> names;
  for (const auto& [name, ref] : table.refs) {
    const SnapshotPtr snapshot = table.snapshots.Find(ref.snapshot_id);
    if (name != iceberg::kMainBranch && snapshot &&
        now_ms - times.Of(*snapshot) > ref.max_ref_age_ms.value_or(default_age)) {
      names.push_back(name);
    }
  }
  return names;
}

/// The snapshots that some ref's retention keeps, and the young ones that are on no branch.
SnapshotIds RetainedSnapshots(const TableMetadata& table, const ExpiryOptions& options, const SnapshotTimes& times,
                              int64_t now_ms) {
  const int64_t default_count =
      options.retain_last.value_or(table.IntegerProperty("history.expire.min-snapshots-to-keep", 1));
  SnapshotIds retained;
  // With the earliest cutoff of the branches that keep each.
  std::unordered_map<int64_t, std::optional<int64_t>> on_a_branch;
  for (const auto& [name, ref] : table.refs) {
    retained.insert(ref.snapshot_id);
    if (ref.kind != iceberg::RefKind::kBranch) {
      continue;
    }
    const int64_t count = ref.min_snapshots_to_keep ? *ref.min_snapshots_to_keep : default_count;
    const int64_t cutoff = ref.max_snapshot_age_ms ? now_ms - *ref.max_snapshot_age_ms : options.older_than_ms;
    int64_t seen = 0;
    bool keeps = true;
    // The limit ends the walk if corrupt metadata has a cycle.
    for (SnapshotPtr snapshot = table.HeadOf(name); snapshot && std::cmp_less(seen, table.snapshots.size());
         snapshot = snapshot->parent_id ? table.snapshots.Find(*snapshot->parent_id) : nullptr) {
      keeps = keeps && (seen < count || times.Of(*snapshot) >= cutoff);
      const auto [walked, is_new] = on_a_branch.try_emplace(snapshot->id);
      std::optional<int64_t>& kept_since = walked->second;
      // Branches share most of their history. From here on, an earlier walk has kept all that this one would.
      if (!is_new && (!keeps || (seen >= count && kept_since && *kept_since <= cutoff))) {
        break;
      }
      if (keeps) {
        retained.insert(snapshot->id);
        kept_since = std::min(kept_since.value_or(cutoff), cutoff);
      }
      ++seen;
    }
  }
  for (const SnapshotPtr& snapshot : table.snapshots) {
    if (!on_a_branch.contains(snapshot->id) && times.Of(*snapshot) >= options.older_than_ms) {
      retained.insert(snapshot->id);
    }
  }
  return retained;
}

/// Those that running statements read, and their descendants, by which a writer checks for conflicts.
SnapshotIds SnapshotsInUse(const Table& table, const ExpiryOptions& options) {
  options.activity->order().CountExpiry();
  SnapshotIds in_use;
  for (const SnapshotPtr& snapshot : table.metadata->snapshots) {
    if ((snapshot->parent_id && in_use.contains(*snapshot->parent_id)) ||
        options.activity->OthersHold(*table.metadata, snapshot->id)) {
      in_use.insert(snapshot->id);
    }
  }
  for (const int64_t id : options.snapshot_ids) {
    if (in_use.contains(id)) {
      FailWithConflict(table, fmt::format("is using snapshot {}", id));
    }
  }
  return in_use;
}

/// The bases of branches that would otherwise expire. One that the user names goes all the same.
std::vector<int64_t> BasesToKeep(const Lineage& lineage, const SnapshotIds& retained, const ExpiryOptions& options) {
  std::vector<int64_t> bases = lineage.BasesOfBranches();
  std::erase_if(bases,
                [&](int64_t id) { return retained.contains(id) || std::ranges::contains(options.snapshot_ids, id); });
  return bases;
}

void NoteExpiredLinks(Draft& draft, const std::string& links) {
  const std::string name(kExpiredLinksProperty);
  if (links == draft.metadata().Property(name, "")) {
    return;
  }
  if (links.empty()) {
    draft.Apply({iceberg::RemoveProperties{{name}}});
  } else {
    draft.Apply({iceberg::SetProperties{{{name, links}}}});
  }
}

std::vector<int64_t> SnapshotsToExpire(const Table& table, const ExpiryOptions& options, SnapshotIds retained) {
  for (const int64_t id : options.snapshot_ids) {
    retained.erase(AtSnapshot(table, id).snapshot->id);
    for (const auto& [name, ref] : table.metadata->refs) {
      if (ref.snapshot_id == id) {
        Fail(kInvalid, "Cannot expire snapshot {}, for '{}' points at it", id, name);
      }
    }
  }
  std::vector<int64_t> expired;
  for (const SnapshotPtr& snapshot : table.metadata->snapshots) {
    if (!retained.contains(snapshot->id)) {
      expired.push_back(snapshot->id);
    }
  }
  return expired;
}

void RemoveUnusedSpecsAndSchemas(Draft& draft) {
  const Table table = draft.table();
  const TableMetadata& metadata = *table.metadata;
  std::set<int> specs{metadata.default_spec_id};
  std::set<int> schemas{metadata.current_schema_id};
  // Equality deletes and partition specs may use a dropped column, whose type only an older schema has.
  bool needs_dropped_columns = false;
  PrefetchHistory(table);
  for (const SnapshotPtr& snapshot : metadata.snapshots) {
    schemas.insert(metadata.SchemaOf(*snapshot).id());
    const ManifestListPtr manifests = LoadManifestList(table, snapshot);
    const auto holds_deletes = [](const auto& file) { return file.content == iceberg::ManifestContent::kDeletes; };
    for (const FileRef& file : LiveFiles(table, *manifests, holds_deletes)) {
      needs_dropped_columns = needs_dropped_columns || file.entry().content == iceberg::FileContent::kEqualityDeletes;
    }
    for (const iceberg::ManifestFile& file : *manifests) {
      specs.insert(file.spec_id);
    }
  }

  iceberg::RemovePartitionSpecs unused_specs;
  for (const iceberg::PartitionSpec& spec : metadata.specs) {
    if (!specs.contains(spec.id)) {
      unused_specs.ids.push_back(spec.id);
      continue;
    }
    for (const iceberg::PartitionField& field : spec.fields) {
      needs_dropped_columns = needs_dropped_columns || metadata.schema().FindField(field.source_id) == nullptr;
    }
  }
  iceberg::RemoveSchemas unused_schemas;
  for (const iceberg::Schema& schema : metadata.schemas) {
    if (!needs_dropped_columns && !schemas.contains(schema.id())) {
      unused_schemas.ids.push_back(schema.id());
    }
  }
  if (!unused_specs.ids.empty() || !unused_schemas.ids.empty()) {
    draft.Apply({std::move(unused_specs), std::move(unused_schemas)});
  }
}

void Expire(Draft& draft, const ExpiryOptions& options, Expiry& expiry) {
  CheckGarbageCollection(draft.table());
  const int64_t now_ms = NowMillis();
  const SnapshotTimes times(draft.metadata(), now_ms);
  expiry.dropped_refs = LapsedRefs(draft.metadata(), times, now_ms);
  for (const std::string& name : expiry.dropped_refs) {
    draft.Apply({iceberg::RemoveSnapshotRef{name}});
  }
  const Lineage lineage(draft.metadata());
  SnapshotIds retained = RetainedSnapshots(draft.metadata(), options, times, now_ms);
  if (options.activity) {
    retained.merge(SnapshotsInUse(draft.table(), options));
  }
  expiry.kept_merge_bases = BasesToKeep(lineage, retained, options);
  retained.insert(expiry.kept_merge_bases.begin(), expiry.kept_merge_bases.end());
  expiry.snapshot_ids = SnapshotsToExpire(draft.table(), options, std::move(retained));
  NoteExpiredLinks(draft, lineage.LinksAfterExpiry(expiry.snapshot_ids));
  if (!expiry.snapshot_ids.empty()) {
    PassOnStatistics(draft, expiry.snapshot_ids);
    draft.Apply({iceberg::RemoveSnapshots{expiry.snapshot_ids}});
  }
  if (!expiry.dropped_refs.empty()) {
    ProtectMain(draft);
  }
  if (options.clean_metadata) {
    RemoveUnusedSpecsAndSchemas(draft);
  }
}

}  // namespace

Expiry ExpireSnapshots(const Table& table, const Catalogs& other_catalogs, const ExpiryOptions& options) {
  if (options.retain_last.value_or(1) < 1) {
    Fail(kInvalid, "retain_last must be at least 1");
  }
  Expiry expiry;
  Table before;
  Table after;
  Transaction transaction(table.catalog, table.cache, options.activity);
  transaction.Stage(table, [&](Draft& draft) {
    before = draft.table();
    Expire(draft, options, expiry);
    after = draft.table();
  });
  if (!options.dry_run) {
    transaction.Commit();
  }
  if (expiry.snapshot_ids.empty() || !iceberg::OwnsFiles(*before.metadata)) {
    return expiry;
  }

  try {
    // Later commits build only on what survived, so they reach no old file that the survivors do not.
    const FileSet kept = options.dry_run ? FilesOf(after, IfBroken::kFail) : FilesOfNewest(after);
    FileSet doomed = FilesOf(before, IfBroken::kSkip);
    // Old metadata files go by a rule of their own, when a commit pushes them out of the log.
    std::erase_if(doomed, [&](const auto& file) {
      return kept.contains(file.first) || file.second == &DeletedFiles::metadata_files;
    });
    SpareSharedFiles(doomed, before, OtherTables(table, other_catalogs));
    expiry.deleted = DeleteFiles(*table.files, doomed, options.dry_run);
  } catch (const Error& error) {
    if (options.dry_run) {
      throw;
    }
    Fail(error.kind(), "The snapshots have expired, but their files are left for remove_orphan_files. {}",
         error.what());
  }
  return expiry;
}

}  // namespace varve::table
