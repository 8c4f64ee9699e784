#include "avro/json.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <memory_resource>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace varve::avro {
namespace {

constexpr int kMaxDepth = 400;
/// Each takes two bytes of text or more, and a node of 72.
constexpr size_t kMaxValues = 10'000'000;

[[noreturn]] void FailAsNot(const Json& json, std::string_view expected) {
  Fail(ErrorKind::kIcebergInvalidMetadata, "{} is not {}", json.key.empty() ? "a value" : Quote(json.key, '\''),
       expected);
}

template <typename Integer>
Integer ParseInteger(const Json& json) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(json.raw.begin(), json.raw.end(), value);
  if (error != std::errc() || end != json.raw.end()) {
    FailAsNot(json, fmt::format("a {}-bit integer", sizeof value * 8));
  }
  return value;
}

std::span<const Json> ChildrenOf(const Json& json, Json::Kind kind, std::string_view expected) {
  if (json && json.kind != kind) {
    FailAsNot(json, expected);
  }
  return {json.first_child, json.child_count};
}

}  // namespace

bool Json::Boolean() const {
  if (kind != Kind::kBoolean) {
    FailAsNot(*this, "true or false");
  }
  return raw == "true";
}

int Json::Int() const { return ParseInteger<int>(*this); }
int64_t Json::Long() const { return ParseInteger<int64_t>(*this); }

std::string_view Json::Text() const {
  if (kind != Kind::kString) {
    FailAsNot(*this, "a string");
  }
  return unescaped;
}

std::span<const Json> Json::Items() const { return ChildrenOf(*this, Kind::kArray, "an array"); }
std::span<const Json> Json::Members() const { return ChildrenOf(*this, Kind::kObject, "an object"); }

const Json& Json::operator[](std::string_view name) const {
  static constexpr Json kAbsent;
  for (const Json& member : Members()) {
    if (member.key == name) {
      return member;
    }
  }
  return kAbsent;
}

const Json& Json::At(std::string_view name) const {
  const Json& member = (*this)[name];
  if (!member) {
    Fail(ErrorKind::kIcebergInvalidMetadata, "'{}' is missing", name);
  }
  return member;
}

std::string Json::OtherMembers(std::span<const std::string_view> known) const {
  std::string text;
  for (const Json& member : Members()) {
    if (!std::ranges::contains(known, member.key)) {
      text += fmt::format(",{}:{}", JsonString(member.key), member.raw);
    }
  }
  return text;
}

/// Owns the text, the unescaped strings and the nodes.
class JsonDocument::Builder {
 public:
  Builder(std::string text, JsonPruning pruning) : text_(std::move(text)), pruning_(pruning) {}

  Json BuildRoot() {
    text_.reserve(text_.size() + simdjson::SIMDJSON_PADDING);
    document_ = parser_.iterate(text_.data(), text_.size(), text_.capacity());
    const Json root = Build(document_.get_value(), {}, 0);
    if (!document_.at_end()) {
      throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
    }
    return root;
  }

 private:
  Json Build(simdjson::ondemand::value value, std::string_view key, int depth) {
    if (depth > kMaxDepth) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "the JSON is nested more than {} deep", kMaxDepth);
    }
    if (++value_count_ > kMaxValues) {
      Fail(ErrorKind::kIcebergInvalidMetadata, "the JSON has more than the limit of {} values", kMaxValues);
    }
    Json json{.key = key, .raw = Trim(value.raw_json_token())};
    const size_t first_pending = pending_.size();
    switch (value.type()) {
      case simdjson::ondemand::json_type::object:
        json.kind = Json::Kind::kObject;
        AddMembers(value.get_object(), depth == pruning_.depth && key == pruning_.object, depth);
        return Finish(json, first_pending);
      case simdjson::ondemand::json_type::array:
        json.kind = Json::Kind::kArray;
        for (auto item : value.get_array()) {
          pending_.push_back(Build(item.value(), {}, depth + 1));
        }
        return Finish(json, first_pending);
      case simdjson::ondemand::json_type::string:
        json.kind = Json::Kind::kString;
        json.unescaped = value.get_string();
        return json;
      case simdjson::ondemand::json_type::number:
        json.kind = Json::Kind::kNumber;
        value.get_double().value();
        return json;
      default:
        if (!value.is_null().value()) {
          json.kind = Json::Kind::kBoolean;
          value.get_bool().value();
        }
        return json;
    }
  }

  void AddMembers(simdjson::ondemand::object object, bool pruned, int depth) {
    for (simdjson::ondemand::field member : object) {
      if (!pruned || member.escaped_key() == pruning_.kept) {
        const std::string_view key = member.unescaped_key();
        pending_.push_back(Build(member.value(), key, depth + 1));
      }
    }
  }

  /// Gives a container that has just been read its children and its whole text.
  Json Finish(Json json, size_t first_pending) {
    json.child_count = pending_.size() - first_pending;
    Json* children = std::pmr::polymorphic_allocator<Json>(&nodes_).allocate(json.child_count);
    std::uninitialized_copy_n(pending_.begin() + first_pending, json.child_count, children);
    pending_.resize(first_pending);
    json.first_child = children;
    const char* end = document_.at_end() ? text_.data() + text_.size() : document_.current_location().value();
    json.raw = Trim({json.raw.data(), end});
    return json;
  }

  std::string text_;
  JsonPruning pruning_;
  simdjson::ondemand::parser parser_;
  simdjson::ondemand::document document_;
  std::pmr::monotonic_buffer_resource nodes_;
  /// The children so far of every container that is still open.
  std::vector<Json> pending_;
  size_t value_count_ = 0;
};

JsonDocument::JsonDocument(std::string text, JsonPruning pruning)
    : builder_(std::make_unique<Builder>(std::move(text), pruning)) {
  try {
    root_ = builder_->BuildRoot();
  } catch (const simdjson::simdjson_error& error) {
    Fail(ErrorKind::kIcebergInvalidMetadata, "the JSON is malformed ({})", error.what());
  }
}

JsonDocument::~JsonDocument() = default;

std::string JsonString(std::string_view text) {
  if (!simdjson::validate_utf8(text)) {
    Fail(ErrorKind::kInvalidArguments, "Text in metadata must be valid UTF-8: {:?}", text);
  }
  std::string quoted;
  quoted.reserve(text.size() + 2);
  quoted += '"';
  const auto needs_escape = [](char c) { return static_cast<uint8_t>(c) < ' ' || c == '"' || c == '\\'; };
  const size_t plain = std::ranges::find_if(text, needs_escape) - text.begin();
  quoted += text.substr(0, plain);
  for (const char c : text.substr(plain)) {
    if (static_cast<uint8_t>(c) < ' ') {
      quoted += fmt::format("\\u{:04x}", static_cast<uint8_t>(c));
      continue;
    }
    if (c == '"' || c == '\\') {
      quoted += '\\';
    }
    quoted += c;
  }
  quoted += '"';
  return quoted;
}

}  // namespace varve::avro
