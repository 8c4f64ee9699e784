#pragma once

#include <duckdb.hpp>
#include <duckdb/planner/filter/expression_filter.hpp>
#include <duckdb/planner/table_filter_state.hpp>
#include <optional>
#include <vector>

#include "engine/scan/decoded_column.h"
#include "engine/scan/join_keys.h"

namespace varve::engine {

/// One thread's way to apply a scan's condition on one column.
class ColumnFilter {
 public:
  /// `filter` must outlive this. `bounds`, if set, hold all of the values, and are narrow enough to try each integer.
  ColumnFilter(duckdb::ClientContext& client, size_t column, const duckdb::ExpressionFilter& filter,
               std::optional<Interval> bounds);

  size_t column() const { return column_; }
  bool has_interval() const { return interval_.has_value(); }
  bool has_rest() const { return !interval_ || rest_state_ || !keys_.empty(); }
  bool can_throw() const { return whole_->can_throw; }

  /// `values` has one for each of `rows`.
  void Apply(duckdb::Vector values, Selection& rows);

  /// Together these two do the same, for rows of one block of a decoded column that has the condition's type. Each is
  /// only for a filter that has such a part. The first is very cheap, and never fails.
  void ApplyInterval(const DecodedColumn& column, Selection& rows) const;
  void ApplyRest(const DecodedColumn& column, Selection& rows);

 private:
  using Conditions = duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>;

  void Split(const duckdb::Expression& condition, std::optional<Interval> bounds, Conditions& rest);
  void ApplyToCodes(const DecodedColumn& column, Selection& rows);

  size_t column_;
  duckdb::unique_ptr<duckdb::TableFilterState> whole_;

  /// What the condition's comparisons with constants say of a packable column.
  std::optional<Interval> interval_;
  /// What joins say of it beyond that.
  std::vector<JoinKeys> keys_;
  /// All else that it says, if anything.
  duckdb::unique_ptr<duckdb::ExpressionFilter> rest_;
  duckdb::unique_ptr<duckdb::TableFilterState> rest_state_;

  /// The dictionary that was last met, and whether each of its values passes.
  duckdb::buffer_ptr<duckdb::DictionaryEntry> dictionary_;
  std::vector<uint8_t> passes_;
};

}  // namespace varve::engine
