#include "base/encoding.h"

#include <bit>
#include <cctype>

#include "base/error.h"

namespace varve {

const Encoding& Encoding::Hex() {
  static const Encoding kEncoding("hexadecimal", "0123456789ABCDEF", 2);
  return kEncoding;
}

const Encoding& Encoding::Base32() {
  static const Encoding kEncoding("base32", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 8);
  return kEncoding;
}

const Encoding& Encoding::Base64() {
  static const Encoding kEncoding("base64", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 4);
  return kEncoding;
}

const Encoding& Encoding::Base64Url() {
  static const Encoding kEncoding("base64url", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", 4);
  return kEncoding;
}

Encoding::Encoding(std::string_view name, std::string_view digits, size_t block)
    : name_(name), digits_(digits), bits_(std::countr_zero(digits.size())), block_(block) {
  values_.fill(-1);
  for (int8_t value = 0; const unsigned char digit : digits) {
    values_[digit] = value;
    // Hexadecimal digits are read in either case.
    values_[bits_ == 4 ? std::tolower(digit) : digit] = value++;
  }
}

void Encoding::Encode(std::string_view bytes, std::string& text) const {
  const int bits = bits_;
  const std::string_view digits = digits_;
  text.resize(((bytes.size() * 8) + bits - 1) / bits);
  char* next = text.data();
  uint32_t pending = 0;
  int count = 0;
  for (const unsigned char byte : bytes) {
    pending = (pending << 8) | byte;
    for (count += 8; count >= bits; count -= bits) {
      *next++ = digits[(pending >> (count - bits)) & (digits.size() - 1)];
    }
  }
  if (count > 0) {
    *next = digits[(pending << (bits - count)) & (digits.size() - 1)];
  }
  text.append(PaddingAfter(text.size()), '=');
}

void Encoding::Decode(std::string_view text, std::string& bytes) const {
  bytes.clear();
  const std::string_view digits = text.substr(0, text.find_last_not_of('=') + 1);
  // Base32 alone takes any amount of padding.
  bool valid = digits.size() == text.size() || bits_ == 5 || text.size() - digits.size() == PaddingAfter(digits.size());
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
    Fail(ErrorKind::kInvalidFunctionArgument, "Not valid {}: it has a wrong length, or a character other than {}",
         name_, digits_);
  }
}

}  // namespace varve
