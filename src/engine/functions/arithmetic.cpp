// The arithmetic operators on numbers.

#include <limits>

#include "base/error.h"
#include "base/number_text.h"
#include "engine/functions/families.h"

namespace varve::engine {
namespace {

using analyzer::Type;

/// The most digits that DuckDB holds in 64 bits.
constexpr int kShortPrecision = 18;

[[noreturn]] void FailOverflow() { Fail(ErrorKind::kNumericValueOutOfRange, "Decimal overflow"); }

void RequireDivisor(bool is_nonzero) {
  if (!is_nonzero) [[unlikely]] {
    Fail(ErrorKind::kDivisionByZero, "Division by zero");
  }
}

bool IsShort(Int128 value) { return value == static_cast<int64_t>(value); }

UInt128 Magnitude(Int128 value) { return value < 0 ? -value : value; }

Int128 Product(Int128 a, Int128 b) {
  if (IsShort(a) && IsShort(b)) [[likely]] {
    return Int128{static_cast<int64_t>(a)} * static_cast<int64_t>(b);
  }
  Int128 product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    FailOverflow();
  }
  return product;
}

Int128 Sum(Int128 a, Int128 b) {
  Int128 sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) {
    FailOverflow();
  }
  return sum;
}

/// `value` followed by `zeros` zeros, if that fits.
std::optional<Int128> Shifted(Int128 value, int zeros) {
  Int128 shifted = 0;
  const bool fits = zeros <= kMaxDecimalPrecision && !__builtin_mul_overflow(value, kPowersOfTen[zeros], &shifted);
  return fits ? std::optional(shifted) : std::nullopt;
}

struct Division {
  /// Stops growing once no decimal can hold it.
  UInt128 quotient;
  UInt128 remainder;
};

/// Divides `dividend` followed by `zeros` zeros, digit by digit, for when that number exceeds 128 bits.
Division LongDivision(UInt128 dividend, int zeros, UInt128 divisor) {
  constexpr UInt128 kTooLarge = kPowersOfTen[kMaxDecimalPrecision];
  Division division{dividend / divisor, dividend % divisor};
  for (int i = 0; i < zeros; ++i) {
    division.quotient = std::min(division.quotient, kTooLarge / 10) * 10;
    // Ten times the remainder may overflow, and twice the divisor cannot.
    const UInt128 carried = std::exchange(division.remainder, 0);
    for (int times = 0; times < 10; ++times) {
      division.remainder += carried;
      if (division.remainder >= divisor) {
        division.remainder -= divisor;
        ++division.quotient;
      }
    }
  }
  return division;
}

Int128 Quotient(Int128 a, int zeros, Int128 b) {
  RequireDivisor(b != 0);
  if (zeros >= kMaxDecimalPrecision) {
    FailOverflow();  // Trino does, even if the quotient would fit.
  }
  if (const std::optional<Int128> shifted = Shifted(b < 0 ? -a : a, zeros)) {
    const auto divisor = static_cast<Int128>(Magnitude(b));
    return IsShort(*shifted) && IsShort(divisor)
               ? DivideRounding(static_cast<int64_t>(*shifted), static_cast<int64_t>(divisor))
               : DivideRounding(*shifted, divisor);
  }
  const auto [quotient, remainder] = LongDivision(Magnitude(a), zeros, Magnitude(b));
  const auto rounded = static_cast<Int128>(quotient + (2 * remainder >= Magnitude(b) ? 1 : 0));
  return (a < 0) == (b < 0) ? rounded : -rounded;
}

Int128 Remainder(Int128 a, int a_zeros, Int128 b, int b_zeros) {
  RequireDivisor(b != 0);
  const std::optional<Int128> dividend = Shifted(a, a_zeros);
  const std::optional<Int128> divisor = Shifted(b, b_zeros);
  if (dividend) {
    return divisor ? *dividend % *divisor : *dividend;
  }
  const auto remainder = static_cast<Int128>(LongDivision(Magnitude(a), a_zeros, Magnitude(b)).remainder);
  return a < 0 ? -remainder : remainder;
}

/// The zeros that bring an argument to the result's scale.
int ZerosOf(const CallSite& site, size_t argument) { return site.result.scale - site.arguments[argument].scale; }

auto CheckedSum(const CallSite& site, int sign) {
  return [left = kPowersOfTen[ZerosOf(site, 0)], right = sign * kPowersOfTen[ZerosOf(site, 1)]](Int128 a, Int128 b) {
    return Sum(Product(a, left), Product(b, right));
  };
}

Term AddDecimals(Invocation& call, bool subtract) {
  const Type& a = call.arguments[0].type();
  const Type& b = call.arguments[1].type();
  if (std::max(a.precision - a.scale, b.precision - b.scale) + call.result.scale < kMaxDecimalPrecision) {
    return call.Builtin(subtract ? "-" : "+", call.result, std::move(call.arguments));
  }
  return call.Run(subtract ? Kernel([](const CallSite& site) { return CheckedSum(site, -1); })
                           : Kernel([](const CallSite& site) { return CheckedSum(site, 1); }));
}

// DuckDB keeps the product of two short decimals short, and fails where Trino's grows.
Term MultiplyDecimals(Invocation& call) {
  const int left = call.arguments[0].type().precision;
  const int right = call.arguments[1].type().precision;
  if (left + right <= kShortPrecision) {
    return call.Builtin("*", call.result, std::move(call.arguments));
  }
  if (std::max(left, right) <= kShortPrecision) {
    return call.Run(Kernel([](int64_t a, int64_t b) { return Int128{a} * b; }).NeverFails());
  }
  const Kernel general([](Int128 a, Int128 b) { return Product(a, b); });
  return call.Run(left + right <= kMaxDecimalPrecision ? general.NeverFails() : general);
}

/// Dividing an integer by a constant fails only if that is 0 or -1.
Term RunDivision(Invocation& call, const Kernel& kernel) {
  const Value* divisor = call.arguments[1].constant();
  const bool is_safe = divisor != nullptr && *divisor != Value(int64_t{0}) && *divisor != Value(int64_t{-1});
  return call.Run(is_safe ? kernel.NeverFails() : kernel);
}

Term DivideIntegers(Invocation& call) {
  return RunDivision(call, Kernel([](int64_t a, int64_t b) {
                       RequireDivisor(b != 0);
                       if (b == -1 && a == std::numeric_limits<int64_t>::min()) {
                         Fail(ErrorKind::kNumericValueOutOfRange, "bigint division overflow: {} / {}", a, b);
                       }
                       return a / b;
                     }));
}

Term RemainderOfIntegers(Invocation& call) {
  return RunDivision(call, Kernel([](int64_t a, int64_t b) {
                       RequireDivisor(b != 0);
                       return b == -1 ? 0 : a % b;
                     }));
}

constexpr std::string_view kModulus = "The remainder of a division, which has the dividend's sign";

void AddCommon(FunctionList& list, std::string_view binary) {
  list.Add("$add", binary, "", Builtin{"+"});
  list.Add("$subtract", binary, "", Builtin{"-"});
  list.Add("$multiply", binary, "", Builtin{"*"});
}

void AddDecimalOperators(FunctionList& list) {
  constexpr std::string_view kSum =
      "(decimal(a, b), decimal(c, d)) -> decimal(min(38, max(a - b, c - d) + max(b, d) + 1), max(b, d))";
  list.Add("$add", kSum, "", [](Invocation& call) { return AddDecimals(call, false); });
  list.Add("$subtract", kSum, "", [](Invocation& call) { return AddDecimals(call, true); });
  list.Add("$multiply", "(decimal(a, b), decimal(c, d)) -> decimal(min(38, a + c), b + d)", "", MultiplyDecimals);
  list.Add("$divide", "(decimal(a, b), decimal(c, d)) -> decimal(min(38, a + d + max(d - b, 0)), max(b, d))", "",
           [](const CallSite& site) {
             return [zeros = ZerosOf(site, 0) + site.arguments[1].scale](Int128 a, Int128 b) {
               return Quotient(a, zeros, b);
             };
           });
  list.Add("mod $modulus", "(decimal(a, b), decimal(c, d)) -> decimal(min(a - b, c - d) + max(b, d), max(b, d))",
           kModulus, [](const CallSite& site) {
             return [left = ZerosOf(site, 0), right = ZerosOf(site, 1)](Int128 a, Int128 b) {
               return Remainder(a, left, b, right);
             };
           });
  list.Add("$negate", "(decimal(p, s)) -> decimal(p, s)", "", Builtin{"-"});
}

}  // namespace

void AddArithmetic(FunctionList& list) {
  using Signatures = std::pair<std::string_view, std::string_view>;
  for (const auto& [binary, unary] : {Signatures{"(bigint, bigint) -> bigint", "(bigint) -> bigint"},
                                      {"(integer, integer) -> integer", "(integer) -> integer"},
                                      {"(smallint, smallint) -> smallint", "(smallint) -> smallint"},
                                      {"(tinyint, tinyint) -> tinyint", "(tinyint) -> tinyint"}}) {
    AddCommon(list, binary);
    list.Add("$negate", unary, "", [](Int128 value) { return -value; });  // DuckDB widens the least constant.
    list.Add("$divide", binary, "", DivideIntegers);
    list.Add("mod $modulus", binary, kModulus, RemainderOfIntegers);
  }
  for (const auto& [binary, unary] :
       {Signatures{"(double, double) -> double", "(double) -> double"}, {"(real, real) -> real", "(real) -> real"}}) {
    AddCommon(list, binary);
    list.Add("$negate", unary, "", Builtin{"-"});
    list.Add("$divide", binary, "", Builtin{"/"});
    list.Add("mod $modulus", binary, kModulus, Builtin{"%"});
  }
  AddDecimalOperators(list);
}

}  // namespace varve::engine
