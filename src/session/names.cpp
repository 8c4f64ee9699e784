#include "session/names.h"

#include <vector>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "session/metadata/metadata_tables.h"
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

}  // namespace

std::string SchemaName::ToSql() const { return sql::QuoteIfNeeded(catalog->name()) + "." + sql::QuoteIfNeeded(name); }

std::string ObjectName::ToSql() const { return schema().ToSql() + "." + sql::QuoteIfNeeded(name.name); }

TableSpelling ParseTableSpelling(std::string_view text) {
  constexpr std::string_view kBranchMark = ".branch_";
  TableSpelling spelling;
  if (const size_t mark = Lower(text).find(kBranchMark); mark != kMissing) {
    // A branch's name may hold any character, so nothing ends it but the name of a metadata table.
    std::string_view branch = text.substr(mark + kBranchMark.size());
    if (const size_t dollar = branch.rfind('$');
        dollar != kMissing && IsMetadataKind(Lower(branch.substr(dollar + 1)))) {
      spelling.metadata = Lower(branch.substr(dollar + 1));
      branch = branch.substr(0, dollar);
    }
    spelling.branch = branch;
    text = text.substr(0, mark);
  } else {
    TakeSnapshotId(text, spelling);
    if (const size_t dollar = text.rfind('$'); dollar != kMissing) {
      spelling.metadata = Lower(text.substr(dollar + 1));
      text = text.substr(0, dollar);
      TakeSnapshotId(text, spelling);
    }
  }
  spelling.table = Lower(text);
  return spelling;
}

bool Exists(const ObjectName& object, catalog::EntryKind kind) {
  const std::optional<catalog::EntryKind> found = object.catalog->KindOf(object.name);
  if (found && found != kind) {
    Fail(ErrorKind::kGenericUserError, "'{}' is {}", object.ToString(),
         found == catalog::EntryKind::kView ? "a view, not an Iceberg table" : "a table, not a view");
  }
  return found.has_value();
}

}  // namespace varve::session
