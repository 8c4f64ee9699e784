#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace varve {

/// One of the ways in which RFC 4648 writes bytes as text.
class Encoding {
 public:
  static const Encoding& Hex();
  static const Encoding& Base32();
  static const Encoding& Base64();
  static const Encoding& Base64Url();

  std::string_view name() const { return name_; }

  /// These two replace what their last argument held.
  void Encode(std::string_view bytes, std::string& text) const;
  /// Fails with kInvalidFunctionArgument. The text's padding may be left out.
  void Decode(std::string_view text, std::string& bytes) const;

 private:
  /// Texts are padded to a multiple of `block` characters.
  Encoding(std::string_view name, std::string_view digits, size_t block);

  size_t PaddingAfter(size_t digits) const { return (block_ - (digits % block_)) % block_; }

  std::string_view name_;
  std::string_view digits_;
  int bits_;
  size_t block_;
  /// Of each character, or -1.
  std::array<int8_t, 256> values_{};
};

}  // namespace varve
