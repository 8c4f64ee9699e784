#pragma once

#include <string>

#include "base/error.h"
#include "sql/script.h"

namespace varve::cli {

/// The lines that tell a user of an error that belongs to no statement.
std::string DescribeError(const Error& error);

/// The same for a statement's error, with its place in the script and a caret under that place.
std::string DescribeError(const Error& error, const sql::ScriptStatement& statement);

}  // namespace varve::cli
