// Procedures that compact files, verify them, or delete those that are no longer needed.

#include <algorithm>
#include <set>

#include "analyzer/analyzer.h"
#include "base/datetime.h"
#include "base/number_text.h"
#include "base/quantities.h"
#include "base/text.h"
#include "engine/scan/verify_files.h"
#include "engine/write/write.h"
#include "session/cluster/handoff.h"
#include "session/listing.h"
#include "session/procedures/procedures.h"
#include "session/settings.h"
#include "sql/parser.h"
#include "table/cleanup.h"
#include "table/compaction.h"
#include "table/layout.h"

namespace varve::session {
namespace {

constexpr ErrorKind kInvalid = ErrorKind::kInvalidProcedureArgument;
constexpr int64_t kDefaultRetention = 7 * kMillisPerDay;

Rows Metrics(std::initializer_list<std::pair<const char*, int64_t>> metrics) {
  Rows result{Columns("metric_name varchar, metric_value bigint")};
  for (const auto& [name, value] : metrics) {
    result.rows.push_back({std::string(name), value});
  }
  return result;
}

std::optional<int64_t> Threshold(const Invocation& call) {
  const Value& text = call["retention_threshold"];
  return text.is_null() ? std::nullopt : std::optional(ParseMillis(text.bytes(), kInvalid));
}

/// The time before which things may be deleted: as the call says, or else `default_age` ago.
int64_t Cutoff(const Context& context, const Invocation& call, const table::Table& table, const Setting& floor,
               int64_t default_age) {
  const std::string& catalog = table.catalog->name();
  const std::string floor_text = ValueOf(context.session().options, {FullName(catalog, floor), floor});
  const int64_t least_age = ParseMillis(floor_text, kInvalid);
  const int64_t now = context.start_millis();
  int64_t age = Threshold(call).value_or(std::max(default_age, least_age));
  if (const std::optional<int64_t> micros = call.Integer("older_than")) {
    age = std::max<int64_t>(now - FloorDiv(*micros, 1000), 0);
  }
  if (age < least_age) {
    Fail(kInvalid,
         "That would keep less than the minimum retention of {}, and could break statements that are still running. "
         "To allow it, lower the minimum with SET SESSION {}",
         floor_text, FullName(sql::QuoteIfNeeded(catalog), floor));
  }
  // Commits that come in quick succession are stamped a little ahead of the clock.
  return age == 0 ? std::max(now, table.metadata->last_updated_ms) + 1 : now - age;
}

struct RewriteOptions {
  table::CompactionLimits limits;
  /// Table properties for this rewrite alone.
  iceberg::Properties properties;
  /// And so a sort order.
  std::vector<std::string> sorted_by;
};

int64_t PositiveOption(const std::string& name, const std::string& text) {
  const int64_t number = ParseInteger(text).value_or(0);
  if (number <= 0) {
    Fail(kInvalid, "The option '{}' takes a positive whole number, not '{}'", name, text);
  }
  return number;
}

std::vector<std::string> SortFieldsOf(const Invocation& call) {
  std::vector<std::string> fields;
  if (call.arguments.contains("sort_order")) {
    fields = SplitSparkList(call["sort_order"].bytes(), ',');
    for (std::string& field : fields) {
      std::ranges::replace(field, '`', '"');
    }
  } else if (call.arguments.contains("sorted_by")) {
    for (const Value& field : call["sorted_by"].items()) {
      if (field.is_null()) {
        Fail(kInvalid, "sorted_by cannot hold NULL");
      }
      fields.push_back(field.bytes());
    }
  }
  return fields;
}

RewriteOptions RewriteOptionsOf(const Invocation& call) {
  if (const Value& strategy = call["strategy"]; !strategy.is_null() && !IsStrategy(strategy.bytes())) {
    Fail(kInvalid, "The strategy is 'binpack' or 'sort', not '{}'", strategy.bytes());
  }
  const Value& threshold = call["file_size_threshold"];
  RewriteOptions result{{ParseBytes(threshold.is_null() ? "100MB" : threshold.bytes(), kInvalid)}};
  result.sorted_by = SortFieldsOf(call);
  bool rewrite_all = false;
  const Value& options = call["options"];
  for (size_t i = 0; !options.is_null() && i < options.items().size(); i += 2) {
    const std::string& name = options.items()[i].bytes();
    const Value& value = options.items()[i + 1];
    const std::string text = value.is_null() ? "NULL" : value.bytes();
    if (name == "min-file-size-bytes") {
      result.limits.small_file_bytes = ParseBytes(text + "B", kInvalid);
    } else if (name == "min-input-files") {
      result.limits.min_files = PositiveOption(name, text);
    } else if (name == "target-file-size-bytes") {
      result.properties["write." + name] = std::to_string(PositiveOption(name, text));
    } else if (name == "rewrite-all") {
      rewrite_all = EqualsIgnoreCase(text, "true");
    } else if (!name.starts_with("max-") && !name.starts_with("partial-progress.")) {
      // Those two kinds only tune how a cluster divides the work.
      Fail(ErrorKind::kNotSupported, "The option '{}' is not supported", name);
    }
  }
  if (rewrite_all) {
    result.limits = {.small_file_bytes = INT64_MAX, .min_files = 1};
  }
  return result;
}

/// The table as the writer of the new files is to see it.
table::TableVersion WithOptions(table::TableVersion version, RewriteOptions options) {
  if (options.properties.empty() && options.sorted_by.empty()) {
    return version;
  }
  iceberg::TableMetadata metadata = *version.metadata;
  options.properties.merge(metadata.properties);
  metadata.properties = std::move(options.properties);
  if (iceberg::SortOrder order = table::ParseSortOrder(version.schema, options.sorted_by);
      !order.fields.empty() && order.fields != metadata.sort_order().fields) {
    // The table has no id for this order, so the files claim none.
    metadata.default_sort_order_id = order.id = 0;
    metadata.sort_orders = {std::move(order)};
  }
  version.metadata = std::make_shared<const iceberg::TableMetadata>(std::move(metadata));
  return version;
}

/// The paths of the files that have a row for which the condition holds.
std::set<std::string, std::less<>> PathsWhere(Context& context, const sql::TableReference& table,
                                              const sql::ExpressionPtr& condition) {
  const sql::Query query{.body =
                             sql::Select{.distinct = true,
                                         .items = {{.expression = sql::ParseExpression(R"("$path")")}},
                                         .from = std::make_shared<const sql::Relation>(table.name.position(), table),
                                         .where = condition}};
  const analyzer::RelationPtr relation = analyzer::AnalyzeQuery(query, context).relation;
  const std::unique_ptr<engine::RowStream> rows = context.connection().Run(*relation);
  std::set<std::string, std::less<>> paths;
  while (const std::optional<engine::Batch> batch = rows->Next()) {
    for (size_t row = 0; row < batch->rows(); ++row) {
      paths.insert(batch->Get(row, 0).bytes());
    }
  }
  return paths;
}

/// The files that the call's condition picks: by their partitions and metrics if it can, and else by their rows.
table::ScanPlan FilesToOptimize(Context& context, const Invocation& call, const sql::TableReference& reference,
                                const table::TableVersion& version) {
  const auto pick = [&](const sql::ExpressionPtr& condition) {
    const analyzer::RowFilter filter =
        analyzer::AnalyzeRowFilter(*condition, std::make_shared<const table::TableVersion>(version), context);
    table::ScanPlan plan = table::PlanScan(version, filter.predicate);
    if (!filter.exact) {
      const auto paths = PathsWhere(context, reference, condition);
      std::erase_if(plan.tasks, [&](const table::ScanTask& task) { return !paths.contains(task.file.entry().path); });
    }
    return plan;
  };
  const Value& text = call[call.form == kDottedTable ? "where" : "filter"];
  if (text.is_null()) {
    return call.where ? pick(call.where) : table::PlanScan(version);
  }
  try {
    return pick(sql::ParseExpression(text.bytes()));
  } catch (const Error& error) {
    // Its position is in the string, not in the statement.
    Fail(error.kind(), "In the filter '{}': {}", text.bytes(), error.what());
  }
}

}  // namespace

bool IsStrategy(std::string_view text) { return EqualsIgnoreCase(text, "binpack") || EqualsIgnoreCase(text, "sort"); }

Rows Optimize(Context& context, const Invocation& call) {
  sql::TableReference reference = call.table;
  if (call.arguments.contains("branch")) {
    reference.branch = {call["branch"].bytes()};
  }
  const table::TableVersion version = context.OpenBranch(reference, Intent::kManage);
  table::CheckWritable(version);
  const RewriteOptions options = RewriteOptionsOf(call);
  if (Chosen(context.session().options, kClusterUri)) {
    if (!options.sorted_by.empty() || call.arguments.contains("options")) {
      RefuseOnCluster("Compaction with options or a sort order");
    }
    const Value& filter = call[call.form == kDottedTable ? "where" : "filter"];
    OptimizeOnCluster(context, version, options.limits.small_file_bytes,
                      filter.is_null() ? call.where : sql::ParseExpression(filter.bytes()));
    return {};
  }
  table::ScanPlan files =
      table::PlanCompaction(version, FilesToOptimize(context, call, reference, version), options.limits);
  table::Transaction& changes = context.Changes(version.catalog);
  const engine::RewriteCounts counts =
      engine::RewriteFiles(context.connection(), changes, WithOptions(version, options), std::move(files));
  const table::TableVersion rewritten = table::AtBranch(changes.Load(version.name), version.branch.value());
  return Metrics({{"rewritten_data_files_count", counts.removed_data_files},
                  {"removed_delete_files_count", CountFiles(version).delete_files - CountFiles(rewritten).delete_files},
                  {"added_data_files_count", counts.added_data_files}});
}

Rows OptimizeManifests(Context& context, const Invocation& call) {
  const table::TableVersion version = context.OpenBranch(call.table, Intent::kManage);
  const std::optional<int64_t> spec_id = call.Integer("spec_id");
  if (spec_id && !std::ranges::contains(version.metadata->specs, *spec_id, &iceberg::PartitionSpec::id)) {
    Fail(kInvalid, "Table '{}' has no partition spec {}", version.FullName(), *spec_id);
  }
  const table::ManifestRewrite rewrite = table::OptimizeManifests(context.Changes(version.catalog), version, spec_id);
  return Metrics({{"rewritten_manifests_count", rewrite.rewritten_manifests},
                  {"added_manifests_count", rewrite.added_manifests},
                  {"kept_manifests_count", rewrite.kept_manifests},
                  {"processed_manifest_entries_count", rewrite.processed_entries}});
}

Rows ExpireSnapshots(Context& context, const Invocation& call) {
  const table::TableVersion table = context.OpenTable(call.table, Intent::kManage);
  const int64_t default_age = table.metadata->IntegerProperty("history.expire.max-snapshot-age-ms", kDefaultRetention);
  table::ExpiryOptions options{.older_than_ms = Cutoff(context, call, table, kExpiryMinRetention, default_age),
                               .retain_last = call.Integer("retain_last"),
                               .clean_metadata = call.IsTrue("clean_expired_metadata"),
                               .dry_run = call.IsTrue("dry_run"),
                               .activity = context.activity()};
  if (call.arguments.contains("snapshot_ids")) {
    for (const Value& id : call["snapshot_ids"].items()) {
      if (id.is_null()) {
        Fail(kInvalid, "snapshot_ids cannot hold NULL");
      }
      options.snapshot_ids.push_back(id.integer());
    }
  }
  const table::Expiry expiry =
      table::ExpireSnapshots(table, context.session().warehouse.CatalogsOtherThan(*table.catalog), options);
  return Metrics({{"expired_snapshots_count", std::ssize(expiry.snapshot_ids)},
                  {"dropped_refs_count", std::ssize(expiry.dropped_refs)},
                  {"kept_merge_bases_count", std::ssize(expiry.kept_merge_bases)},
                  {"deleted_data_files_count", expiry.deleted.data_files},
                  {"deleted_position_delete_files_count", expiry.deleted.position_delete_files},
                  {"deleted_equality_delete_files_count", expiry.deleted.equality_delete_files},
                  {"deleted_manifest_files_count", expiry.deleted.manifests},
                  {"deleted_manifest_lists_count", expiry.deleted.manifest_lists},
                  {"deleted_statistics_files_count", expiry.deleted.statistics_files}});
}

Rows RemoveOrphanFiles(Context& context, const Invocation& call) {
  if (call.arguments.contains("location")) {
    Fail(ErrorKind::kNotSupported, "Orphan files are looked for only in the table's own location");
  }
  const table::TableVersion table = context.OpenTable(call.table, Intent::kManage);
  const table::Orphans orphans = table::RemoveOrphanFiles(
      table, context.session().warehouse.CatalogsOtherThan(*table.catalog),
      Cutoff(context, call, table, kOrphanMinRetention, kDefaultRetention), call.IsTrue("dry_run"), context.activity());
  Rows locations{Columns("orphan_file_location varchar")};
  int64_t bytes = 0;
  for (const storage::FileInfo& file : orphans.files) {
    locations.rows.push_back(Row{file.location});
    bytes += static_cast<int64_t>(file.size);
  }
  if (call.form == kDottedTable) {
    return locations;
  }
  return Metrics({{"processed_manifests_count", orphans.processed_manifests},
                  {"active_files_count", orphans.active_files},
                  {"scanned_files_count", orphans.scanned_files},
                  {"deleted_files_count", std::ssize(orphans.files)},
                  {"deleted_bytes", bytes}});
}

Rows PurgeDroppedTables(Context& context, const Invocation& call) {
  const int64_t cutoff = context.start_millis() - Threshold(call).value_or(kDefaultRetention);
  Rows result{Columns("schema_name varchar, table_name varchar, deleted_files_count bigint")};
  std::vector<catalog::DroppedTable> due = call.catalog->ListDroppedTables();
  std::erase_if(due, [&](const catalog::DroppedTable& dropped) {
    return dropped.dropped_at_ms > cutoff ||
           !context.guard().Has(access::Privilege::kOwnership, AccessObject(*call.catalog, dropped));
  });
  const auto deleted = context.session().warehouse.Purge(call.catalog, due, call.IsTrue("dry_run"));
  result.rows.reserve(due.size());
  for (size_t i = 0; i < due.size(); ++i) {
    result.rows.push_back({due[i].name.schema, due[i].name.name, deleted[i].total()});
  }
  return result;
}

Rows VerifyTable(Context& context, const Invocation& call) {
  const table::Verified verified =
      engine::VerifyTable(context.connection(), context.OpenTable(call.table, Intent::kRead));
  return Metrics({{"snapshots_count", verified.snapshots},
                  {"metadata_files_count", verified.metadata_files},
                  {"manifest_lists_count", verified.manifest_lists},
                  {"manifests_count", verified.manifests},
                  {"data_files_count", verified.data_files},
                  {"delete_files_count", verified.delete_files},
                  {"statistics_files_count", verified.statistics_files},
                  {"records_count", verified.records},
                  {"files_without_checksums_count", verified.files_without_checksums}});
}

}  // namespace varve::session
