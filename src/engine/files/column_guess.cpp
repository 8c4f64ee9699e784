#include "engine/files/column_guess.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;

constexpr std::array kSeparators = {'.', ','};
constexpr std::array kOrders = {DateOrder::kDayFirst, DateOrder::kMonthFirst};
// A double never needs more digits than this, so a number with more was not one.
constexpr int kDoubleDigits = 17;

template <typename T>
std::optional<Value> AsValue(const std::optional<T>& value) {
  return value ? std::optional<Value>(*value) : std::nullopt;
}

int SignificantDigits(const PlainNumber& number) {
  const size_t first = number.text.find_first_of("123456789");
  if (first == std::string::npos) {
    return 0;
  }
  const size_t last = number.fraction_digits > 0 ? number.text.find_last_not_of("0.") : number.text.size() - 1;
  const std::string_view digits = std::string_view(number.text).substr(first, last - first + 1);
  return static_cast<int>(digits.size()) - (digits.contains('.') ? 1 : 0);
}

/// Programs write up to two more digits of a fraction than a double is sure to keep.
bool FitsDouble(const PlainNumber& number) {
  if (!number.exact || std::cmp_less_equal(number.whole_digits, kExactDoubleDigits)) {
    return !number.exact || SignificantDigits(number) <= kDoubleDigits;
  }
  const size_t point = std::min(number.text.find('.'), number.text.size());
  return number.text.find_first_of("123456789", point) == std::string::npos &&
         IsExactAsDouble(number.text.substr(0, point));
}

std::optional<Value> NumberAs(const Type& type, const PlainNumber& number, bool may_round) {
  switch (type.kind) {
    case TypeKind::kBigint:
      return AsValue(ParseInteger(number.text));
    case TypeKind::kDouble:
      return may_round || FitsDouble(number) ? AsValue(ParseDouble(number.text)) : std::nullopt;
    default:
      return number.exact && number.fraction_digits <= type.scale
                 ? AsValue(ParseDecimal(number.text, type.precision, type.scale))
                 : std::nullopt;
  }
}

std::optional<Value> MomentAs(const Type& type, const WrittenMoment& moment) {
  if (type.kind == TypeKind::kDate) {
    return moment.has_time ? std::nullopt : std::optional<Value>(moment.micros / kMicrosPerDay);
  }
  return moment.zoned == type.utc ? std::optional<Value>(moment.micros) : std::nullopt;
}

template <typename T>
std::optional<T> OnlyOf(const std::set<T>& shown) {
  return shown.size() == 1 ? std::optional(*shown.begin()) : std::nullopt;
}

}  // namespace

std::optional<Value> ColumnReading::Read(std::string_view cell) const {
  cell = Trim(cell);
  if (MarksNoValue(cell)) {
    return Value();
  }
  switch (type.kind) {
    case TypeKind::kBoolean:
      return AsValue(ReadBoolean(cell));
    case TypeKind::kTime:
      return AsValue(ReadTimeOfDay(cell));
    case TypeKind::kBigint:
    case TypeKind::kDouble:
    case TypeKind::kDecimal:
      return ReadNumber(cell, decimal_separator).and_then([&](const auto& number) {
        return NumberAs(type, number, may_round);
      });
    default:
      return ReadMoment(cell, date_order, is_order_stated).and_then([&](const auto& moment) {
        return MomentAs(type, moment);
      });
  }
}

void ColumnGuess::Numbers::Add(const PlainNumber& number) {
  exact = exact && number.exact;
  fit_bigint = fit_bigint && ParseInteger(number.text);
  whole_digits = std::max(whole_digits, number.whole_digits);
  fraction_digits = std::max(fraction_digits, number.fraction_digits);
  fit_double = fit_double && FitsDouble(number);
}

std::optional<Type> ColumnGuess::Numbers::type() const {
  if (fit_bigint) {
    return Type{TypeKind::kBigint};
  }
  if (!exact || (fit_double && fraction_digits > 0)) {
    return Type{TypeKind::kDouble};
  }
  return whole_digits + fraction_digits <= kMaxDecimalPrecision
             ? std::optional(Type::Decimal(kMaxDecimalPrecision, fraction_digits))
             : std::nullopt;
}

void ColumnGuess::Observe(std::string_view cell) {
  cell = Trim(cell);
  any_text_ = any_text_ || !cell.empty();
  if (text_ || MarksNoValue(cell)) {
    return;
  }
  seen_value_ = true;
  booleans_ = booleans_ && ReadBoolean(cell).has_value();
  times_ = times_ && ReadTimeOfDay(cell);
  lookalikes_ = lookalikes_ && (LooksLikeCode(cell) || cell == "Inf" || cell == "Nan");
  ObserveNumber(cell);
  ObserveMoment(cell);
}

void ColumnGuess::ObserveNumber(std::string_view cell) {
  for (size_t i = 0; i < numbers_.size(); ++i) {
    const std::optional<PlainNumber> number = numbers_[i].fit ? ReadNumber(cell, kSeparators[i]) : std::nullopt;
    numbers_[i].fit = number.has_value();
    if (number) {
      numbers_[i].Add(*number);
    }
  }
  if (numbers_[0].fit && numbers_[1].fit && two_way_cell_.empty() && cell.find_first_of(".,") != std::string::npos) {
    two_way_cell_ = cell;
  }
}

void ColumnGuess::ObserveMoment(std::string_view cell) {
  std::array<std::optional<WrittenMoment>, 2> read;
  for (size_t i = 0; i < moments_.size(); ++i) {
    read[i] = moments_[i] ? ReadMoment(cell, kOrders[i], is_order_stated_) : std::nullopt;
    moments_[i] = read[i].has_value();
  }
  if (const std::optional<WrittenMoment>& moment = read[0] ? read[0] : read[1]) {
    any_time_ = any_time_ || moment->has_time;
    (moment->zoned ? any_zoned_ : any_unzoned_) = true;
    if (moment->short_year && short_year_cell_.empty()) {
      short_year_cell_ = cell;
    }
  }
  if (read[0] && read[1] && read[0]->micros != read[1]->micros && two_way_cell_.empty()) {
    two_way_cell_ = cell;
  }
}

ColumnReading ColumnGuess::AsNumber(std::optional<char> separator, const std::string& file) const {
  const bool both = numbers_[0].fit && numbers_[1].fit;
  if (both && !two_way_cell_.empty() && !separator) {
    Fail(ErrorKind::kInvalidFunctionArgument,
         "Cannot tell whether '{}' in column {} of '{}' has decimals or thousands. "
         "Set decimal_separator => '.' or decimal_separator => ','",
         two_way_cell_, name_, file);
  }
  const size_t chosen = (both ? separator == ',' : numbers_[1].fit) ? 1 : 0;
  return {.type = numbers_[chosen].type().value_or(Type::Varchar()),
          .decimal_separator = kSeparators[chosen],
          .may_round = !numbers_[chosen].exact};
}

ColumnReading ColumnGuess::AsMoment(std::optional<DateOrder> order, const std::string& file) const {
  constexpr std::string_view kFix = "Set date_order => 'dmy' or date_order => 'mdy'";
  constexpr int kMicroseconds = 6;
  const bool both = moments_[0] && moments_[1];
  if (is_order_stated_ && !moments_[order == kOrders[0] ? 0 : 1]) {
    Fail(ErrorKind::kInvalidFunctionArgument, "Column {} of '{}' has dates in the other order than date_order says",
         name_, file);
  }
  if (both && !two_way_cell_.empty() && !order) {
    Fail(ErrorKind::kInvalidFunctionArgument, "Cannot tell the day from the month in '{}' in column {} of '{}'. {}",
         two_way_cell_, name_, file, kFix);
  }
  if (!short_year_cell_.empty() && !is_order_stated_) {
    Fail(ErrorKind::kInvalidFunctionArgument,
         "The year of '{}' in column {} of '{}' has two digits. {} to read it as 1969 to 2068", short_year_cell_, name_,
         file, kFix);
  }
  const Type timestamp = any_zoned_ ? Type::TimestampInUtc(kMicroseconds) : Type::Timestamp(kMicroseconds);
  return {.type = any_time_ ? timestamp : Type{TypeKind::kDate},
          .date_order = both || is_order_stated_ ? order.value_or(kOrders[0]) : kOrders[moments_[0] ? 0 : 1],
          .is_order_stated = is_order_stated_};
}

std::vector<ColumnReading> ColumnGuess::Settle(std::span<const ColumnGuess> columns, const Conventions& given,
                                               const std::string& file, char delimiter) {
  std::set<char> separators;
  std::set<DateOrder> orders;
  for (const ColumnGuess& column : columns) {
    if (column.numbers_[0].fit != column.numbers_[1].fit && !column.lookalikes_) {
      separators.insert(kSeparators[column.numbers_[0].fit ? 0 : 1]);
    }
    if (column.moments_[0] != column.moments_[1]) {
      orders.insert(kOrders[column.moments_[0] ? 0 : 1]);
    }
  }
  std::vector<ColumnReading> readings;
  for (const ColumnGuess& column : columns) {
    std::optional<char> separator = given.decimal_separator ? given.decimal_separator : OnlyOf(separators);
    // Where the comma is decimal, it does not part cells.
    if (!separator && delimiter == ',' && !column.two_way_cell_.contains(',')) {
      separator = '.';
    }
    ColumnReading reading;
    if (!column.seen_value_ || (column.lookalikes_ && !given.decimal_separator)) {
      reading = {};
    } else if (column.booleans_ || column.times_) {
      reading.type = column.booleans_ ? Type{TypeKind::kBoolean} : Type{TypeKind::kTime, 6};
    } else if (column.numbers_[0].fit || column.numbers_[1].fit) {
      reading = column.AsNumber(separator, file);
    } else if ((column.moments_[0] || column.moments_[1]) && column.any_zoned_ != column.any_unzoned_) {
      reading = column.AsMoment(given.date_order ? given.date_order : OnlyOf(orders), file);
    }
    readings.push_back(std::move(reading));
  }
  return readings;
}

}  // namespace varve::engine
