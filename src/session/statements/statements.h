#pragma once

// One Run for each kind of statement. Changes to tables are only staged; the caller commits them.

#include "analyzer/plan.h"
#include "session/context.h"
#include "session/rows.h"
#include "session/session.h"
#include "sql/statement.h"

namespace varve::session {

// prepared.cpp
Result Dispatch(Context& context, const sql::Statement& statement);
Result Run(Context& context, const sql::Prepare& statement);
Result Run(Context& context, const sql::Deallocate& statement);
Result Run(Context& context, const sql::Execute& statement);
Result Run(Context& context, const sql::DescribePrepared& statement);

// transactions.cpp
Result Run(Context& context, const sql::StartTransaction& statement);
Result Run(Context& context, const sql::Commit& statement);
Result Run(Context& context, const sql::Rollback& statement);

// grants.cpp
Result Run(Context& context, const sql::CreatePrincipal& statement);
Result Run(Context& context, const sql::AlterUser& statement);
Result Run(Context& context, const sql::DropPrincipal& statement);
Result Run(Context& context, const sql::GrantRoles& statement);
Result Run(Context& context, const sql::GrantPrivileges& statement);
Result Run(Context& context, const sql::SetRole& statement);

// queries.cpp
Result Run(Context& context, const sql::QueryPtr& query);
Result Run(Context& context, const sql::Insert& statement);
Result Run(Context& context, const sql::Update& statement);
Result Run(Context& context, const sql::Delete& statement);
Result Run(Context& context, const sql::Merge& statement);
Result Run(Context& context, const sql::Truncate& statement);
Result Run(Context& context, const sql::Copy& statement);
Result Run(Context& context, const sql::Explain& statement);

/// The columns of a query's result, as the client is to see them.
std::vector<ResultColumn> ResultColumns(const Context& context, const analyzer::Query& query);

/// Starts a query, or one that gives these rows.
Result Stream(Context& context, const analyzer::Query& query);
Result Stream(Context& context, Rows rows);

// definitions.cpp
Result Run(Context& context, const sql::CreateCatalog& statement);
Result Run(Context& context, const sql::CreateSchema& statement);
Result Run(Context& context, const sql::CreateTable& statement);
Result Run(Context& context, const sql::CreateView& statement);
Result Run(Context& context, const sql::Drop& statement);
Result Run(Context& context, const sql::Undrop& statement);
Result Run(Context& context, const sql::Rename& statement);
Result Run(Context& context, const sql::Comment& statement);

// alter_table.cpp
Result Run(Context& context, const sql::AlterTable& statement);

// alter_schema.cpp
Result Run(Context& context, const sql::AlterSchema& statement);

// analyze.cpp
Result Run(Context& context, const sql::Analyze& statement);

// show_stats.cpp
Result Run(Context& context, const sql::ShowStats& statement);

// show.cpp
Result Run(Context& context, const sql::Show& statement);

// set.cpp
Result Run(Context& context, const sql::Use& statement);
Result Run(Context& context, const sql::SetTimeZone& statement);
Result Run(Context& context, const sql::SetSession& statement);

// ../procedures/call.cpp
Result Run(Context& context, const sql::CallProcedure& statement);

}  // namespace varve::session
