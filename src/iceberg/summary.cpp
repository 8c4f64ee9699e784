#include "iceberg/summary.h"

#include <simdjson.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace varve::iceberg {
namespace {

using Entry = std::pair<std::string_view, std::string_view>;

/// The entries view the text and the parser.
std::vector<Entry> ReadEntries(simdjson::ondemand::parser& parser, simdjson::padded_string_view text) {
  simdjson::ondemand::document document = parser.iterate(text);
  auto summary = document["summary"];
  std::vector<Entry> entries;
  if (summary.error() == simdjson::NO_SUCH_FIELD || summary.is_null().value()) {
    return entries;
  }
  entries.reserve(32);
  for (simdjson::ondemand::field member : summary.get_object()) {
    const std::string_view key = member.unescaped_key();
    simdjson::ondemand::value value = member.value();
    if (key == "operation" || value.is_null().value()) {
      continue;
    }
    // Values should be strings, but some writers leave numbers bare.
    entries.emplace_back(key, value.is_string().value() ? value.get_string().value() : Trim(value.raw_json().value()));
  }
  return entries;
}

}  // namespace

void VisitSummary(const Snapshot& snapshot, const std::function<void(std::string_view, std::string_view)>& visit) {
  // To set up a parser takes longer than to read a summary.
  thread_local simdjson::ondemand::parser parser;
  const simdjson::padded_string text(snapshot.json);
  std::vector<Entry> entries;
  try {
    entries = ReadEntries(parser, text);
  } catch (const simdjson::simdjson_error& error) {
    Fail(ErrorKind::kIcebergInvalidMetadata, "The summary of snapshot {} is malformed ({})", snapshot.id, error.what());
  }
  if (!std::ranges::is_sorted(entries, {}, &Entry::first)) {
    std::ranges::stable_sort(entries, {}, &Entry::first);
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    // Of a key that is repeated, the last counts.
    if (i + 1 == entries.size() || entries[i + 1].first != entries[i].first) {
      visit(entries[i].first, entries[i].second);
    }
  }
}

}  // namespace varve::iceberg
