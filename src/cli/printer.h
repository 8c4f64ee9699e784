#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "session/session.h"

namespace varve::cli {

enum class OutputFormat : uint8_t { kAligned, kVertical, kMarkdown, kCsv, kCsvHeader, kTsv, kJson, kNull };

/// Lays out one result as Trino's CLI does, in bounded memory.
class Printer {
 public:
  virtual ~Printer() = default;

  /// Appends to `out` the text that is ready, which may lag behind the rows given.
  virtual void Add(const Batch& batch, std::string& out) = 0;

  /// Appends the rest.
  virtual void Finish(std::string& /*out*/) {}
};

/// The formats for people always escape control characters, and those for programs do when `on_terminal`.
std::unique_ptr<Printer> MakePrinter(OutputFormat format, const std::vector<ResultColumn>& columns, bool on_terminal);

/// "1 row" or "2 rows".
std::string RowCount(int64_t count);

}  // namespace varve::cli
