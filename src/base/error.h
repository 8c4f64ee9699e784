#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace varve {

/// Whose fault an error is.
enum class Fault : uint8_t { kUser, kInternal, kResources, kExternal };

/// As Trino names the type of an error.
std::string_view NameOf(Fault fault);

enum class ErrorKind : uint8_t {
#define VARVE_ERROR(kind, name, code, fault) kind,
#include "base/error_kinds.inc"
#undef VARVE_ERROR
};

struct ErrorInfo {
  std::string_view name;
  int code;
  Fault fault;
};

const ErrorInfo& InfoOf(ErrorKind kind);

/// A place in a statement. Both count from 1, and columns count code points.
struct Position {
  int line = 1;
  int column = 1;

  bool operator==(const Position&) const = default;
};

/// The one exception that Varve throws. Branch on its kind, never on its text.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::optional<Position> position = std::nullopt)
      : std::runtime_error(message), kind_(kind), position_(position) {}

  ErrorKind kind() const { return kind_; }
  const std::optional<Position>& position() const { return position_; }

  /// This error, placed at `position` unless it has a place already.
  Error At(Position position) const { return {kind_, what(), position_.value_or(position)}; }

 private:
  ErrorKind kind_;
  std::optional<Position> position_;
};

[[noreturn]] void ThrowError(ErrorKind kind, std::optional<Position> position, fmt::string_view format,
                             fmt::format_args arguments);

template <typename... Args>
[[noreturn]] void Fail(ErrorKind kind, fmt::format_string<const Args&...> format, const Args&... arguments) {
  ThrowError(kind, std::nullopt, format.get(), fmt::make_format_args(arguments...));
}

template <typename... Args>
[[noreturn]] void Fail(ErrorKind kind, Position position, fmt::format_string<const Args&...> format,
                       const Args&... arguments) {
  ThrowError(kind, position, format.get(), fmt::make_format_args(arguments...));
}

/// Reports a broken invariant: our bug, whatever the input was.
[[noreturn]] void Bug(std::string_view what, std::source_location where = std::source_location::current());

inline void Check(bool holds, std::string_view invariant,
                  std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    Bug(invariant, where);
  }
}

/// The exception being handled, as an Error. Call it only inside a catch block.
Error CurrentError();

}  // namespace varve
