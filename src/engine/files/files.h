#pragma once

#include <cstdint>
#include <memory>

#include "analyzer/plan.h"
#include "engine/engine.h"

namespace varve::engine {

/// Finds the files of a read_parquet, read_csv or read_json call, checks its options and works out its columns.
std::shared_ptr<const analyzer::FileSource> InspectFiles(Connection& connection, const analyzer::FileRequest& request);

/// The format of a COPY: that of its `format` option, else that of the file name's ending.
analyzer::FileFormat FormatOfTarget(const std::string& path, const std::map<std::string, Value>& options);

/// Writes the query's rows to the request's one path, which is replaced only once all are written. Returns their count.
int64_t CopyTo(Connection& connection, const analyzer::Query& query, const analyzer::FileRequest& target);

}  // namespace varve::engine
