#include "engine/write/parcels.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "engine/write/shredder.h"

namespace varve::engine {
namespace {

using parquet::ColumnBatch;
using parquet::PhysicalType;

/// Parcels in memory take at most one byte of the limit in this many.
constexpr size_t kMemoryShare = 6;
/// A row group ends with a whole parcel, so it may be larger than usual by this much.
constexpr size_t kMostParcelRows = 4 * STANDARD_VECTOR_SIZE;
/// Numbers are moved eight bytes at a time, however few they take. So a parcel ends with this many spare ones.
constexpr size_t kSpareBytes = sizeof(uint64_t);

/// Comes before numbers, each of which is then stored as what it is above the least, in `width` bytes.
struct [[gnu::packed]] NumbersHeader {
  int64_t least;
  uint32_t count;
  uint8_t width;
};

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 8, int64_t, std::conditional_t<sizeof(T) == 4, int32_t, uint8_t>>;

template <typename At>
void PackNumbers(size_t count, const At& at, std::string& output) {
  int64_t least = count > 0 ? at(0) : 0;
  int64_t greatest = least;
  for (size_t i = 0; i < count; ++i) {
    least = std::min<int64_t>(least, at(i));
    greatest = std::max<int64_t>(greatest, at(i));
  }
  const auto above_least = [least](int64_t number) {
    return static_cast<uint64_t>(number) - static_cast<uint64_t>(least);
  };
  const size_t width = (std::bit_width(above_least(greatest)) + 7) / 8;
  const NumbersHeader header{least, static_cast<uint32_t>(count), static_cast<uint8_t>(width)};
  const size_t start = output.size();
  const size_t end = start + sizeof header + (count * width);
  output.resize_and_overwrite(end + kSpareBytes, [&](char* bytes, size_t /*room*/) {
    std::memcpy(bytes + start, &header, sizeof header);
    size_t i = 0;
    for (char* next = bytes + start + sizeof header; next != bytes + end; next += width) {
      const uint64_t number = above_least(at(i++));
      std::memcpy(next, &number, sizeof number);
    }
    return end;
  });
}

template <typename T>
void PackValues(std::span<const T> values, std::string& output) {
  PackNumbers(values.size(), [values](size_t i) { return std::bit_cast<BitsOf<T>>(values[i]); }, output);
}

template <typename Strings>
  requires std::is_same_v<typename Strings::value_type, std::string_view>
void PackStrings(const Strings& values, std::string& output) {
  PackNumbers(values.size(), [&](size_t i) { return std::ssize(values[i]); }, output);
  size_t end = output.size();
  for (size_t i = 0; i < values.size(); ++i) {
    end += values[i].size();
  }
  output.resize_and_overwrite(end, [&, start = output.size()](char* bytes, size_t /*room*/) {
    char* next = bytes + start;
    for (size_t i = 0; i < values.size(); ++i) {
      next = std::ranges::copy(values[i], next).out;
    }
    return end;
  });
}

void PackLeaf(const parquet::Leaf& leaf, const ColumnBatch& batch, std::string& output) {
  PackValues(batch.definitions, output);
  if (leaf.max_repetition > 0) {
    PackValues(batch.repetitions, output);
  }
  std::visit(
      [&]<typename List>(const List& values) {
        if constexpr (std::is_same_v<typename List::value_type, std::string_view>) {
          PackStrings(values, output);
        } else {
          PackValues(values, output);
        }
      },
      batch.values);
}

/// Appends what PackNumbers wrote at `next`, and moves past it.
template <typename T>
void UnpackValues(const char*& next, std::vector<T>& values) {
  NumbersHeader header;
  std::memcpy(&header, next, sizeof header);
  const char* const packed = next + sizeof header;
  const size_t width = header.width;
  const size_t count = header.count;
  const auto least = static_cast<uint64_t>(header.least);
  const auto from_bits = [](uint64_t bits) { return std::bit_cast<T>(static_cast<BitsOf<T>>(bits)); };
  values.resize(values.size() + count, from_bits(least));
  T* const unpacked = values.data() + values.size() - count;
  for (size_t i = 0; width > 0 && i < count; ++i) {
    uint64_t number = 0;
    std::memcpy(&number, packed + (i * width), sizeof number);
    unpacked[i] = from_bits(least + (number & (UINT64_MAX >> (64 - (8 * width)))));
  }
  next = packed + (count * width);
}

/// Reads the next leaf of each parcel.
template <typename T>
void UnpackLeaf(const parquet::Leaf& leaf, std::span<const char*> parcels, size_t index, RowGroupEncoder& encoder) {
  std::vector<uint8_t> definitions;
  std::vector<uint8_t> repetitions;
  std::vector<T> values;
  std::vector<int64_t> lengths;
  for (const char*& next : parcels) {
    UnpackValues(next, definitions);
    if (leaf.max_repetition > 0) {
      UnpackValues(next, repetitions);
    }
    if constexpr (std::is_same_v<T, std::string_view>) {
      lengths.clear();
      UnpackValues(next, lengths);
      values.resize(values.size() + lengths.size());
      std::ranges::transform(lengths, values.end() - std::ssize(lengths), [&](size_t length) {
        return std::string_view(std::exchange(next, next + length), length);
      });
    } else {
      UnpackValues(next, values);
    }
    if (definitions.size() >= kMostParcelRows || &next == &parcels.back()) {
      encoder.Add(index, {definitions, repetitions, std::span<const T>(values)});
      definitions.clear();
      repetitions.clear();
      values.clear();
    }
  }
}

auto* LeafUnpacker(PhysicalType type) {
  switch (type) {
    case PhysicalType::kBoolean:
    case PhysicalType::kInt32:
      return &UnpackLeaf<int32_t>;
    case PhysicalType::kInt64:
      return &UnpackLeaf<int64_t>;
    case PhysicalType::kFloat:
      return &UnpackLeaf<float>;
    case PhysicalType::kDouble:
      return &UnpackLeaf<double>;
    default:
      return &UnpackLeaf<std::string_view>;
  }
}

}  // namespace

ParcelStore::ParcelStore(const Destination& destination, std::string spill_path)
    : destination_(destination),
      spill_path_(std::move(spill_path)),
      budget_(duckdb::BufferManager::GetBufferManager(destination.client).GetMaxMemory() / kMemoryShare),
      charge_(destination.client) {}

std::vector<std::pair<uint32_t, Parcel>> ParcelStore::Pack(const duckdb::DataChunk& rows,
                                                           std::span<const uint32_t> partitions) {
  std::vector<size_t> places(std::ranges::max(partitions) + 1);
  for (const uint32_t partition : partitions) {
    ++places[partition];
  }
  std::vector<std::pair<uint32_t, Parcel>> parcels;
  for (uint32_t partition = 0; partition < places.size(); ++partition) {
    for (size_t first = 0; first < places[partition]; first += kMostParcelRows) {
      parcels.emplace_back(partition, Parcel{.bytes = std::make_unique<std::string>(),
                                             .row_count = std::min(kMostParcelRows, places[partition] - first)});
    }
  }
  std::exclusive_scan(places.begin(), places.end(), places.begin(), size_t{0});
  std::vector<uint32_t> order(partitions.size());
  for (uint32_t row = 0; row < partitions.size(); ++row) {
    order[places[partitions[row]]++] = row;
  }

  // Each leaf is packed whole, so that memory is written in order, and then its pieces go to their parcels.
  const std::span<const parquet::Leaf> leaves = destination_.format.schema.leaves();
  std::vector<std::string> packed(leaves.size());
  std::vector<std::vector<size_t>> ends(leaves.size(), {0});
  Shred(destination_.format.schema, rows, order, [&](size_t leaf, ColumnBatch batch) {
    for (const auto& [partition, parcel] : parcels) {
      PackLeaf(leaves[leaf], batch.TakeRows(parcel.row_count, leaves[leaf].max_definition), packed[leaf]);
      ends[leaf].push_back(packed[leaf].size());
    }
  });
  const size_t row_bytes = rows.GetDataSize() / rows.size();
  for (size_t i = 0; i < parcels.size(); ++i) {
    Parcel& parcel = parcels[i].second;
    parcel.size = kSpareBytes;
    for (const std::vector<size_t>& end : ends) {
      parcel.size += end[i + 1] - end[i];
    }
    parcel.plain_bytes = std::max(parcel.size, row_bytes * parcel.row_count);
    parcel.bytes->reserve(parcel.size);
    for (size_t leaf = 0; leaf < leaves.size(); ++leaf) {
      parcel.bytes->append(packed[leaf], ends[leaf][i], ends[leaf][i + 1] - ends[leaf][i]);
    }
    parcel.bytes->resize(parcel.size);
  }
  Keep(parcels);
  return parcels;
}

void ParcelStore::Keep(std::span<std::pair<uint32_t, Parcel>> parcels) {
  size_t bytes = 0;
  for (const auto& [partition, parcel] : parcels) {
    bytes += parcel.size;
  }
  {
    const std::scoped_lock lock(mutex_);
    charge_.Add(parcels.size() * sizeof(Parcel));
    if (charge_.bytes() + bytes <= budget_ || spill_path_.empty()) {
      charge_.Add(bytes);
      return;
    }
    if (!spill_) {
      spill_.emplace(spill_path_);
    }
  }
  std::string joined;
  joined.reserve(bytes);
  for (auto& [partition, parcel] : parcels) {
    parcel.offset = joined.size();
    joined += *std::exchange(parcel.bytes, nullptr);
  }
  const uint64_t start = spill_.value().Append(joined);
  for (auto& [partition, parcel] : parcels) {
    parcel.offset += start;
  }
}

void ParcelStore::Unpack(std::vector<Parcel> parcels, RowGroupEncoder& encoder) {
  std::vector<const char*> places;
  places.reserve(parcels.size());
  size_t row_count = 0;
  size_t charged = parcels.size() * sizeof(Parcel);
  for (Parcel& parcel : parcels) {
    if (parcel.bytes) {
      charged += parcel.size;
    } else {
      parcel.bytes = std::make_unique<std::string>(spill_.value().Read(parcel.offset, parcel.size));
    }
    places.push_back(parcel.bytes->data());
    row_count += parcel.row_count;
  }
  encoder.Start(row_count);
  const std::span<const parquet::Leaf> leaves = destination_.format.schema.leaves();
  for (size_t i = 0; i < leaves.size(); ++i) {
    LeafUnpacker(leaves[i].type)(leaves[i], places, i, encoder);
  }
  const std::scoped_lock lock(mutex_);
  charge_.Remove(charged);
}

}  // namespace varve::engine
