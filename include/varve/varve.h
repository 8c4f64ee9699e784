#pragma once

// Varve as a library: open a Warehouse, start a Session on it, Execute statements. It needs C++17.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

// Arrow's C stream interface, under the guard that all who declare it share.
#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE
extern "C" struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, struct ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, struct ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};
#endif

#pragma GCC visibility push(default)
namespace varvedb {

/// Such as "0.1.0".
std::string_view Version();

/// The one exception that the library throws.
class Error : public std::runtime_error {
 public:
  /// Whose fault it is: the statement's, Varve's, the machine's limits', or that of files and services.
  enum class Fault : uint8_t { kUser, kInternal, kResources, kExternal };

  using std::runtime_error::runtime_error;

  /// As Trino names it, such as "TABLE_NOT_FOUND".
  std::string_view name;
  Fault fault = Fault::kInternal;
  /// Its place in the statement. Both count from 1, and are 0 if it has none.
  int line = 0;
  int column = 0;
};

struct Value;

struct Bytes {
  std::string data;
};
/// Such as "-0.50".
struct Decimal {
  std::string text;
};
struct Uuid {
  std::string text;
};
/// Since 1970-01-01.
struct Date {
  int64_t days = 0;
};
/// As a clock shows it, since midnight. Here and in Timestamp, finer digits are dropped.
struct Time {
  int64_t micros = 0;
  /// Such as "+01:00"; empty if it has none.
  std::string zone;
};
/// Since the start of 1970, in UTC if it has a zone.
struct Timestamp {
  int64_t micros = 0;
  /// Such as "UTC", "+01:00" or "Europe/Oslo"; empty if it has none.
  std::string zone;
};
/// An interval of days to seconds.
struct Duration {
  int64_t millis = 0;
};
struct Array {
  std::vector<Value> elements;
};
/// The two are of one length.
struct Map {
  std::vector<Value> keys;
  std::vector<Value> values;
};
using Row = std::vector<Value>;

/// A parameter, or a value of a result. NULL is the monostate, and a type that is not listed here is its text.
struct Value : std::variant<std::monostate, bool, int64_t, double, std::string, Bytes, Decimal, Uuid, Date, Time,
                            Timestamp, Duration, Array, Map, Row> {
  using variant::variant;
};

struct Column {
  std::string name;
  /// As Trino spells it, such as "decimal(10,2)".
  std::string type;
};

/// What a statement gave. A query runs as it is read, also while its session goes on, and stops when its last Result
/// or Arrow stream is destroyed. Copies share their place in the rows. Any thread may use it.
class Result {
 public:
  const std::string& query_id() const;
  /// Such as "INSERT" or "CREATE TABLE". Empty for a query.
  const std::string& update_type() const;
  std::optional<int64_t> update_count() const;
  /// Empty if the statement gives no rows.
  const std::vector<Column>& columns() const;

  /// The next rows: fewer than `count` only at the end. Peek leaves them to be read again.
  std::vector<Row> Fetch(size_t count);
  std::vector<Row> Peek(size_t count);

  /// Makes `out` a stream of the rows that are left, which Fetch and Peek refuse once it is being read. If the stream
  /// fails, Fetch throws the cause.
  void ExportArrow(ArrowArrayStream* out);

  /// Makes the reading of rows fail with USER_CANCELED, unless the query has ended.
  void Cancel();

  struct State;
  explicit Result(std::shared_ptr<State> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<State> state_;
};

/// A folder of catalogs and tables, made on first use. Threads and processes may share the folder. Copies, and their
/// sessions, share threads, memory and caches.
class Warehouse {
 public:
  /// `memory_limit` is in bytes, for queries and caches together. Zero means a share of the machine's memory.
  explicit Warehouse(const std::string& directory, uint64_t memory_limit = 0);

 private:
  friend class Session;
  struct State;
  std::shared_ptr<State> state_;
};

struct SessionOptions {
  std::string catalog = "iceberg";
  std::string schema = "default";
  /// Whose privileges apply. A name that CREATE USER has not made is an admin's.
  std::string user = "admin";
  std::string time_zone = "UTC";
};

/// One user's statements, which run one at a time. Destroying it rolls back an open transaction.
class Session {
 public:
  explicit Session(const Warehouse& warehouse, const SessionOptions& options = {});
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  /// Runs one statement, with a parameter for each `?`. Outside a transaction, a change is committed when it returns.
  Result Execute(std::string_view sql, const std::vector<Value>& parameters = {});

  /// Takes over the stream, reads it to its end, and lets queries read its rows, uncopied, as a table of this name.
  void Register(std::string_view name, ArrowArrayStream* stream);
  void Unregister(std::string_view name);

  bool in_transaction() const;

  /// From another thread: makes the running statement fail with USER_CANCELED, unless it has begun to commit.
  void Cancel();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace varvedb
#pragma GCC visibility pop
