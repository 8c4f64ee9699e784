#include "parquet/pages.h"

#include "base/error.h"
#include "parquet/thrift_reader.h"

namespace varve::parquet {

void FailCorruptPage() { Fail(ErrorKind::kIcebergBadData, "A Parquet page is corrupt"); }

void RequireSimple(bool holds) {
  if (!holds) {
    Fail(ErrorKind::kNotSupported, "A Parquet page has an unusual encoding");
  }
}

PageHeader::PageHeader(std::string_view bytes) {
  enum : uint8_t { kType = 1, kPlainSize, kStoredSize, kDataDetails = 5, kDictionaryDetails = 7, kDataV2Details };
  enum : uint8_t { kSlots = 1, kEncoding, kDefinitionEncoding, kRepetitionEncoding };
  enum : uint8_t { kV2Encoding = 4, kDefinitionBytes, kRepetitionBytes, kIsCompressed };
  enum : uint8_t { kPlain = 0, kOldCodes = 2, kRuns, kCodes = 8 };
  int64_t encoding = kPlain;
  const auto read_details = [&](int id, ThriftValue& value) {
    if (id == kSlots) {
      slots = static_cast<uint32_t>(value.Integer());
    } else if (id == (type == kDataV2 ? int{kV2Encoding} : int{kEncoding})) {
      encoding = value.Integer();
    } else if (type == kData && (id == kDefinitionEncoding || id == kRepetitionEncoding)) {
      (id == kDefinitionEncoding ? has_definition_runs : has_repetition_runs) = value.Integer() == kRuns;
    } else if (type == kDataV2 && (id == kDefinitionBytes || id == kRepetitionBytes)) {
      (id == kDefinitionBytes ? definition_bytes : repetition_bytes) = static_cast<uint32_t>(value.Integer());
    } else if (type == kDataV2 && id == kIsCompressed) {
      is_compressed = value.Boolean();
    }
  };
  size = ThriftValue::ReadStruct(bytes, [&](int id, ThriftValue& value) {
    if (id == kType) {
      type = value.Integer();
    } else if (id == kPlainSize || id == kStoredSize) {
      (id == kPlainSize ? plain_size : stored_size) = static_cast<uint32_t>(value.Integer());
    } else if (id == kDataDetails || id == kDictionaryDetails || id == kDataV2Details) {
      value.Fields(read_details);
    }
  });
  RequireIntact(plain_size <= INT32_MAX);
  RequireSimple(type == kData || type == kDictionary || type == kDataV2);
  RequireSimple(encoding == kPlain || encoding == kOldCodes || encoding == kCodes);
  is_coded = type != kDictionary && encoding != kPlain;
}

}  // namespace varve::parquet
