#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/type.h"
#include "base/value.h"
#include "engine/files/cell_text.h"

namespace varve::engine {

/// How the cells of one CSV column are read.
struct ColumnReading {
  analyzer::Type type = analyzer::Type::Varchar();
  char decimal_separator = '.';
  DateOrder date_order = DateOrder::kDayFirst;
  bool is_order_stated = false;
  /// Whether the numbers are plainly floating ones, whose last digits mean nothing.
  bool may_round = false;

  /// The cell's value in a column that is not text; nothing if it is not exactly a value of that type.
  std::optional<Value> Read(std::string_view cell) const;
};

/// What the user has said of a file's spelling.
struct Conventions {
  std::optional<char> decimal_separator;
  std::optional<DateOrder> date_order;
};

/// Narrows down, cell by cell, the ways in which a column can be read.
class ColumnGuess {
 public:
  ColumnGuess(std::string name, const Conventions& given)
      : name_(std::move(name)), is_order_stated_(given.date_order.has_value()) {}

  void Observe(std::string_view cell);
  void KeepAsText() { text_ = true; }
  bool any_text() const { return any_text_; }

  /// A column that reads both ways, such as 1,234 or 01/02/2024, is read as the file's other columns show. Fails if
  /// they do not, naming `file` and the option to set. `delimiter` is a hint to the decimal separator.
  static std::vector<ColumnReading> Settle(std::span<const ColumnGuess> columns, const Conventions& given,
                                           const std::string& file, char delimiter);

 private:
  struct Numbers {
    bool fit = true;
    bool exact = true;
    bool fit_bigint = true;
    int whole_digits = 0;
    int fraction_digits = 0;
    bool fit_double = true;

    void Add(const PlainNumber& number);
    std::optional<analyzer::Type> type() const;
  };

  void ObserveNumber(std::string_view cell);
  void ObserveMoment(std::string_view cell);
  ColumnReading AsNumber(std::optional<char> separator, const std::string& file) const;
  ColumnReading AsMoment(std::optional<DateOrder> order, const std::string& file) const;

  std::string name_;
  bool is_order_stated_;
  bool text_ = false;
  bool any_text_ = false;
  bool seen_value_ = false;
  bool booleans_ = true;
  bool times_ = true;
  /// Whether all cells only resemble numbers, as the name Nan or an IP address does.
  bool lookalikes_ = true;
  /// With a decimal point, and with a decimal comma.
  std::array<Numbers, 2> numbers_;
  /// By DateOrder.
  std::array<bool, 2> moments_ = {true, true};
  bool any_time_ = false;
  bool any_zoned_ = false;
  bool any_unzoned_ = false;
  /// The first cell whose value depends on the convention, and the first with a two-digit year.
  std::string two_way_cell_;
  std::string short_year_cell_;
};

}  // namespace varve::engine
