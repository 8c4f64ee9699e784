#include "iceberg/snapshot.h"

#include <algorithm>

#include "base/error.h"
#include "iceberg/json_parts.h"
#include "iceberg/summary.h"

namespace varve::iceberg {
namespace {

constexpr size_t kMaxRecent = 256;

[[noreturn]] void FailAsRepeated(int64_t id) {
  Fail(ErrorKind::kIcebergInvalidMetadata, "Snapshot id {} occurs twice", id);
}

}  // namespace

Properties Snapshot::Summary() const {
  Properties summary;
  VisitSummary(*this,
               [&](std::string_view key, std::string_view value) { summary.emplace_hint(summary.end(), key, value); });
  return summary;
}

SnapshotPtr MakeSnapshot(Snapshot snapshot, const Properties& summary) {
  Properties entries = summary;
  entries.insert_or_assign("operation", snapshot.operation);
  const std::string row_ids = snapshot.first_row_id ? fmt::format(R"(,"first-row-id":{},"added-rows":{})",
                                                                  *snapshot.first_row_id, snapshot.added_rows)
                                                    : "";
  snapshot.json = fmt::format(
      R"({{"sequence-number":{},"snapshot-id":{}{},"timestamp-ms":{},"summary":{},"manifest-list":{}{}{}}})",
      snapshot.sequence_number, snapshot.id,
      snapshot.parent_id ? fmt::format(R"(,"parent-snapshot-id":{})", *snapshot.parent_id) : "", snapshot.timestamp_ms,
      ToJson(entries), avro::JsonString(snapshot.manifest_list),
      snapshot.schema_id ? fmt::format(R"(,"schema-id":{})", *snapshot.schema_id) : "", row_ids);
  return std::make_shared<const Snapshot>(std::move(snapshot));
}

SnapshotList::SnapshotList(std::vector<SnapshotPtr> snapshots) : snapshots_(std::move(snapshots)) {
  std::vector<Place> places;
  places.reserve(snapshots_.size());
  for (const SnapshotPtr& snapshot : snapshots_) {
    places.push_back({snapshot->id, places.size()});
  }
  std::ranges::sort(places, {}, &Place::id);
  if (const auto repeated = std::ranges::adjacent_find(places, {}, &Place::id); repeated != places.end()) {
    FailAsRepeated(repeated->id);
  }
  settled_ = std::make_shared<const std::vector<Place>>(std::move(places));
}

void SnapshotList::Add(SnapshotPtr snapshot) {
  if (IndexOf(snapshot->id)) {
    FailAsRepeated(snapshot->id);
  }
  recent_.insert(std::ranges::lower_bound(recent_, snapshot->id, {}, &Place::id), {snapshot->id, snapshots_.size()});
  snapshots_.push_back(std::move(snapshot));
  if (recent_.size() == kMaxRecent) {
    std::vector<Place> places(snapshots_.size());
    std::ranges::merge(*settled_, recent_, places.begin(), {}, &Place::id, &Place::id);
    settled_ = std::make_shared<const std::vector<Place>>(std::move(places));
    recent_.clear();
  }
}

SnapshotPtr SnapshotList::Find(int64_t id) const {
  const std::optional<size_t> index = IndexOf(id);
  return index ? snapshots_[*index] : nullptr;
}

std::optional<size_t> SnapshotList::IndexOf(int64_t id) const {
  for (const std::vector<Place>* places : {settled_.get(), &recent_}) {
    if (const auto place = std::ranges::lower_bound(*places, id, {}, &Place::id);
        place != places->end() && place->id == id) {
      return place->index;
    }
  }
  return std::nullopt;
}

void SnapshotList::Spell(const TextSink& write) const {
  snapshots_.Spell(
      [](std::span<const SnapshotPtr> snapshots) {
        size_t size = 0;
        for (const SnapshotPtr& snapshot : snapshots) {
          size += snapshot->json.size() + 1;
        }
        std::string text;
        text.reserve(size);
        AppendJsonItems(text, snapshots, &Snapshot::json);
        return text;
      },
      write);
}

}  // namespace varve::iceberg
