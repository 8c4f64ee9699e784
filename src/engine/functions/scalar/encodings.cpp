// Bytes to and from text and numbers.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/encoding.h"
#include "base/error.h"
#include "engine/functions/scalar/big_endian.h"
#include "engine/functions/scalar_families.h"

namespace varve::engine {
namespace {

constexpr ErrorKind kInvalid = ErrorKind::kInvalidFunctionArgument;

Kernel Coder(const Encoding& encoding, void (Encoding::*code)(std::string_view, std::string&) const) {
  return Kernel([&encoding, code](const CallSite&) {
    return [&encoding, code, out = std::string()](std::string_view in) mutable -> std::string_view {
      (encoding.*code)(in, out);
      return out;
    };
  });
}

void AddEncoding(FunctionList& list, std::string_view to, std::string_view from, const Encoding& encoding) {
  list.Add(to, "(varbinary) -> varchar", FunctionList::Keep(fmt::format("Writes bytes in {}", encoding.name())),
           Coder(encoding, &Encoding::Encode).NeverFails());
  const std::string_view reads = FunctionList::Keep(fmt::format("Reads bytes written in {}", encoding.name()));
  for (const char* signature : {"(varchar) -> varbinary", "(varbinary) -> varbinary"}) {
    list.Add(from, signature, reads, Coder(encoding, &Encoding::Decode));
  }
}

template <typename T>
T FromBigEndian(std::string_view bytes) {
  if (bytes.size() != sizeof(T)) {
    Fail(kInvalid, "Expected {} bytes, but got {}", sizeof(T), bytes.size());
  }
  std::array<char, sizeof(T)> reversed{};
  std::ranges::reverse_copy(bytes, reversed.begin());
  return std::bit_cast<T>(reversed);
}

/// Every NaN is written alike.
double Canonical(double value) { return std::isnan(value) ? NAN : value; }

}  // namespace

void AddEncodingFunctions(FunctionList& list) {
  AddEncoding(list, "to_hex", "from_hex", Encoding::Hex());
  AddEncoding(list, "to_base32", "from_base32", Encoding::Base32());
  AddEncoding(list, "to_base64", "from_base64", Encoding::Base64());
  AddEncoding(list, "to_base64url", "from_base64url", Encoding::Base64Url());

  constexpr std::string_view kOfInteger = "The big-endian bytes of an integer, in two's complement";
  constexpr std::string_view kToInteger = "The integer with these big-endian bytes, in two's complement";
  constexpr std::string_view kOfFloat = "The big-endian bytes of a number, as IEEE 754 lays them out";
  constexpr std::string_view kToFloat = "The number with these big-endian bytes, as IEEE 754 lays them out";
  list.Add("to_big_endian_32", "(integer) -> varbinary", kOfInteger,
           [](int64_t value) { return BigEndian(static_cast<int32_t>(value)); });
  list.Add("to_big_endian_64", "(bigint) -> varbinary", kOfInteger, [](int64_t value) { return BigEndian(value); });
  list.Add("to_ieee754_32", "(real) -> varbinary", kOfFloat,
           [](double value) { return BigEndian(static_cast<float>(Canonical(value))); });
  list.Add("to_ieee754_64", "(double) -> varbinary", kOfFloat,
           [](double value) { return BigEndian(Canonical(value)); });
  list.Add("from_big_endian_32", "(varbinary) -> integer", kToInteger,
           [](std::string_view bytes) -> int64_t { return FromBigEndian<int32_t>(bytes); });
  list.Add("from_big_endian_64", "(varbinary) -> bigint", kToInteger,
           [](std::string_view bytes) { return FromBigEndian<int64_t>(bytes); });
  list.Add("from_ieee754_32", "(varbinary) -> real", kToFloat,
           [](std::string_view bytes) -> double { return FromBigEndian<float>(bytes); });
  list.Add("from_ieee754_64", "(varbinary) -> double", kToFloat,
           [](std::string_view bytes) { return FromBigEndian<double>(bytes); });
}

}  // namespace varve::engine
