#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analyzer/type.h"
#include "base/value.h"

namespace varve::analyzer {

/// Rows that Varve itself supplies, such as a metadata table's. Safe to read from several threads.
class RowSource {
 public:
  virtual ~RowSource() = default;

  virtual const std::vector<NamedType>& columns() const = 0;
  virtual size_t size() const = 0;
  /// Called only for the columns that a query reads.
  virtual Value Get(size_t row, size_t column) const = 0;

  /// For a source whose rows are costly: one that lacks some of the rows whose value in `column` fails the test, or
  /// null. The test is valid only during the call.
  virtual std::shared_ptr<const RowSource> Narrow(size_t /*column*/,
                                                  const std::function<bool(const Value&)>& /*may_pass*/) const {
    return nullptr;
  }
};

enum class FileFormat : uint8_t { kParquet, kCsv, kJson };

/// The files of a read_parquet, read_csv or read_json call, or the target of a COPY.
struct FileRequest {
  FileFormat format;
  /// Each may be a glob.
  std::vector<std::string> paths;
  std::map<std::string, Value> options;
};

/// Files that the engine has inspected. It derives from this to keep what it learned about them.
struct FileSource {
  virtual ~FileSource() = default;

  std::vector<NamedType> columns;
};

}  // namespace varve::analyzer
