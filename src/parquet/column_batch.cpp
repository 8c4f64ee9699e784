#include "parquet/column_batch.h"

#include <algorithm>

namespace varve::parquet {

size_t ColumnBatch::RowCount() const {
  return repetitions.empty() ? definitions.size() : std::ranges::count(repetitions, 0);
}

size_t ColumnBatch::ValueCount() const {
  return std::visit([](const auto& all) { return all.size(); }, values);
}

size_t ColumnBatch::PlainBytes() const {
  return std::visit(
      []<typename List>(const List& all) {
        if constexpr (std::is_same_v<typename List::value_type, std::string_view>) {
          size_t bytes = all.size() * sizeof(uint32_t);
          for (size_t i = 0; i < all.size(); ++i) {
            bytes += all[i].size();
          }
          return bytes;
        } else {
          return all.size_bytes();
        }
      },
      values);
}

ColumnBatch ColumnBatch::TakeRows(size_t count, int max_definition) {
  size_t slots = std::min(count, definitions.size());
  if (!repetitions.empty()) {
    slots = 0;
    for (size_t begun = 0; slots < repetitions.size(); ++slots) {
      if (repetitions[slots] == 0 && begun++ == count) {
        break;
      }
    }
  }
  ColumnBatch front{definitions.first(slots), repetitions.first(std::min(slots, repetitions.size()))};
  const size_t taken = ValueCount() == definitions.size()
                           ? slots
                           : std::ranges::count(front.definitions, static_cast<uint8_t>(max_definition));
  definitions = definitions.subspan(slots);
  repetitions = repetitions.subspan(front.repetitions.size());
  std::visit(
      [&](auto& all) {
        front.values = all.subspan(0, taken);
        all = all.subspan(taken, all.size() - taken);
      },
      values);
  return front;
}

}  // namespace varve::parquet
