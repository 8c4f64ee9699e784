#include "cli/completion.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "sql/name.h"

namespace varve::cli {
namespace {

using Names = std::vector<std::string>;

/// Each table costs a statement, and the user is waiting.
constexpr size_t kMaxTablesAsked = 20;

bool IsNameCharacter(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '.' || byte >= 0x80;
}

/// The keywords and dotted names in `text`.
Names Words(std::string_view text) {
  Names words;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = std::find_if_not(at, text.end(), IsNameCharacter);
    if (end != at) {
      words.emplace_back(at, end);
    }
    at = std::find_if(end, text.end(), IsNameCharacter);
  }
  return words;
}

bool PrecedesTable(std::string_view word) {
  static constexpr std::array<std::string_view, 9> kKeywords{"DESCRIBE", "FROM", "INTO",  "JOIN", "TABLE",
                                                             "UPDATE",   "USE",  "USING", "VIEW"};
  return std::ranges::contains(kKeywords, Upper(word));
}

/// The first column of a SHOW statement, as SQL. Half-typed text often names what does not exist, which gives none.
Names Show(Session& session, const std::string& what) {
  try {
    Names names;
    const Result result = session.Execute("SHOW " + what);
    while (const auto batch = result.rows->Next()) {
      for (size_t row = 0; row < batch->rows(); ++row) {
        names.push_back(sql::QuoteIfNeeded(batch->Get(row, 0).bytes()));
      }
    }
    return names;
  } catch (const Error&) {
    return {};
  }
}

/// The tables that `text` names, or else those of the session's schema.
Names TablesInReach(Session& session, std::string_view text) {
  const Names words = Words(text);
  Names tables;
  for (size_t i = 1; i < words.size(); ++i) {
    if (PrecedesTable(words[i - 1])) {
      tables.push_back(words[i]);
    }
  }
  if (tables.empty()) {
    tables = Show(session, "TABLES");
  }
  tables.resize(std::min(tables.size(), kMaxTablesAsked));
  return tables;
}

/// The arguments of the SHOW statements that list what may follow `qualifier` and a dot, or stand alone.
Names Listings(Session& session, std::string_view text, const std::string& qualifier, bool wants_table) {
  Names listings = qualifier.empty() ? Names{"TABLES", "SCHEMAS", "CATALOGS"}
                                     : Names{"TABLES FROM " + qualifier, "SCHEMAS FROM " + qualifier};
  if (!wants_table) {
    for (const std::string& table : TablesInReach(session, text)) {
      listings.push_back("COLUMNS FROM " + table);
    }
  }
  return listings;
}

}  // namespace

Completion Complete(Session& session, std::string_view text, size_t cursor) {
  size_t start = cursor;
  while (start > 0 && IsNameCharacter(text[start - 1])) {
    --start;
  }
  const std::string name(text.substr(start, cursor - start));
  if (name.empty() && Trim(text.substr(0, cursor)).empty()) {
    return {};
  }
  const size_t dot = name.rfind('.');
  const std::string qualifier = dot == std::string::npos ? "" : name.substr(0, dot);
  const std::string typed = name.substr(dot + 1);
  const Names earlier = Words(text.substr(0, start));
  const bool wants_table = !earlier.empty() && PrecedesTable(earlier.back());

  std::set<std::string> candidates;
  const auto offer = [&](std::string_view word) {
    if (EqualsIgnoreCase(word.substr(word.starts_with('"') ? 1 : 0, typed.size()), typed)) {
      candidates.emplace(word);
    }
  };
  if (!earlier.empty()) {
    for (const std::string& listing : Listings(session, text, qualifier, wants_table)) {
      std::ranges::for_each(Show(session, listing), offer);
    }
  }
  if (qualifier.empty() && !typed.empty() && (!wants_table || candidates.empty())) {
    for (const std::string_view keyword : sql::Keywords()) {
      offer(typed == Lower(typed) ? Lower(keyword) : std::string(keyword));
    }
  }
  return {typed, {candidates.begin(), candidates.end()}};
}

}  // namespace varve::cli
