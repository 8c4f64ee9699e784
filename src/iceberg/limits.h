#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/value.h"
#include "iceberg/schema.h"

/// Checks on numbers and shapes that a file or a client is free to get wrong.
namespace varve::iceberg {

/// `number`, or a kIcebergInvalidMetadata if it is so far from 0 that counting with it could overflow.
int64_t CheckedSequenceNumber(int64_t number);

/// The id after `last`, for a field, a schema, a spec, an order or a view's version. Fails with kNotSupported if the
/// ids have run out.
int NextId(int last);

/// Fails unless `schema` can be stored and read back: none of its ids is reserved, and no type is nested too deep.
void CheckStorable(const Schema& schema);

/// Fails with kIcebergInvalidMetadata unless each value that a manifest gives the file at `path` is of its field's
/// type.
void CheckPartition(std::span<const Field> fields, std::span<const Value> partition, std::string_view path);

}  // namespace varve::iceberg
