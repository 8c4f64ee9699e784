#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace varve::sql {

struct Identifier {
  /// As spelled, without its quotes.
  std::string text;
  bool quoted = false;
  Position position;

  /// The name of the catalog, table or column that it stands for: lower case, quoted or not, as in Trino.
  std::string Folded() const;
};

/// One or more identifiers with dots between them.
struct QualifiedName {
  std::vector<Identifier> parts;

  Position position() const { return parts.front().position; }

  /// The folded parts, joined by dots and not quoted.
  std::string ToString() const;
};

/// Whether `word`, in any case, needs quotes to be an identifier.
bool IsReserved(std::string_view word);

/// Every word of the grammar, reserved or not, in upper case and sorted.
std::span<const std::string_view> Keywords();

/// `name` as SQL, in double quotes only if it needs them.
std::string QuoteIfNeeded(std::string_view name);

}  // namespace varve::sql
