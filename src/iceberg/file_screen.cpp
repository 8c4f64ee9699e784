#include "iceberg/file_screen.h"

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>

#include "base/error.h"
#include "base/overloaded.h"
#include "iceberg/values.h"

namespace varve::iceberg {
namespace {

/// By the first bytes, of which `filler` supplies any that are missing.
int64_t KeyOfBytes(std::string_view bytes, char filler = 0) {
  std::array<char, sizeof(int64_t)> first{};
  first.fill(filler);
  bytes.copy(first.data(), first.size());
  return std::byteswap(std::bit_cast<int64_t>(first)) ^ INT64_MIN;
}

/// Of a value that is neither NULL nor NaN.
int64_t KeyOf(const Value& value) {
  return std::visit(
      Overloaded{[](bool flag) { return int64_t{flag}; }, [](int64_t number) { return number; },
                 [](double number) {
                   const auto bits = std::bit_cast<int64_t>(number);
                   return bits < 0 ? INT64_MIN - bits : bits;  // -0.0 has the key of 0.0.
                 },
                 [](Int128 number) { return static_cast<int64_t>(std::clamp<Int128>(number, INT64_MIN, INT64_MAX)); },
                 [](const std::string& bytes) { return KeyOfBytes(bytes); },
                 [](const auto&) -> int64_t { Bug("the value has no key"); }},
      value);
}

KeyRange RangeOf(const Type& type, const MetricsView& metrics) {
  const Value lower = metrics.lower_bound ? FromBytes(type, *metrics.lower_bound) : Value();
  const Value upper = metrics.upper_bound ? FromBytes(type, *metrics.upper_bound) : Value();
  if (IsNan(lower) || IsNan(upper)) {
    return {};
  }
  // Bounds leave out NaN, which may count as the greatest number.
  const bool may_have_nan = type.is_floating() && metrics.nan_count != 0;
  return {lower.is_null() || may_have_nan ? INT64_MIN : KeyOf(lower),
          upper.is_null() || may_have_nan ? INT64_MAX : KeyOf(upper)};
}

/// None if keys cannot tell.
std::vector<KeyRange> KeysPassing(const Predicate& test) {
  // Writers disagree on the order of UUIDs.
  if (test.type.id == TypeId::kUuid || std::ranges::any_of(test.values, IsNan)) {
    return {};
  }
  switch (test.op) {
    case Operator::kEqual:
    case Operator::kIn: {
      std::vector<KeyRange> points;
      points.reserve(test.values.size());
      for (const Value& value : test.values) {
        points.push_back({KeyOf(value), KeyOf(value)});
      }
      return points;
    }
    case Operator::kLess:
    case Operator::kLessOrEqual:
      return {{.greatest = KeyOf(test.values[0])}};
    case Operator::kGreater:
    case Operator::kGreaterOrEqual:
      return {{.least = KeyOf(test.values[0])}};
    case Operator::kStartsWith:
      return {{KeyOf(test.values[0]), KeyOfBytes(test.values[0].bytes(), '\xFF')}};
    default:
      return {};
  }
}

}  // namespace

BoundKeys BoundKeys::Of(const Manifest& manifest, int field_id, const Type& type) {
  BoundKeys keys;
  keys.entries.reserve(manifest.entries().size());
  for (size_t i = 0; i < manifest.entries().size(); ++i) {
    const KeyRange& range = keys.entries.emplace_back(RangeOf(type, manifest.MetricsOf(i, field_id)));
    keys.whole = {std::min(keys.whole.least, range.least), std::max(keys.whole.greatest, range.greatest)};
  }
  return keys;
}

FileScreen::FileScreen(const Predicate& rows) : field_id_(rows.field_id), type_(rows.type), wanted_(KeysPassing(rows)) {
  children_.reserve(rows.children.size());
  for (const Predicate& child : rows.children) {
    children_.emplace_back(child);
  }
  const auto is_open = [](const FileScreen& child) { return child.op_ == Operator::kTrue; };
  const bool had_open = std::erase_if(children_, is_open) > 0;
  if (!wanted_.empty()) {
    op_ = Operator::kIn;
  } else if (!children_.empty() && (rows.op == Operator::kAnd || !had_open)) {
    op_ = rows.op;
  }
}

FileScreen::Entries FileScreen::Pass(const KeysOf& keys_of) const {
  if (op_ == Operator::kTrue) {
    return std::nullopt;
  }
  if (op_ == Operator::kIn) {
    const std::shared_ptr<const BoundKeys> keys = keys_of(field_id_, type_);
    return keys ? Entries(PassTest(*keys)) : std::nullopt;
  }
  Entries passed;
  for (const FileScreen& child : children_) {
    Entries part = child.Pass(keys_of);
    if (!part && op_ == Operator::kOr) {
      return std::nullopt;
    }
    if (part && passed) {
      std::vector<uint32_t> both;
      if (op_ == Operator::kAnd) {
        std::ranges::set_intersection(*passed, *part, std::back_inserter(both));
      } else {
        std::ranges::set_union(*passed, *part, std::back_inserter(both));
      }
      passed = std::move(both);
    } else if (part) {
      passed = std::move(part);
    }
    if (op_ == Operator::kAnd && passed && passed->empty()) {
      break;
    }
  }
  return passed;
}

std::vector<uint32_t> FileScreen::PassTest(const BoundKeys& keys) const {
  const auto overlaps = [this](const KeyRange& range) {
    const auto first = std::ranges::lower_bound(wanted_, range.least, {}, &KeyRange::greatest);
    return first != wanted_.end() && first->least <= range.greatest;
  };
  std::vector<uint32_t> passed;
  if (overlaps(keys.whole)) {
    for (uint32_t i = 0; i < keys.entries.size(); ++i) {
      if (overlaps(keys.entries[i])) {
        passed.push_back(i);
      }
    }
  }
  return passed;
}

}  // namespace varve::iceberg
