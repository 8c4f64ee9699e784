// Transactions of several statements.

#include "session/open_transaction.h"
#include "session/statements/statements.h"

namespace varve::session {
namespace {

/// Takes the session out of its transaction. What that has not committed is removed at the end of the scope, although
/// the server may hold on to the transaction for longer.
struct Leaving {
  explicit Leaving(Context& context) : transaction(std::exchange(context.session().options.transaction, nullptr)) {
    if (!transaction) {
      Fail(ErrorKind::kNotInTransaction, "No transaction is in progress");
    }
  }
  Leaving(const Leaving&) = delete;
  Leaving& operator=(const Leaving&) = delete;
  ~Leaving() { transaction->tables.reset(); }

  const std::shared_ptr<OpenTransaction> transaction;
};

}  // namespace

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
  const Leaving leaving(context);
  const std::shared_ptr<OpenTransaction>& transaction = leaving.transaction;
  if (transaction->aborted.exchange(true)) {
    Fail(ErrorKind::kTransactionAlreadyAborted, "The transaction had failed or expired, and is rolled back");
  }
  if (transaction->tables) {
    transaction->tables->Commit([&] { context.connection().ThrowIfCanceled(); });
  }
  return {.update_type = "COMMIT"};
}

Result Run(Context& context, const sql::Rollback& /*statement*/) {
  Leaving(context).transaction->aborted = true;
  return {.update_type = "ROLLBACK"};
}

}  // namespace varve::session
