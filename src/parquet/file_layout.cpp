#include "parquet/file_layout.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "parquet/footer.h"
#include "parquet/thrift_fields.h"
#include "parquet/thrift_reader.h"

namespace varve::parquet {
namespace {

using enum footer_fields::FileField;
using enum footer_fields::GroupField;
using enum footer_fields::ChunkField;
using enum footer_fields::MetadataField;

void Require(bool holds) {
  if (!holds) {
    Fail(ErrorKind::kIcebergBadData, "The Parquet footer is corrupt");
  }
}

bool IsInMillis(ThriftValue& logical_type) {
  enum : uint8_t { kMillis = 1, kUnit, kTime = 7, kTimestamp };
  bool in_millis = false;
  logical_type.Fields([&](int kind, ThriftValue& details) {
    if (kind == kTime || kind == kTimestamp) {
      details.Fields([&](int id, ThriftValue& value) {
        if (id == kUnit) {
          value.Fields([&](int unit, ThriftValue& /*empty*/) { in_millis = unit == kMillis; });
        }
      });
    }
  });
  return in_millis;
}

struct SchemaElement {
  explicit SchemaElement(std::string_view bytes) {
    enum : uint8_t { kValueType = 1, kLength, kRepetition, kChildren = 5, kConvertedType, kLogicalType = 10 };
    enum : uint8_t { kTimeMillis = 7, kTimestampMillis = 9 };
    ThriftValue::ReadStruct(bytes, [&](int id, ThriftValue& value) {
      if (id == kValueType || id == kLength) {
        (id == kLength ? length : type) = value.Integer();
      } else if (id == kRepetition || id == kChildren) {
        (id == kChildren ? children : repetition) = value.Integer();
      } else if (id == kConvertedType) {
        const int64_t converted = value.Integer();
        in_millis = in_millis || converted == kTimeMillis || converted == kTimestampMillis;
      } else if (id == kLogicalType) {
        in_millis = IsInMillis(value) || in_millis;
      }
    });
  }

  int64_t type = -1;
  int64_t length = 0;
  int64_t repetition = 0;
  int64_t children = 0;
  bool in_millis = false;
};

/// Adds the leaves of the `count` fields that `elements` start with, and returns the elements after them.
std::span<const SchemaElement> AddLeaves(std::span<const SchemaElement> elements, int64_t count,
                                         const LeafLayout& parent, int depth, std::vector<LeafLayout>& leaves) {
  enum : uint8_t { kRequired, kOptional, kRepeated };
  constexpr int kMaxDepth = 200;
  // By PhysicalType, in which 3 is the old timestamp of 96 bits.
  constexpr std::array<size_t, 8> kWidths = {0, 4, 8, 12, 4, 8, 0, 0};
  for (size_t place = 0; std::cmp_less(place, count); ++place) {
    Require(!elements.empty() && depth < kMaxDepth);
    const SchemaElement& element = elements.front();
    LeafLayout leaf{.column = depth > 0 ? parent.column : place,
                    .members = parent.members,
                    .max_definition = parent.max_definition + (element.repetition == kRequired ? 0 : 1),
                    .max_repetition = parent.max_repetition + (element.repetition == kRepeated ? 1 : 0),
                    .in_millis = element.in_millis};
    if (depth > 0) {
      leaf.members.push_back(place);
    }
    elements = AddLeaves(elements.subspan(1), element.children, leaf, depth + 1, leaves);
    if (element.children <= 0) {
      Require(element.type >= 0 && element.type < std::ssize(kWidths) && std::in_range<uint32_t>(element.length));
      leaf.type = static_cast<PhysicalType>(element.type);
      leaf.width = leaf.type == PhysicalType::kFixedBytes ? element.length : kWidths[element.type];
      leaves.push_back(std::move(leaf));
    }
  }
  return elements;
}

ChunkLayout ReadChunk(ThriftValue& column_chunk) {
  ChunkLayout chunk{.start = UINT64_MAX};
  const auto read_metadata = [&](int id, ThriftValue& value) {
    if (id == kCodec) {
      chunk.codec = static_cast<Codec>(value.Integer());
    } else if (id == kStoredSize || id == kPlainSize) {
      (id == kStoredSize ? chunk.size : chunk.plain_size) = value.Integer();
    } else if (id == kEncodings) {
      // Plain, the two names of a dictionary's codes, and the two encodings of levels.
      constexpr std::array<int64_t, 5> kSimple{0, 2, 8, 3, 4};
      value.Elements([&](ThriftValue& encoding) {
        chunk.has_simple_encodings &= std::ranges::contains(kSimple, encoding.Integer());
      });
    } else if (id == kDataOffset || id == kDictionaryOffset) {
      // Some writers put zero for a page that is not there.
      const int64_t offset = value.Integer();
      chunk.start = offset > 0 ? std::min<uint64_t>(chunk.start, offset) : chunk.start;
    }
  };
  column_chunk.Fields([&](int id, ThriftValue& value) {
    if (id == kMetadata) {
      value.Fields(read_metadata);
    } else if (id == kIndexOffset || id == kIndexLength) {
      (id == kIndexOffset ? chunk.index_start : chunk.index_size) = value.Integer();
    }
  });
  return chunk;
}

FileLayout::Group ReadGroup(ThriftValue& row_group) {
  FileLayout::Group group;
  row_group.Fields([&](int id, ThriftValue& value) {
    if (id == kChunks) {
      value.Elements([&](ThriftValue& chunk) { group.chunks.push_back(ReadChunk(chunk)); });
    } else if (id == kGroupRows) {
      group.row_count = value.Integer();
    }
  });
  return group;
}

}  // namespace

std::vector<PageLayout> ReadOffsetIndex(std::string_view index) {
  enum : uint8_t { kLocations = 1 };
  enum : uint8_t { kStart = 1, kPageSize, kFirstRow };
  std::vector<PageLayout> pages;
  const auto add_page = [&](ThriftValue& location) {
    location.Fields([&page = pages.emplace_back()](int id, ThriftValue& value) {
      if (id >= kStart && id <= kFirstRow) {
        (id == kStart ? page.start : id == kPageSize ? page.size : page.first_row) = value.Integer();
      }
    });
  };
  ThriftValue::ReadStruct(index, [&](int id, ThriftValue& value) {
    if (id == kLocations) {
      value.Elements(add_page);
    }
  });
  return pages;
}

FileLayout::FileLayout(const storage::ReadableFile& file) {
  std::vector<SchemaElement> elements;
  ThriftValue::ReadStruct(FooterBytes(file), [&](int id, ThriftValue& value) {
    if (id == kSchema) {
      value.Elements([&](ThriftValue& element) {
        const std::string_view bytes = element.Encoded();
        schema += bytes;
        elements.emplace_back(bytes);
      });
    } else if (id == kGroups) {
      value.Elements([&](ThriftValue& group) { groups.push_back(ReadGroup(group)); });
    }
  });
  Require(!elements.empty());
  schema_size = elements.size();
  AddLeaves(std::span(elements).subspan(1), elements[0].children, {}, 0, leaves);
  for (const Group& group : groups) {
    Require(group.chunks.size() == leaves.size());
    row_count += group.row_count;
  }
}

std::optional<size_t> FileLayout::FindLeaf(size_t column, std::span<const size_t> members) const {
  const auto candidates = std::ranges::equal_range(leaves, column, {}, &LeafLayout::column);
  const auto leaf = std::ranges::find_if(
      candidates, [members](const LeafLayout& candidate) { return std::ranges::equal(candidate.members, members); });
  return leaf != candidates.end() ? std::optional<size_t>(leaf - leaves.begin()) : std::nullopt;
}

size_t FileLayout::MemoryUsage() const {
  return schema.size() + (leaves.size() * (sizeof(LeafLayout) + (groups.size() * sizeof(ChunkLayout))));
}

}  // namespace varve::parquet
