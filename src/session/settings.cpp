#include "session/settings.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "session/quantities.h"
#include "session/warehouse.h"

namespace varve::session {

std::string FullName(std::string_view catalog, const Setting& setting) {
  return fmt::format("{}.{}", catalog, setting.name);
}

std::string ValueOf(const SessionOptions& options, std::string_view catalog, const Setting& setting) {
  const auto found = options.properties.find(FullName(catalog, setting));
  return found == options.properties.end() ? std::string(setting.default_value) : found->second;
}

void CheckSetting(Warehouse::State& warehouse, const std::string& name, const std::optional<std::string>& value) {
  std::vector<std::string> known;
  for (const std::string& catalog : warehouse.CatalogNames()) {
    for (const Setting& setting : kSettings) {
      known.push_back(FullName(catalog, setting));
    }
  }
  if (!std::ranges::contains(known, name)) {
    Fail(ErrorKind::kInvalidSessionProperty, "Session property '{}' does not exist{}", name, DidYouMean(name, known));
  }
  if (value) {
    ParseMillis(*value, ErrorKind::kInvalidSessionProperty);
  }
}

}  // namespace varve::session
