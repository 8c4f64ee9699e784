#include "session/restrictions.h"

#include "base/error.h"
#include "session/open_transaction.h"
#include "session/procedures/call.h"
#include "session/settings.h"

namespace varve::session {
namespace {

template <typename... Alternatives>
bool IsOneOf(const auto& variant) {
  return (std::holds_alternative<Alternatives>(variant) || ...);
}

bool VerifiesTable(const sql::Statement& statement) {
  constexpr std::string_view kName = "verify_table";
  if (const auto* call = std::get_if<sql::CallProcedure>(&statement.node)) {
    return call->name.parts.back().Folded() == kName;
  }
  const auto* alter = std::get_if<sql::AlterTable>(&statement.node);
  const auto* execute = alter == nullptr ? nullptr : std::get_if<sql::ExecuteProcedure>(&alter->action);
  return execute != nullptr && execute->name.Folded() == kName;
}

bool ChangesNoTable(const sql::Statement& statement) {
  return VerifiesTable(statement) ||
         IsOneOf<sql::QueryPtr, sql::Copy, sql::Show, sql::ShowStats, sql::Explain, sql::Use, sql::SetTimeZone,
                 sql::SetSession, sql::SetRole, sql::Prepare, sql::Deallocate, sql::Execute, sql::DescribePrepared,
                 sql::StartTransaction>(statement.node);
}

/// A procedure, or a comment on a view, may still refuse for itself.
bool IsStaged(const sql::Statement& statement) {
  return IsOneOf<sql::Insert, sql::Update, sql::Delete, sql::Merge, sql::Truncate, sql::AlterTable, sql::AlterSchema,
                 sql::Analyze, sql::Comment, sql::CallProcedure>(statement.node);
}

[[noreturn]] void FailOnBranch(std::string_view branch, std::string_view consequence) {
  Fail(ErrorKind::kNotSupported, "{}, but the session is on branch '{}'. Run RESET SESSION branch first", consequence,
       branch);
}

void CheckNotMain(std::string_view session_branch, const table::Table& table, std::string_view moved) {
  if (moved == iceberg::kMainBranch) {
    FailOnBranch(session_branch, fmt::format("This would change branch 'main' of table '{}'", table.FullName()));
  }
}

void CheckMayChangeShared(const SessionOptions& options, std::string_view subject) {
  CheckMayChange(options);
  if (const std::optional<std::string> branch = SessionBranch(options)) {
    FailOnBranch(*branch, fmt::format("{} would change what all branches share", subject));
  }
}

}  // namespace

void CheckAllowed(const SessionOptions& options, const sql::Statement& statement) {
  if (IsOneOf<sql::Commit, sql::Rollback>(statement.node)) {
    return;
  }
  if (options.transaction && options.transaction->aborted) {
    Fail(ErrorKind::kTransactionAlreadyAborted, "The transaction has failed or expired. End it with ROLLBACK");
  }
  if (ChangesNoTable(statement)) {
    return;
  }
  const auto* create = std::get_if<sql::CreateTable>(&statement.node);
  if (create != nullptr && create->on_existing != sql::OnExisting::kReplace) {
    CheckMayChangeShared(options, "This statement");
  } else if (IsStaged(statement)) {
    CheckMayChange(options);
  } else {
    CheckMayChangeAtOnce(options, "This statement");
  }
}

bool MayWrite(const sql::Statement& statement) {
  if (const auto* start = std::get_if<sql::StartTransaction>(&statement.node)) {
    return !start->read_only;
  }
  if (const auto* query = std::get_if<sql::QueryPtr>(&statement.node)) {
    return IsProcedureQuery(**query);
  }
  return !ChangesNoTable(statement) && !IsOneOf<sql::Commit, sql::Rollback>(statement.node);
}

void CheckMayChange(const SessionOptions& options) {
  if (options.transaction && options.transaction->read_only) {
    Fail(ErrorKind::kReadOnlyViolation, "The transaction is read-only");
  }
  if (const std::optional<std::string> time = Chosen(options, kAsOf)) {
    Fail(ErrorKind::kReadOnlyViolation,
         "The session shows the tables as of {}, read-only. Run RESET SESSION as_of first", *time);
  }
}

void CheckMayChangeAtOnce(const SessionOptions& options, std::string_view subject) {
  if (options.transaction) {
    Fail(ErrorKind::kNotSupported, "{} takes effect at once, so a transaction cannot hold it. Run it outside", subject);
  }
  CheckMayChangeShared(options, subject);
}

void CheckMayMove(const SessionOptions& options, const table::Table& table, std::string_view branch) {
  if (const std::optional<std::string> own = SessionBranch(options)) {
    CheckNotMain(*own, table, branch);
  }
}

table::UpdateCheck UpdateCheckOf(const SessionOptions& options) {
  const std::optional<std::string> branch = SessionBranch(options);
  if (!branch) {
    return {};
  }
  return [branch = *branch](const table::Table& table, const iceberg::TableUpdate& update) {
    if (const auto* move = std::get_if<iceberg::SetSnapshotRef>(&update)) {
      CheckNotMain(branch, table, move->name);
    } else if (!IsOneOf<iceberg::AddSnapshot, iceberg::RemoveSnapshotRef, iceberg::RemoveSnapshots,
                        iceberg::SetStatistics>(update)) {
      FailOnBranch(branch, fmt::format("This would change what all branches of table '{}' share", table.FullName()));
    }
  };
}

}  // namespace varve::session
