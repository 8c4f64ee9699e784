#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/type.h"
#include "base/value.h"

namespace varve::engine {

/// A format in the language of Java's Formatter, such as `%-10s %,.2f`. Its errors are kInvalidFunctionArgument.
class FormatString {
 public:
  struct Specifier {
    /// The text before the specifier, and the specifier as it was written.
    std::string before;
    std::string source;
    std::optional<size_t> argument;
    std::string flags;
    int width = 0;
    std::optional<int> precision;
    /// In lower case. `upper` tells if it was not.
    char conversion = 's';
    bool upper = false;
    /// The letter after a `t`.
    char time_field = 0;

    bool Has(char flag) const { return flags.contains(flag); }
  };

  explicit FormatString(std::string_view format);

  void Format(std::span<const analyzer::Type> types, std::span<const Value> values, std::string& out) const;

 private:
  std::vector<Specifier> specifiers_;
  std::string ending_;
};

/// The conversions of each kind of value, before padding and upper case. Nothing if the value is of another type.
std::optional<std::string> FormatNumber(const FormatString::Specifier& specifier, const analyzer::Type& type,
                                        const Value& value);
std::optional<std::string> FormatTimeField(char field, const analyzer::Type& type, const Value& value);

/// What %s makes of a decimal, and of a date, a time without a zone or a timestamp.
std::string DecimalAsJava(Int128 unscaled, int scale);
std::string MomentAsJava(const analyzer::Type& type, const Value& value);

}  // namespace varve::engine
