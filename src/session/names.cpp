#include "session/names.h"

#include <vector>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "sql/name.h"

namespace varve::session {
namespace {

constexpr size_t kMissing = std::string_view::npos;

void TakeSnapshotId(std::string_view& text, TableSpelling& spelling) {
  if (const size_t at = text.rfind('@'); at != kMissing && !spelling.snapshot_id) {
    spelling.snapshot_id = ParseInteger(text.substr(at + 1));
    text = spelling.snapshot_id ? text.substr(0, at) : text;
  }
}

void CheckKind(const ObjectName& object, std::optional<catalog::EntryKind> found, catalog::EntryKind kind) {
  if (found && found != kind) {
    Fail(ErrorKind::kGenericUserError, "'{}' is {}", object.ToString(),
         found == catalog::EntryKind::kView ? "a view, not an Iceberg table" : "a table, not a view");
  }
}

}  // namespace

std::string SchemaName::ToSql() const { return sql::QuoteIfNeeded(catalog->name()) + "." + sql::QuoteIfNeeded(name); }

std::string ObjectName::ToSql() const { return schema().ToSql() + "." + sql::QuoteIfNeeded(name.name); }

TableSpelling ParseTableSpelling(std::string_view text) {
  constexpr std::string_view kBranchMark = ".branch_";
  TableSpelling spelling;
  TakeSnapshotId(text, spelling);
  if (const size_t dollar = text.rfind('$'); dollar != kMissing) {
    spelling.metadata = Lower(text.substr(dollar + 1));
    text = text.substr(0, dollar);
    TakeSnapshotId(text, spelling);
  }
  if (const size_t mark = Lower(text).find(kBranchMark); mark != kMissing) {
    spelling.branch = text.substr(mark + kBranchMark.size());
    text = text.substr(0, mark);
  }
  spelling.table = Lower(text);
  return spelling;
}

void FailMissing(const SchemaName& schema) {
  Fail(ErrorKind::kSchemaNotFound, "Schema '{}' does not exist{}", schema.ToString(),
       DidYouMean(schema.name, schema.catalog->ListNamespaces()));
}

void FailMissing(const ObjectName& object, catalog::EntryKind kind) {
  CheckKind(object, object.catalog->KindOf(object.name), kind);
  if (!object.catalog->FindNamespace(object.name.schema)) {
    FailMissing(object.schema());
  }
  std::vector<std::string> names;
  for (catalog::Entry& entry : object.catalog->List(object.name.schema)) {
    names.push_back(std::move(entry.name));
  }
  std::string hint = DidYouMean(object.name.name, names);
  for (const catalog::DroppedTable& dropped : object.catalog->ListDroppedTables()) {
    if (dropped.name == object.name) {
      hint = ". It was dropped, and UNDROP TABLE brings it back";
    }
  }
  Fail(ErrorKind::kTableNotFound, "{} '{}' does not exist{}", kind == catalog::EntryKind::kView ? "View" : "Table",
       object.ToString(), hint);
}

bool Exists(const ObjectName& object, catalog::EntryKind kind) {
  const std::optional<catalog::EntryKind> found = object.catalog->KindOf(object.name);
  CheckKind(object, found, kind);
  return found.has_value();
}

}  // namespace varve::session
