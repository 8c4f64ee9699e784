#pragma once

#include <cstdint>

/// The ids of fields in the Thrift structs of a footer.
namespace varve::parquet::footer_fields {

enum FileField : uint8_t { kVersion = 1, kSchema, kFileRows, kGroups, kCreatedBy = 6, kColumnOrders };
enum GroupField : uint8_t { kChunks = 1, kGroupBytes, kGroupRows, kGroupOffset = 5, kGroupStoredSize };
enum ChunkField : uint8_t { kChunkOffset = 2, kMetadata, kIndexOffset, kIndexLength };
enum MetadataField : uint8_t {
  kType = 1,
  kEncodings,
  kPath,
  kCodec,
  kSlots,
  kPlainSize,
  kStoredSize,
  kDataOffset = 9,
  kDictionaryOffset = 11,
  kStatistics,
  kPageCounts,
  kBloomOffset,
  kBloomLength,
};
enum StatisticsField : uint8_t { kNullCount = 3, kGreatest = 5, kLeast, kGreatestIsExact, kLeastIsExact, kNanCount };

}  // namespace varve::parquet::footer_fields
