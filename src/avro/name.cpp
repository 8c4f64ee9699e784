#include "avro/name.h"

#include <fmt/format.h>

#include <cctype>

namespace varve::avro {

std::string ToName(std::string_view text) {
  std::string name = text.empty() || (text[0] >= '0' && text[0] <= '9') ? "_" : "";
  for (const unsigned char c : text) {
    if (c == '_' || (c < 0x80 && std::isalnum(c) != 0)) {
      name += static_cast<char>(c);
    } else {
      name += fmt::format("_x{:X}", c);
    }
  }
  return name;
}

}  // namespace varve::avro
