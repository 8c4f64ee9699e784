#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"

struct sqlite3;
struct sqlite3_stmt;

namespace varve::catalog {

/// A connection to a SQLite file in write-ahead mode, whose commits are durable. Threads may share it, and it waits its
/// turn beside other processes. Failures are kIcebergCatalogError and name the file.
///
/// Each call takes one statement, which is prepared once and kept, so put whatever varies in `?` parameters. Parameters
/// and results are NULL, int64_t, double or std::string.
class Sqlite {
 public:
  using Row = std::vector<Value>;

  /// Opens the file, creating it if need be.
  explicit Sqlite(std::string path);
  ~Sqlite();

  std::vector<Row> Query(std::string_view sql, std::initializer_list<Value> parameters = {});

  /// Returns how many rows an INSERT, UPDATE or DELETE changed.
  int64_t Execute(std::string_view sql, std::initializer_list<Value> parameters = {});

  /// Runs `body` as one write transaction, which is rolled back if it throws. Other threads and writers wait meanwhile.
  /// Within another transaction, it is a part of that one. A failure of the commit itself is a kCommitStateUnknown.
  void Transact(const std::function<void()>& body);

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  sqlite3_stmt* Prepare(std::string_view sql);
  void UseWriteAheadLog();
  [[noreturn]] void FailWithLastError() const;

  std::string path_;
  std::recursive_mutex mutex_;
  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Closer>, std::less<>> statements_;
};

}  // namespace varve::catalog
