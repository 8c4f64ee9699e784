#include "engine/errors.h"

#include <array>
#include <duckdb/common/exception.hpp>
#include <string>
#include <string_view>

#include "base/number_text.h"
#include "base/text.h"
#include "engine/files/text_file.h"

namespace varve::engine {
namespace {

using duckdb::ExceptionType;

constexpr const char* kKindKey = "varve_kind";

/// What a reader of files says went wrong, and in which file, without its advice on options that Varve does not have.
std::string WithoutAdvice(std::string_view message) {
  size_t end = message.size();
  for (const std::string_view advice : {"\n\n", "\nPossible", "\nTry ", " Try "}) {
    end = std::min(end, message.find(advice));
  }
  return std::string(Trim(message.substr(0, end)));
}

/// What follows the last `label`, up to the next of `ends`. Text that a message quotes from a file comes first in it.
std::string_view After(std::string_view message, std::string_view label, std::string_view ends = "\n") {
  const size_t at = message.rfind(label);
  const std::string_view rest = at == std::string_view::npos ? "" : message.substr(at + label.size());
  return rest.substr(0, rest.find_first_of(ends));
}

constexpr std::string_view kCsvFileLabel = "\n  file = ";

/// The CSV reader gives the cause and the place only as text.
std::string DescribeCsvFault(std::string_view message) {
  const std::string_view file = PathBehind(After(message, kCsvFileLabel));
  const std::string_view line = After(message.substr(0, message.find('\n')), "CSV Error on Line: ");
  const std::string place = line.empty() ? fmt::format("'{}'", file) : fmt::format("Line {} of '{}'", line, file);
  if (const std::string_view width = After(message, "\nExpected Number of Columns: ", " "); !width.empty()) {
    const std::string_view found = After(message, " Found: ");
    return fmt::format("{} has {} cell{} where the table has {}. If it is a footer, set skip_last", place, found,
                       found == "1" ? "" : "s", width);
  }
  if (message.contains("Invalid unicode")) {
    return place + " is not in the file's encoding. Save it as UTF-8, or set encoding";
  }
  if (message.contains("Maximum line size")) {
    return place + " is longer than the limit of 16 MiB";
  }
  if (message.contains("unterminated quote")) {
    return place +
           " has a quote that is not closed, or text after a closing quote. If the file writes \\\" within quotes, set "
           "escape => '\\'";
  }
  return place + " has a stray quote";
}

/// What lies between the first `open` and the last `close`.
std::string_view Between(std::string_view message, std::string_view open, std::string_view close) {
  const size_t start = message.find(open) + open.size();
  return message.substr(start, message.rfind(close) - start);
}

std::string DescribeFileFault(std::string_view message) {
  if (message.contains(kCsvFileLabel)) {
    return DescribeCsvFault(message);
  }
  if (message.starts_with("No magic bytes found") || message.ends_with("too small to be a Parquet file")) {
    return fmt::format("'{}' is not a Parquet file, or has lost its end", Between(message, "'", "'"));
  }
  if (message.starts_with("Malformed JSON in file \"")) {
    const std::string_view place = After(message, "\", at byte ", ":");
    // The reader's count is one too high.
    return fmt::format("{} {} of '{}' is not {}", place.contains(" in line ") ? "Line" : "Value",
                       ParseInteger(place.substr(place.rfind(' ') + 1)).value_or(2) - 1,
                       PathBehind(Between(message, "\"", "\", at byte ")),
                       After(message, "\", at byte ").contains("UTF-8")
                           ? "UTF-8 text. Save it as UTF-8, or set encoding"
                           : "valid JSON");
  }
  return WithoutAdvice(message);
}

/// Trino's message for DuckDB's "Overflow in addition of INT32 (1 + 2)!".
std::string DescribeOverflow(const std::string& message) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kIntegers{
      {{" of INT8 (", "tinyint"}, {" of INT16 (", "smallint"}, {" of INT32 (", "integer"}, {" of INT64 (", "bigint"}}};
  constexpr std::string_view kStart = "Overflow in ";
  for (const auto& [marker, type] : kIntegers) {
    if (const size_t at = message.find(marker); message.starts_with(kStart) && at != std::string::npos) {
      const size_t operands = at + marker.size();
      return fmt::format("{} {} overflow: {}", type, message.substr(kStart.size(), at - kStart.size()),
                         message.substr(operands, message.rfind(')') - operands));
    }
  }
  return "Value is out of range";
}

}  // namespace

bool TryCatches(ErrorKind kind) {
  return kind == ErrorKind::kDivisionByZero || kind == ErrorKind::kInvalidCastArgument ||
         kind == ErrorKind::kInvalidFunctionArgument || kind == ErrorKind::kNumericValueOutOfRange;
}

void ThrowThroughDuckDb(const Error& error) {
  // DuckDB's TRY catches INVALID_INPUT, and lets EXECUTOR pass.
  throw duckdb::Exception({{kKindKey, std::to_string(std::to_underlying(error.kind()))}},
                          TryCatches(error.kind()) ? ExceptionType::INVALID_INPUT : ExceptionType::EXECUTOR,
                          error.what());
}

bool CarriesError(const duckdb::ErrorData& error) { return error.ExtraInfo().contains(kKindKey); }

Error ToError(const duckdb::ErrorData& error) {
  const std::string& message = error.RawMessage();
  if (CarriesError(error)) {
    return {static_cast<ErrorKind>(std::stoi(error.ExtraInfo().at(kKindKey))), message};
  }
  switch (error.Type()) {
    case ExceptionType::INTERRUPT:
      return {ErrorKind::kUserCanceled, "Query was canceled"};
    case ExceptionType::OUT_OF_MEMORY:
      return {ErrorKind::kExceededLocalMemoryLimit, "Query exceeded the memory limit"};
    case ExceptionType::OUT_OF_RANGE:
      return {ErrorKind::kNumericValueOutOfRange, DescribeOverflow(message)};
    case ExceptionType::IO:
      return {ErrorKind::kIcebergFilesystemError, WithoutAdvice(message)};
    case ExceptionType::INVALID_INPUT:
    case ExceptionType::CONVERSION:
      // The joins raise this one themselves, and only its text tells it from a reader's.
      if (message.starts_with("More than one row returned by a subquery")) {
        return {ErrorKind::kSubqueryMultipleRows, "Scalar sub-query has returned multiple rows"};
      }
      if (message.contains("can't be cast to the destination type")) {
        return {ErrorKind::kInvalidCastArgument, "Value is out of range for the type that it is cast to"};
      }
      return {ErrorKind::kGenericUserError, DescribeFileFault(message)};
    case ExceptionType::MISSING_EXTENSION:
    case ExceptionType::AUTOLOAD:
      return {ErrorKind::kNotSupported, "Only files on this machine and on S3 can be read and written"};
    case ExceptionType::NOT_IMPLEMENTED:
      return {ErrorKind::kNotSupported, "This query is not supported: " + WithoutAdvice(message)};
    default:
      if (message.starts_with("Subqueries are not supported in LATERAL join conditions")) {
        return {ErrorKind::kNotSupported, "The condition of a lateral outer join cannot have a subquery"};
      }
      return {ErrorKind::kInternal, "The executor failed: " + WithoutAdvice(message)};
  }
}

}  // namespace varve::engine
