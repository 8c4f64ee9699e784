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

struct SchemaElement {
  explicit SchemaElement(std::string_view bytes) {
    enum : uint8_t { kValueType = 1, kLength, kRepetition, kChildren = 5 };
    ThriftValue::ReadStruct(bytes, [&](int id, ThriftValue& value) {
      if (id == kValueType || id == kLength) {
        (id == kLength ? length : type) = value.Integer();
      } else if (id == kRepetition || id == kChildren) {
        (id == kChildren ? children : repetition) = value.Integer();
      }
    });
  }

  int64_t type = -1;
  int64_t length = 0;
  int64_t repetition = 0;
  int64_t children = 0;
};

/// Adds the leaves of the `count` fields that `elements` start with, and returns the elements after them.
std::span<const SchemaElement> AddLeaves(std::span<const SchemaElement> elements, int64_t count,
                                         const LeafLayout& parent, int depth, std::vector<LeafLayout>& leaves) {
  enum : uint8_t { kRequired, kOptional, kRepeated };
  constexpr int kMaxDepth = 200;
  // By PhysicalType, in which 3 is the old timestamp of 96 bits.
  constexpr std::array<size_t, 8> kWidths = {0, 4, 8, 12, 4, 8, 0, 0};
  for (; count > 0; --count) {
    Require(!elements.empty() && depth < kMaxDepth);
    const SchemaElement& element = elements.front();
    LeafLayout leaf{.column = depth > 0        ? parent.column
                              : leaves.empty() ? 0
                                               : leaves.back().column + 1,
                    .max_definition = parent.max_definition + (element.repetition == kRequired ? 0 : 1),
                    .max_repetition = parent.max_repetition + (element.repetition == kRepeated ? 1 : 0)};
    elements = AddLeaves(elements.subspan(1), element.children, leaf, depth + 1, leaves);
    if (element.children <= 0) {
      Require(element.type >= 0 && element.type < std::ssize(kWidths) && std::in_range<uint32_t>(element.length));
      leaf.type = static_cast<PhysicalType>(element.type);
      leaf.width = leaf.type == PhysicalType::kFixedBytes ? element.length : kWidths[element.type];
      leaves.push_back(leaf);
    }
  }
  return elements;
}

ChunkLayout ReadChunk(ThriftValue& column_chunk) {
  ChunkLayout chunk{.start = UINT64_MAX};
  const auto read_metadata = [&](int id, ThriftValue& value) {
    if (id == kCodec) {
      chunk.codec = static_cast<Codec>(value.Integer());
    } else if (id == kStoredSize) {
      chunk.size = value.Integer();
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

}  // namespace varve::parquet
