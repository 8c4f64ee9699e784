#include "access/grant.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "base/text.h"

namespace varve::access {

std::string_view NameOf(Privilege privilege) {
  static constexpr std::array<std::string_view, 8> kNames = {"SELECT",  "INSERT", "UPDATE", "DELETE",
                                                             "CONNECT", "CREATE", "ADMIN",  "OWNERSHIP"};
  return kNames.at(std::to_underlying(privilege));
}

std::string Object::Key() const {
  // A table of Iceberg's first format version may have no UUID.
  if (!uuid.empty()) {
    return Quote(catalog, '"') + ":" + uuid;
  }
  return fmt::format("{}.{}.{}", Quote(catalog, '"'), Quote(schema, '"'), Quote(name, '"'));
}

std::string Object::ToString() const {
  return is_schema() ? fmt::format("{}.{}", catalog, schema) : fmt::format("{}.{}.{}", catalog, schema, name);
}

}  // namespace varve::access
