// Scripts, their statements, JSON paths, and the text that a query is printed as.

#include <algorithm>
#include <set>

#include "base/overloaded.h"
#include "fuzz/harness.h"
#include "sql/json_path.h"
#include "sql/parser.h"
#include "sql/printer.h"
#include "sql/script.h"
#include "sql/statement.h"

namespace varve::fuzz {
namespace {

using namespace sql;

class TablePrinter : public Printer {
 protected:
  std::string PrintTable(const TableReference& table, bool /*has_alias*/) override {
    return "s." + QuoteName(table.name.parts.back().text);
  }
};

std::vector<ScriptStatement> Split(std::string_view script, size_t piece_size) {
  ScriptSplitter splitter;
  std::vector<ScriptStatement> statements;
  for (size_t start = 0; start < script.size(); start += piece_size) {
    splitter.Append(script.substr(start, piece_size));
    while (std::optional<ScriptStatement> statement = splitter.Next()) {
      statements.push_back(*std::move(statement));
    }
  }
  if (std::optional<ScriptStatement> rest = splitter.TakeRest()) {
    statements.push_back(*std::move(rest));
  }
  return statements;
}

std::string Bare(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '"'; });
  return text;
}

void CheckPrinting(const Query& query) {
  const std::string printed = TablePrinter().Print(query);
  try {
    ExpectSame(Bare(printed), Bare(TablePrinter().Print(*ParseQuery(printed))), "a printed query means the same");
  } catch (const Error& error) {
    // The printer adds parentheses.
    if (error.kind() != ErrorKind::kStackOverflow) {
      Bug(fmt::format("{}\n{}", error.what(), printed));
    }
  }
}

void TryStatement(const std::string& text) {
  std::optional<Statement> statement;
  if (Accepts([&] { statement = ParseStatement(text); })) {
    std::visit(Overloaded{[](const QueryPtr& query) { CheckPrinting(*query); },
                          [](const Insert& insert) { CheckPrinting(*insert.query); }, [](const auto& /*other*/) {}},
               statement->node);
  }
}

}  // namespace

void Try(std::string_view input) {
  if (input.starts_with("lax") || input.starts_with("strict")) {
    Accepts([&] { ParseJsonPath(input, {}); });
    return;
  }
  const std::vector<ScriptStatement> statements = Split(input, input.size());
  Check(std::ranges::equal(statements, Split(input, 1 + (input.size() % 16)),
                           [](const ScriptStatement& one, const ScriptStatement& other) {
                             return one.text == other.text && one.start == other.start;
                           }),
        "a script has the same statements in whatever pieces it arrives");
  for (const ScriptStatement& statement : statements) {
    FindPassword(statement.text);
    TryStatement(statement.text);
  }
}

/// The statements and the JSON paths of the SQL tests.
std::vector<std::string> Seeds() {
  std::set<std::string> seeds;
  for (const auto& file : std::filesystem::recursive_directory_iterator(VARVE_SOURCE_DIR "/tests/sql")) {
    const std::string script = file.path().extension() == ".sql" ? ReadWhole(file) : "";
    for (const ScriptStatement& statement : Split(script, script.size())) {
      seeds.insert(statement.text);
    }
    for (const std::string_view opening : {"'lax ", "'strict "}) {
      for (size_t at = script.find(opening); at != std::string::npos; at = script.find(opening, at + 1)) {
        seeds.insert(script.substr(at + 1, script.find('\'', at + 1) - at - 1));
      }
    }
  }
  return {seeds.begin(), seeds.end()};
}

std::vector<std::string> Words() {
  std::vector<std::string> words(Keywords().begin(), Keywords().end());
  words.insert(words.end(), {"(",
                             ")",
                             ",",
                             ".",
                             "*",
                             "-",
                             "?",
                             "->",
                             "=>",
                             "||",
                             "[",
                             "]",
                             "<",
                             ";",
                             "--",
                             "/*",
                             "*/",
                             "''",
                             "U&'\\0041'",
                             "X'00'",
                             "\"a b\"",
                             "\"select\"",
                             "1e999",
                             "0x1F",
                             "\xEF\xBB\xBF",
                             "9223372036854775808",
                             "x -> x",
                             "(SELECT 1)"});
  return words;
}

}  // namespace varve::fuzz
