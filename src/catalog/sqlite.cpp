#include "catalog/sqlite.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include "base/error.h"
#include "http/url.h"

namespace varve::catalog {
namespace {

/// Writers hold the lock for about one sync, so pauses are far shorter than SQLite's own. They add up to a minute.
int PauseWhileBusy(void* /*unused*/, int attempts) {
  constexpr int kMaxAttempts = 30'000;
  constexpr std::chrono::microseconds kStep{100};
  constexpr int kMaxSteps = 20;
  if (attempts >= kMaxAttempts) {
    return 0;
  }
  std::this_thread::sleep_for(kStep * std::min(attempts + 1, kMaxSteps));
  return 1;
}

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

/// Its log is made beside it, so the folder counts too.
bool IsReadOnly(const std::string& path) {
  return Exists(path) && (access(path.c_str(), W_OK) != 0 ||
                          access((std::filesystem::path(path).parent_path() / ".").c_str(), W_OK) != 0);
}

/// SQLite syncs the folder that holds its log too, but passes over a failure to do so.
void SyncFolderOf(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path() / ".";
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  const int code = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) {
    close(descriptor);
  }
  // Some file systems, and those that are read-only, have no such sync.
  if (code != 0 && code != EINVAL && code != EROFS) {
    Fail(ErrorKind::kIcebergCatalogError, "Cannot sync the folder of database '{}': {}", path,
         std::generic_category().message(code));
  }
}

/// After an I/O error, even in a read, SQLite may roll the whole transaction back. Should a caller pass over that
/// error, each later statement would be committed by itself. While this lives, they fail instead.
class CommitVeto {
 public:
  explicit CommitVeto(sqlite3* connection)
      : connection_(connection), is_inner_(sqlite3_commit_hook(connection, [](void*) { return 1; }, this) != nullptr) {}
  CommitVeto(const CommitVeto&) = delete;
  CommitVeto& operator=(const CommitVeto&) = delete;
  ~CommitVeto() {
    if (!is_inner_) {
      sqlite3_commit_hook(connection_, nullptr, nullptr);
    }
  }

 private:
  sqlite3* connection_;
  bool is_inner_;
};

/// The value must outlive the statement's run.
int Bind(sqlite3_stmt* statement, int index, const Value& value) {
  if (value.is_null()) {
    return sqlite3_bind_null(statement, index);
  }
  if (std::holds_alternative<int64_t>(value)) {
    return sqlite3_bind_int64(statement, index, value.integer());
  }
  if (std::holds_alternative<double>(value)) {
    return sqlite3_bind_double(statement, index, value.floating());
  }
  return sqlite3_bind_text64(statement, index, value.bytes().data(), value.bytes().size(), SQLITE_STATIC, SQLITE_UTF8);
}

Value ColumnValue(sqlite3_stmt* statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return int64_t{sqlite3_column_int64(statement, column)};
    case SQLITE_FLOAT:
      return sqlite3_column_double(statement, column);
    default:
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
      return std::string(bytes, bytes + sqlite3_column_bytes(statement, column));
  }
}

}  // namespace

void Sqlite::Closer::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
void Sqlite::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Sqlite::Sqlite(std::string path) : path_(std::move(path)) {
  const auto open = [this](const std::string& name, int flags) {
    sqlite3* connection = nullptr;
    const int status = sqlite3_open_v2(name.c_str(), &connection, flags | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(connection);
    if (status != SQLITE_OK) {
      FailWithLastError();
    }
    sqlite3_busy_handler(connection, PauseWhileBusy, nullptr);
  };
  if (!IsReadOnly(path_)) {
    open(path_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    UseWriteAheadLog();
    Execute("PRAGMA synchronous = FULL");
  } else if (Exists(path_ + "-shm") && Exists(path_ + "-wal")) {
    open(path_, SQLITE_OPEN_READONLY);
  } else {
    // Nobody has it open, and the index of its log cannot be made. Without locks, SQLite keeps that in memory.
    open(
        fmt::format("file:{}?{}", http::PercentEncode(path_), Exists(path_ + "-wal") ? "vfs=unix-none" : "immutable=1"),
        SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
    // It is read at once, since an account that may write could come and change it under us.
    Execute("PRAGMA locking_mode = EXCLUSIVE");
    sqlite3_int64 size = 0;
    unsigned char* bytes = sqlite3_serialize(connection_.get(), "main", &size, 0);
    constexpr size_t kJournalVersions = 18;
    if (bytes == nullptr || std::cmp_less(size, kJournalVersions + 2)) {
      Fail(ErrorKind::kIcebergCatalogError, "Cannot use database '{}': it is unreadable or corrupt", path_);
    }
    std::fill_n(bytes + kJournalVersions, 2, 1);  // A database in memory has no write-ahead log.
    open(":memory:", SQLITE_OPEN_READWRITE);
    if (sqlite3_deserialize(connection_.get(), "main", bytes, size, size,
                            SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY) != SQLITE_OK) {
      FailWithLastError();
    }
  }
}

Sqlite::~Sqlite() = default;

Database::Outcome Sqlite::Run(std::string_view sql, std::span<const Value> parameters) {
  const std::scoped_lock lock(mutex_);
  sqlite3_stmt* statement = Prepare(sql);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> reset(statement, sqlite3_reset);
  Check(std::cmp_equal(parameters.size(), sqlite3_bind_parameter_count(statement)), "Each parameter has a value");
  for (int index = 1; const Value& parameter : parameters) {
    if (Bind(statement, index++, parameter) != SQLITE_OK) {
      FailWithLastError();
    }
  }
  std::vector<Row> rows;
  for (int status = sqlite3_step(statement); status != SQLITE_DONE; status = sqlite3_step(statement)) {
    if (status != SQLITE_ROW) {
      FailWithLastError();
    }
    Row& row = rows.emplace_back(sqlite3_column_count(statement));
    for (int column = 0; Value& value : row) {
      value = ColumnValue(statement, column++);
    }
  }
  return {std::move(rows), sqlite3_changes64(connection_.get())};
}

std::vector<std::string> Sqlite::ColumnsOf(const std::string& table) {
  return Texts(Query("SELECT name FROM pragma_table_info(?1)", {table}));
}

void Sqlite::Transact(const std::function<void()>& body) {
  const std::scoped_lock lock(mutex_);
  const bool nested = sqlite3_get_autocommit(connection_.get()) == 0;
  // A rollback fails only if SQLite has already made one.
  const auto roll_back = [&] {
    sqlite3_exec(connection_.get(), nested ? "ROLLBACK TO part; RELEASE part" : "ROLLBACK", nullptr, nullptr, nullptr);
  };
  constexpr std::string_view kBegin = "BEGIN IMMEDIATE";
  if (const bool is_first = !statements_.contains(kBegin); is_first) {
    SyncFolderOf(path_);
  }
  Execute(nested ? "SAVEPOINT part" : kBegin);
  try {
    const CommitVeto veto(connection_.get());
    body();
    if (sqlite3_get_autocommit(connection_.get()) != 0) {
      Fail(ErrorKind::kIcebergCatalogError, "Cannot use database '{}': it gave up the transaction", path_);
    }
  } catch (...) {
    roll_back();
    throw;
  }
  try {
    Execute(nested ? "RELEASE part" : "COMMIT");
  } catch (const Error& error) {
    roll_back();
    Fail(ErrorKind::kCommitStateUnknown, "{}. The change may or may not have been made", error.what());
  }
}

sqlite3_stmt* Sqlite::Prepare(std::string_view sql) {
  auto entry = statements_.find(sql);
  if (entry == statements_.end()) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v3(connection_.get(), sql.data(), static_cast<int>(sql.size()), SQLITE_PREPARE_PERSISTENT,
                           &statement, nullptr) != SQLITE_OK) {
      FailWithLastError();
    }
    entry = statements_.emplace(sql, std::unique_ptr<sqlite3_stmt, Closer>(statement)).first;
  }
  return entry->second.get();
}

void Sqlite::UseWriteAheadLog() {
  // SQLite does not wait for the lock that this takes when several processes make one file at once.
  for (int attempts = 0;; ++attempts) {
    const int status = sqlite3_exec(connection_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (status == SQLITE_OK) {
      return;
    }
    constexpr int kMaxAttempts = 1'000;
    if (status != SQLITE_BUSY || attempts == kMaxAttempts) {
      FailWithLastError();
    }
    PauseWhileBusy(nullptr, attempts);
  }
}

void Sqlite::FailWithLastError() const {
  Fail(ErrorKind::kIcebergCatalogError, "Cannot use database '{}': {}", path_, sqlite3_errmsg(connection_.get()));
}

}  // namespace varve::catalog
