#pragma once

#include <duckdb.hpp>
#include <duckdb/planner/filter/expression_filter.hpp>
#include <duckdb/planner/table_filter_state.hpp>
#include <optional>
#include <vector>

#include "engine/scan/decoded_column.h"

namespace varve::engine {

/// One thread's way to apply a scan's condition on one column.
class ColumnFilter {
 public:
  /// `filter` must outlive this.
  ColumnFilter(duckdb::ClientContext& client, size_t column, const duckdb::ExpressionFilter& filter);

  size_t column() const { return column_; }
  bool can_throw() const { return whole_->can_throw; }

  /// `values` has one for each of `rows`.
  void Apply(duckdb::Vector values, Selection& rows);

  /// Together these two do the same, for rows of one block of a cached column that has the condition's type. The first
  /// is very cheap, and never fails.
  void ApplyInterval(const DecodedColumn& column, Selection& rows) const;
  void ApplyRest(const DecodedColumn& column, Selection& rows);

 private:
  void ApplyToCodes(const DecodedColumn& column, Selection& rows);

  size_t column_;
  duckdb::unique_ptr<duckdb::TableFilterState> whole_;

  /// What the condition's comparisons with constants say of a packable column.
  std::optional<Interval> interval_;
  /// All else that it says, if anything.
  duckdb::unique_ptr<duckdb::ExpressionFilter> rest_;
  duckdb::unique_ptr<duckdb::TableFilterState> rest_state_;

  /// The dictionary that was last met, and whether each of its values passes.
  duckdb::buffer_ptr<duckdb::DictionaryEntry> dictionary_;
  std::vector<uint8_t> passes_;
};

}  // namespace varve::engine
