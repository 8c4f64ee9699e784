// Transactions of several statements.

#include "session/open_transaction.h"
#include "session/procedures/call.h"
#include "session/statements/statements.h"

namespace varve::session {
namespace {

template <typename... Nodes>
bool IsOneOf(const sql::Statement& statement) {
  return (std::holds_alternative<Nodes>(statement.node) || ...);
}

/// The rest take effect at once, or would not mean the same if they were applied later.
bool CanBeInTransaction(const sql::Statement& statement) {
  if (const auto* create = std::get_if<sql::CreateTable>(&statement.node)) {
    return create->on_existing != sql::OnExisting::kReplace;
  }
  return IsOneOf<sql::QueryPtr, sql::Insert, sql::Update, sql::Delete, sql::Merge, sql::Truncate, sql::Copy, sql::Show,
                 sql::Explain, sql::Use, sql::SetTimeZone, sql::SetSession, sql::SetRole, sql::Prepare, sql::Deallocate,
                 sql::Execute, sql::DescribePrepared, sql::StartTransaction>(statement);
}

std::shared_ptr<OpenTransaction> Leave(Context& context) {
  std::shared_ptr<OpenTransaction> transaction = std::exchange(context.session().options.transaction, nullptr);
  if (!transaction) {
    Fail(ErrorKind::kNotInTransaction, "No transaction is in progress");
  }
  return transaction;
}

}  // namespace

void CheckFitsTransaction(const OpenTransaction& transaction, const sql::Statement& statement) {
  if (IsOneOf<sql::Commit, sql::Rollback>(statement)) {
    return;
  }
  if (transaction.aborted) {
    Fail(ErrorKind::kTransactionAlreadyAborted, "The transaction has failed or expired. End it with ROLLBACK");
  }
  if (!CanBeInTransaction(statement)) {
    Fail(ErrorKind::kNotSupported, statement.position,
         "A transaction can hold queries, changes of rows and CREATE TABLE. Run this statement outside it");
  }
  if (const auto* query = std::get_if<sql::QueryPtr>(&statement.node)) {
    RefuseProcedureQuery(**query, "in a transaction");
  }
}

Result Run(Context& context, const sql::StartTransaction& statement) {
  SessionOptions& options = context.session().options;
  if (options.transaction) {
    Fail(ErrorKind::kNotSupported, "A transaction is already in progress, and they do not nest");
  }
  if (!options.keeps_transactions) {
    Fail(ErrorKind::kNotSupported, "This client does not support transactions");
  }
  options.transaction = std::make_shared<OpenTransaction>();
  options.transaction->read_only = statement.read_only;
  return {.update_type = "START TRANSACTION"};
}

Result Run(Context& context, const sql::Commit& /*statement*/) {
  const std::shared_ptr<OpenTransaction> transaction = Leave(context);
  if (transaction->aborted.exchange(true)) {
    Fail(ErrorKind::kTransactionAlreadyAborted, "The transaction had failed or expired, and is rolled back");
  }
  if (transaction->tables) {
    transaction->tables->Commit();
  }
  return {.update_type = "COMMIT"};
}

Result Run(Context& context, const sql::Rollback& /*statement*/) {
  Leave(context)->aborted = true;
  return {.update_type = "ROLLBACK"};
}

}  // namespace varve::session
