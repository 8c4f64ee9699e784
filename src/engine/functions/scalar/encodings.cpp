// Bytes to and from text and numbers.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/error.h"
#include "engine/functions/scalar/big_endian.h"
#include "engine/functions/scalar_families.h"

namespace varve::engine {
namespace {

constexpr ErrorKind kInvalid = ErrorKind::kInvalidFunctionArgument;

/// One of the encodings of RFC 4648.
class Encoding {
 public:
  constexpr Encoding(std::string_view name, std::string_view digits, size_t block)
      : name_(name), digits_(digits), bits_(std::countr_zero(digits.size())), block_(block) {
    values_.fill(-1);
    for (size_t i = 0; i < digits.size(); ++i) {
      values_[digits[i]] = static_cast<int8_t>(i);
      if (bits_ == 4 && digits[i] >= 'A') {
        values_[digits[i] - 'A' + 'a'] = static_cast<int8_t>(i);
      }
    }
  }

  void Encode(std::string_view bytes, std::string& text) const {
    uint32_t pending = 0;
    int count = 0;
    for (const unsigned char byte : bytes) {
      pending = (pending << 8) | byte;
      for (count += 8; count >= bits_; count -= bits_) {
        text += digits_[(pending >> (count - bits_)) & (digits_.size() - 1)];
      }
    }
    if (count > 0) {
      text += digits_[(pending << (bits_ - count)) & (digits_.size() - 1)];
    }
    text.append(PaddingAfter(text.size()), '=');
  }

  void Decode(std::string_view text, std::string& bytes) const {
    const std::string_view digits = text.substr(0, text.find_last_not_of('=') + 1);
    // Padding may be left out. Base32 alone takes any amount of it.
    bool valid =
        digits.size() == text.size() || bits_ == 5 || text.size() - digits.size() == PaddingAfter(digits.size());
    uint32_t pending = 0;
    int count = 0;
    for (const unsigned char digit : digits) {
      valid &= values_[digit] >= 0;
      pending = (pending << bits_) | values_[digit];
      count += bits_;
      if (count >= 8) {
        count -= 8;
        bytes += static_cast<char>(pending >> count);
      }
    }
    if (!valid || count >= bits_) {
      Fail(kInvalid, "Not valid {}: it has a wrong length, or a character other than {}", name_, digits_);
    }
  }

 private:
  size_t PaddingAfter(size_t digits) const { return (block_ - (digits % block_)) % block_; }

  std::string_view name_;
  std::string_view digits_;
  int bits_;
  size_t block_;
  std::array<int8_t, 256> values_{};
};

constexpr Encoding kHex("hexadecimal", "0123456789ABCDEF", 2);
constexpr Encoding kBase32("base32", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 8);
constexpr Encoding kBase64("base64", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 4);
constexpr Encoding kBase64Url("base64url", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", 4);

Kernel Coder(const Encoding& encoding, void (Encoding::*code)(std::string_view, std::string&) const) {
  return Kernel([&encoding, code](const CallSite&) {
    return [&encoding, code, out = std::string()](std::string_view in) mutable -> std::string_view {
      out.clear();
      (encoding.*code)(in, out);
      return out;
    };
  });
}

void AddEncoding(FunctionList& list, std::string_view to, std::string_view from, std::string_view name,
                 const Encoding& encoding) {
  list.Add(to, "(varbinary) -> varchar", FunctionList::Keep(fmt::format("Writes bytes in {}", name)),
           Coder(encoding, &Encoding::Encode).NeverFails());
  const std::string_view reads = FunctionList::Keep(fmt::format("Reads bytes written in {}", name));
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
  AddEncoding(list, "to_hex", "from_hex", "hexadecimal", kHex);
  AddEncoding(list, "to_base32", "from_base32", "base32", kBase32);
  AddEncoding(list, "to_base64", "from_base64", "base64", kBase64);
  AddEncoding(list, "to_base64url", "from_base64url", "base64, with the alphabet that is safe in URLs", kBase64Url);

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
