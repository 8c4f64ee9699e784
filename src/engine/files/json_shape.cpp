#include "engine/files/json_shape.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "base/datetime.h"
#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "engine/files/cell_text.h"
#include "engine/functions/json/reader.h"
#include "sql/name_case.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;

/// An object with more different keys is taken for a map.
constexpr size_t kMostColumns = 10'000;
constexpr size_t kMostFields = 200;
/// What lies deeper stays JSON text.
constexpr int kMostLevels = 32;
constexpr int kMicroseconds = 6;

/// In `pattern`, 9 stands for a digit and f for a hexadecimal one.
bool HasPattern(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(text, pattern, [](unsigned char c, unsigned char wanted) {
    return wanted == '9' ? std::isdigit(c) != 0 : wanted == 'f' ? std::isxdigit(c) != 0 : c == wanted;
  });
}

/// Its fraction has up to six digits.
bool IsClockTime(std::string_view text) {
  constexpr std::string_view kPattern = "99:99:99.999999";
  return HasPattern(text, kPattern.substr(0, text.size())) && !text.ends_with('.') && ReadTimeOfDay(text).has_value();
}

}  // namespace

class JsonShape::Scanner {
 public:
  Scanner(std::string_view text, size_t file, const std::string& path) : rest_(text), file_(file), path_(path) {}

  void Value(JsonShape& shape, int level) {
    const std::string_view token = Next();
    if ((token == "[" || token == "{") && level >= kMostLevels) {
      shape.kinds_ |= kText;
      SkipContainer();
    } else if (token == "[") {
      shape.kinds_ |= kArray;
      for (JsonShape& item = shape.element(); !TakeClose();) {
        Value(item, level + 1);
      }
    } else if (token == "{") {
      shape.kinds_ |= kObject;
      Members(shape, level);
    } else if (token.starts_with('"')) {
      shape.AddString(token.substr(1, token.size() - 2));
    } else if (token == "true" || token == "false") {
      shape.kinds_ |= kBoolean;
    } else if (token != "null") {
      shape.AddNumber(token);
    }
  }

 private:
  static bool IsFiller(char c) { return c == ' ' || c == ',' || c == ':' || c == '\n' || c == '\r' || c == '\t'; }

  void SkipFiller() { rest_.remove_prefix(std::ranges::find_if_not(rest_, IsFiller) - rest_.begin()); }

  bool TakeClose() {
    SkipFiller();
    return rest_.empty() || ((rest_[0] == ']' || rest_[0] == '}') && !Next().empty());
  }

  /// A bracket, a string with its quotes, or a word or a number.
  std::string_view Next() {
    SkipFiller();
    size_t size = 1;
    if (rest_.starts_with('"')) {
      while (size < rest_.size() && rest_[size] != '"') {
        size += rest_[size] == '\\' ? 2 : 1;
      }
      ++size;
    } else if (!rest_.empty() && !std::string_view("[]{}").contains(rest_[0])) {
      size = std::ranges::find_if(rest_, [](char c) { return IsFiller(c) || c == ']' || c == '}'; }) - rest_.begin();
    }
    const std::string_view token = rest_.substr(0, size);
    rest_.remove_prefix(token.size());
    return token;
  }

  void SkipContainer() {
    for (size_t open = 1; open > 0 && !rest_.empty();) {
      const std::string_view token = Next();
      open += token == "[" || token == "{" ? 1 : 0;
      open -= token == "]" || token == "}" ? 1 : 0;
    }
  }

  void Members(JsonShape& shape, int level) {
    ++shape.objects_;
    for (size_t expected = 0; !TakeClose();) {
      json::Reader key(Next());
      key.Next();
      Field* field = shape.is_map_ ? nullptr : FindField(shape, key.Text(), expected, level);
      if (field == nullptr && !shape.is_map_) {
        shape.BecomeMap();
      }
      expected = field == nullptr ? 0 : field - shape.fields_.data() + 1;
      Value(field == nullptr ? shape.element() : field->shape, level + 1);
    }
  }

  /// Null if the key shows that the object is a map. Keys mostly come in the same order, so `expected` is tried first.
  Field* FindField(JsonShape& shape, std::string_view key, size_t expected, int level) const {
    const bool is_expected =
        expected < shape.fields_.size() && shape.fields_[expected].spellings.rbegin()->second == key;
    Field& field = is_expected ? shape.fields_[expected] : shape.FieldFor(key);
    const std::string& spelling = field.spellings.try_emplace(file_, key).first->second;
    if (spelling != key && level == 0) {
      Fail(ErrorKind::kDuplicateColumnName, "'{}' has both the keys '{}' and '{}', which would name one column", path_,
           spelling, key);
    }
    if (spelling == key && std::exchange(field.object, shape.objects_) == shape.objects_) {
      Fail(ErrorKind::kDuplicateColumnName, "An object in '{}' has the key '{}' twice", path_, key);
    }
    const bool is_name = spelling == key && !key.empty() && !key.contains('\0');
    return is_name && shape.fields_.size() <= (level == 0 ? kMostColumns : kMostFields) ? &field : nullptr;
  }

  std::string_view rest_;
  const size_t file_;
  const std::string& path_;
};

void JsonShape::Observe(std::string_view record, size_t file, const std::string& path) {
  Scanner(record, file, path).Value(*this, 0);
}

void JsonShape::AddNumber(std::string_view text) {
  kinds_ |= kNumber;
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const size_t whole = std::ranges::find_if(digits, [](char c) { return c < '0' || c > '9'; }) - digits.begin();
  whole_digits_ = std::max(whole_digits_, static_cast<int>(whole));
  if (whole == digits.size()) {
    fits_bigint_ = fits_bigint_ && (whole <= kExactDoubleDigits || ParseInteger(text));
    fits_double_ = fits_double_ && IsExactAsDouble(text);
    return;
  }
  fits_bigint_ = false;
  if (whole > 0 && digits.size() <= kExactDoubleDigits + 1 &&
      std::ranges::none_of(digits, [](char c) { return c == 'e' || c == 'E'; })) {
    digits_before_point_ = std::max(digits_before_point_, static_cast<int>(whole));
    fraction_digits_ = std::max(fraction_digits_, static_cast<int>(digits.size() - whole - 1));
    return;
  }
  is_floating_ = true;
  fits_double_ = fits_double_ && (whole == 0 || std::isfinite(ParseDouble(text).value_or(NAN)));
}

void JsonShape::AddString(std::string_view text) {
  constexpr std::string_view kDatePattern = "9999-99-99";
  if ((kinds_ & kText) != 0) {
    return;
  }
  const std::string_view day = text.substr(0, kDatePattern.size());
  const std::string_view rest = text.substr(day.size());
  if (HasPattern(day, kDatePattern) && ParseDate(day)) {
    kinds_ |= rest.empty()                                                          ? kDate
              : rest[0] == ' ' && rest.contains('.') && IsClockTime(rest.substr(1)) ? kTimestamp
                                                                                    : kText;
  } else if (IsClockTime(text)) {
    kinds_ |= kTime;
  } else if (HasPattern(text, "ffffffff-ffff-ffff-ffff-ffffffffffff")) {
    kinds_ |= kUuid;
  } else {
    kinds_ |= text == "NaN" || text == "Infinity" || text == "-Infinity" ? kNumberName : kText;
  }
}

JsonShape& JsonShape::element() {
  element_.resize(1);
  return element_[0];
}

JsonShape::Field& JsonShape::FieldFor(std::string_view key) {
  const std::string name = Lower(Trim(key));
  auto found = places_.find(name);
  if (found == places_.end() && std::ranges::any_of(name, [](unsigned char c) { return c > SCHAR_MAX; })) {
    found = std::ranges::find_if(places_, [&](const auto& entry) { return sql::IsSameName(entry.first, name); });
  }
  const size_t place = places_.try_emplace(name, found == places_.end() ? fields_.size() : found->second).first->second;
  return place == fields_.size() ? fields_.emplace_back() : fields_[place];
}

void JsonShape::Merge(const JsonShape& other) {
  kinds_ |= other.kinds_;
  fits_bigint_ &= other.fits_bigint_;
  fits_double_ &= other.fits_double_;
  is_floating_ |= other.is_floating_;
  whole_digits_ = std::max(whole_digits_, other.whole_digits_);
  digits_before_point_ = std::max(digits_before_point_, other.digits_before_point_);
  fraction_digits_ = std::max(fraction_digits_, other.fraction_digits_);
  if (!other.element_.empty()) {
    element().Merge(other.element_[0]);
  }
  bool is_map = is_map_ || other.is_map_;
  for (const Field& theirs : other.fields_) {
    Field& ours = FieldFor(theirs.spellings.begin()->second);
    for (const auto& [file, spelling] : theirs.spellings) {
      is_map |= ours.spellings.try_emplace(file, spelling).first->second != spelling;
    }
    ours.shape.Merge(theirs.shape);
  }
  if (is_map || fields_.size() > kMostFields) {
    BecomeMap();
  }
}

void JsonShape::BecomeMap() {
  is_map_ = true;
  places_.clear();
  for (const Field& field : std::exchange(fields_, {})) {
    element().Merge(field.shape);
  }
}

Type JsonShape::NumberType() const {
  const bool is_plain = !is_floating_ && kinds_ == kNumber;
  if (fits_bigint_ && is_plain) {
    return {TypeKind::kBigint};
  }
  if (fits_double_ && !(is_plain && fraction_digits_ == 0)) {
    return {TypeKind::kDouble};
  }
  // The reader takes a fraction through a double, so only a short one arrives as it was written.
  constexpr int kMostFractionDigits = 6;
  const bool keeps_fractions = fraction_digits_ <= kMostFractionDigits &&
                               digits_before_point_ + fraction_digits_ <= static_cast<int>(kExactDoubleDigits);
  return is_plain && keeps_fractions && whole_digits_ + fraction_digits_ <= kMaxDecimalPrecision
             ? Type::Decimal(kMaxDecimalPrecision, fraction_digits_)
             : Type::Varchar();
}

Type JsonShape::TypeIn(size_t file) const {
  const auto element_type = [&] { return element_.empty() ? Type::Varchar() : element_[0].TypeIn(file); };
  switch (kinds_) {
    case kBoolean:
      return {TypeKind::kBoolean};
    case kNumber:
    case kNumber | kNumberName:
      return NumberType();
    case kDate:
      return {TypeKind::kDate};
    case kTime:
      return {TypeKind::kTime, kMicroseconds};
    case kTimestamp:
      return Type::Timestamp(kMicroseconds);
    case kUuid:
      return {TypeKind::kUuid};
    case kArray:
      return Type::Array(element_type());
    case kObject:
      break;
    default:
      return Type::Varchar();
  }
  if (fields_.empty()) {
    return Type::Map(Type::Varchar(), element_type());
  }
  std::vector<Type> types;
  std::vector<std::string> names;
  for (const Field& field : fields_) {
    types.push_back(field.shape.TypeIn(file));
    names.push_back(field.spellings.contains(file) ? field.spellings.at(file) : field.spellings.begin()->second);
  }
  return Type::Row(std::move(types), std::move(names));
}

}  // namespace varve::engine
