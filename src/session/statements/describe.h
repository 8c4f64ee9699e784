#pragma once

// What DESCRIBE INPUT and DESCRIBE OUTPUT say of a prepared statement, which they analyze but do not run.

#include "session/context.h"
#include "session/rows.h"
#include "sql/statement.h"

namespace varve::session {

Rows DescribeInput(Context& context, const sql::Statement& statement);
Rows DescribeOutput(Context& context, const sql::Statement& statement);

}  // namespace varve::session
