#pragma once

// What a transaction, a session's branch and its as_of each rule out.

#include <string_view>

#include "session/session.h"
#include "sql/statement.h"
#include "table/transaction.h"

namespace varve::session {

/// Refuses a statement that the session's state rules out by its kind alone.
void CheckAllowed(const SessionOptions& options, const sql::Statement& statement);

/// Whether the statement may change the warehouse, or begins a transaction that may.
bool MayWrite(const sql::Statement& statement);

/// Refuses any change at all, in a session or a transaction that only reads.
void CheckMayChange(const SessionOptions& options);

/// For what is not staged in a transaction, but takes effect at once and for every branch. `subject` starts a sentence.
void CheckMayChangeAtOnce(const SessionOptions& options, std::string_view subject);

/// Refuses a change of this branch of a table, if it is main and the session is on another.
void CheckMayMove(const SessionOptions& options, const table::Table& table, std::string_view branch);

/// Keeps what a session on a branch stages away from main and from all that branches share. Empty for other sessions.
table::UpdateCheck UpdateCheckOf(const SessionOptions& options);

}  // namespace varve::session
