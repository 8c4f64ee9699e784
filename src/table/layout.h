#pragma once

#include <span>
#include <string>
#include <vector>

#include "iceberg/table_metadata.h"

/// Partition specs and sort orders as users spell them, a string for each field. Mistakes are kInvalidTableProperty.
namespace varve::table {

/// Each is a column or a transform of one: `region`, `"A b".c`, `day(ts)`, `bucket(id, 16)`, `truncate(name, 2)`.
/// Fields keep the ids that they had in earlier specs of `table`, which is null for a table yet to be created.
iceberg::PartitionSpec ParsePartitioning(const iceberg::TableMetadata* table, const iceberg::Schema& schema,
                                         std::span<const std::string> fields);

/// The same, each followed by `[ASC | DESC] [NULLS FIRST | NULLS LAST]`. By default NULL is the least value.
iceberg::SortOrder ParseSortOrder(const iceberg::Schema& schema, std::span<const std::string> fields);

/// The reverse of those two.
std::vector<std::string> DescribePartitioning(const iceberg::Schema& schema, const iceberg::PartitionSpec& spec);
std::vector<std::string> DescribeSortOrder(const iceberg::Schema& schema, const iceberg::SortOrder& order);

}  // namespace varve::table
