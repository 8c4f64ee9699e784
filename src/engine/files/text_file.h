#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/files/csv_lines.h"
#include "engine/files/file_options.h"
#include "engine/state.h"

namespace varve::engine {

inline constexpr std::string_view kUtf8 = "utf-8";

/// The option `encoding`, in lower case.
std::string EncodingOf(const FileOptions& options);

/// A file of text, perhaps compressed, and how to make plain UTF-8 of it.
struct TextSource {
  std::string path;
  std::string encoding;
  std::optional<CsvRules> csv;

  /// Up to `size` bytes of that text. Fails if the file is a pipe, since it is going to be read again.
  std::string ReadStart(Connection::State& connection, size_t size) const;

  /// The name by which DuckDB's readers get that text, if they are told that it is not compressed.
  std::string Alias(Connection::State& connection) const;
};

[[noreturn]] void FailEncoding(std::string_view path, std::string_view encoding);

/// The path behind an alias, or else `name` itself.
std::string_view PathBehind(std::string_view name);

}  // namespace varve::engine
