#pragma once

// A test script is SQL. Each statement ends with a semicolon and must succeed, unless the comments after it say
// otherwise:
//
//   --> 1 | text | NULL          An expected row, as the shell prints values. Rows are compared in order if the
//                                statement's text has ORDER BY. A value of several lines takes a comment for each, and
//                                spaces at the end of a line do not count. A change gives one row, its count.
//   --> (none)                   No rows.
//   --: a bigint | b varchar(3)  The expected names and types of the columns.
//   --! TABLE_NOT_FOUND: text    The expected error, and optionally a part of its message.
//   --= name                     Keeps the result's single value, which later text may use as ${name}.
//   --@ name                     The statements below run in the session of the user of this name. The first session,
//                                `main`, is admin's.
//
// ${dir} is an empty folder and ${data} is tests/data. The ```sql blocks of a Markdown file make one script.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace varve::runner {

/// A statement and what is expected of it.
struct Step {
  std::string sql;
  int line = 0;
  std::string session;
  std::optional<std::vector<std::string>> rows;
  std::optional<std::string> columns;
  std::optional<std::string> error;
  std::optional<std::string> variable;
};

/// Throws a syntax error if the script has an expectation that would go unchecked.
std::vector<Step> ReadScript(const std::filesystem::path& path);

}  // namespace varve::runner
