#pragma once

// What each cast does to one value. All fail with Trino's kinds of error.

#include <optional>
#include <string>
#include <string_view>

#include "analyzer/type_rules.h"
#include "base/datetime.h"
#include "base/error.h"
#include "base/value.h"
#include "engine/engine.h"

namespace varve::engine {

/// Trino holds a decimal of at most so many digits in 64 bits, and computes with those differently.
inline constexpr int kShortDecimalDigits = 18;

/// 8, 16, 32 or 64.
int BitsOf(const analyzer::Type& integer);

/// An integer, a decimal's digits, or a packed date or time, whichever way the value holds it.
Int128 WidenedOf(const Value& value);

/// What a cast may ask about the session.
struct CastContext {
  explicit CastContext(const StatementContext& statement, bool storing = false);

  /// The statement's start, in the session's zone.
  Moment now;
  /// Whether cutting text is an error.
  bool storing;
};

/// Any cast that the analyzer allows. The functions below are its parts, for kernels to call directly.
Value CastValue(const Value& value, const analyzer::Type& from, const analyzer::Type& to, const CastContext& context);

Int128 CastExact(Int128 value, const analyzer::Type& from, const analyzer::Type& to);
double CastExactToFloating(Int128 value, const analyzer::Type& from, const analyzer::Type& to);
Int128 CastFloatingToExact(double value, const analyzer::Type& from, const analyzer::Type& to);

/// The result is yet to be rounded and packed.
Moment CastMoment(Moment moment, const analyzer::Type& from, const analyzer::Type& to, const CastContext& context);

/// To a scalar that is not text. NULL if the text does not spell one.
Value TryCastText(std::string_view text, const analyzer::Type& to, const CastContext& context);
Value CastText(std::string_view text, const analyzer::Type& to, const CastContext& context);

/// Replaces `out` with a scalar that is not text, as the varchar type `to`.
void CastToText(const Value& value, const analyzer::Type& from, const analyzer::Type& to, std::string& out);

/// As the text of a cast, which unlike a result puts no `+` before a year beyond 9999.
void AppendUnsignedDate(std::string& out, int64_t days);

/// Fails with `kind` if two of a map's keys, which alternate with its values, are equal.
void RequireDistinctKeys(const std::vector<Value>& entries, const analyzer::Type& key, ErrorKind kind);

}  // namespace varve::engine
