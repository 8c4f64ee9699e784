#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "avro/encoding.h"
#include "avro/schema.h"

namespace varve::avro {

using Metadata = std::map<std::string, std::string, std::less<>>;

struct FileSchema {
  std::string json;
  Schema type;
};

/// The contents of an Avro object container file.
struct Container {
  Metadata metadata;
  /// Files with the same schema mostly share it.
  std::shared_ptr<const FileSchema> schema;
  /// At most one for each byte of `records`.
  int64_t record_count = 0;
  /// Every block's records, decompressed and joined.
  std::string records;

  /// Fails as Decompress does.
  static Container Read(std::string_view file);
};

/// Builds an Avro object container file in memory.
class ContainerWriter {
 public:
  /// Where to write the next record.
  Encoder& StartRecord();

  int64_t record_count() const { return record_count_; }
  size_t uncompressed_size() const { return records_.bytes().size(); }

  /// The whole file, deflated unless it is small.
  std::string Finish(std::string_view schema_json, const Metadata& metadata) const;

 private:
  struct Block {
    size_t offset = 0;
    int64_t record_count = 0;
  };

  Encoder records_;
  std::vector<Block> blocks_;
  int64_t record_count_ = 0;
};

}  // namespace varve::avro
