#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace varve::avro {

/// A JSON value in an Avro schema or in Iceberg's metadata. It belongs to its JsonDocument. Asking it for what it is
/// not is a kIcebergInvalidMetadata that names the member.
struct Json {
  enum class Kind : uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };

  Kind kind = Kind::kNull;
  /// Its name, if it is a member of an object.
  std::string_view key;
  /// The value as the document spells it.
  std::string_view raw;
  std::string_view unescaped;
  const Json* first_child = nullptr;
  size_t child_count = 0;

  bool Boolean() const;
  int Int() const;
  int64_t Long() const;
  std::string_view Text() const;
  std::string String() const { return std::string(Text()); }
  std::span<const Json> Items() const;
  std::span<const Json> Members() const;

  /// The member with this name, or a null value if there is none. A null value has no items and no members.
  const Json& operator[](std::string_view name) const;

  /// The member with this name, which must be there and not null.
  const Json& At(std::string_view name) const;

  explicit operator bool() const { return kind != Kind::kNull; }
  std::optional<int> OptionalInt() const { return *this ? std::optional(Int()) : std::nullopt; }
  std::optional<int64_t> OptionalLong() const { return *this ? std::optional(Long()) : std::nullopt; }
  std::string StringOrEmpty() const { return *this ? String() : std::string(); }

  /// The members that are not `known`, as JSON text, each with a leading comma.
  std::string OtherMembers(std::span<const std::string_view> known) const;
};

/// Asks that objects named `object`, `depth` levels below the root, be skipped over but for the member `kept`.
struct JsonPruning {
  int depth = -1;
  std::string_view object;
  std::string_view kept;
};

class JsonDocument {
 public:
  /// Parses an object or an array. Fails with kIcebergInvalidMetadata.
  explicit JsonDocument(std::string text, JsonPruning pruning = {});
  ~JsonDocument();

  const Json& root() const { return root_; }

 private:
  class Builder;

  std::unique_ptr<Builder> builder_;
  Json root_;
};

/// `text` as a JSON string. Text that is not UTF-8 could never be read back, so it is a kInvalidArguments.
std::string JsonString(std::string_view text);

}  // namespace varve::avro
