#include "engine/errors.h"

#include <array>
#include <duckdb/common/exception.hpp>
#include <string>
#include <string_view>

#include "base/text.h"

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
  std::string result(Trim(message.substr(0, end)));

  constexpr std::string_view kFileLabel = "  file = ";
  if (const size_t label = message.find(kFileLabel, end); label != std::string_view::npos) {
    const std::string_view rest = message.substr(label + kFileLabel.size());
    return fmt::format("Cannot read '{}': {}", rest.substr(0, rest.find('\n')), result);
  }
  return result;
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
      return {ErrorKind::kGenericUserError, WithoutAdvice(message)};
    case ExceptionType::MISSING_EXTENSION:
    case ExceptionType::AUTOLOAD:
      return {ErrorKind::kNotSupported, "Only files on this machine can be read and written"};
    case ExceptionType::NOT_IMPLEMENTED:
      return {ErrorKind::kNotSupported, "This query is not supported: " + WithoutAdvice(message)};
    default:
      return {ErrorKind::kInternal, "The executor failed: " + WithoutAdvice(message)};
  }
}

}  // namespace varve::engine
