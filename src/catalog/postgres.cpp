#include "catalog/postgres.h"

#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <mutex>
#include <ranges>
#include <thread>

#include "base/error.h"
#include "base/number_text.h"
#include "base/shared_library.h"
#include "base/text.h"
#include "http/url.h"

namespace varve::catalog {
namespace {

struct Libpq {
  SharedLibrary library{"libpq.so.5", "PostgreSQL"};
  VARVE_IMPORT(PQconnectdbParams);
  VARVE_IMPORT(PQfinish);
  VARVE_IMPORT(PQstatus);
  VARVE_IMPORT(PQtransactionStatus);
  VARVE_IMPORT(PQerrorMessage);
  VARVE_IMPORT(PQsetNoticeProcessor);
  VARVE_IMPORT(PQsendQuery);
  VARVE_IMPORT(PQsendQueryParams);
  VARVE_IMPORT(PQsocket);
  VARVE_IMPORT(PQisBusy);
  VARVE_IMPORT(PQconsumeInput);
  VARVE_IMPORT(PQgetResult);
  VARVE_IMPORT(PQclear);
  VARVE_IMPORT(PQresultStatus);
  VARVE_IMPORT(PQresultErrorField);
  VARVE_IMPORT(PQcmdTuples);
  VARVE_IMPORT(PQntuples);
  VARVE_IMPORT(PQnfields);
  VARVE_IMPORT(PQftype);
  VARVE_IMPORT(PQgetisnull);
  VARVE_IMPORT(PQgetvalue);
};

const Libpq& Pq() { return Loaded<Libpq>(); }

struct Closer {
  void operator()(PGconn* connection) const { Pq().PQfinish(connection); }
  void operator()(PGresult* result) const { Pq().PQclear(result); }
};
using Connection = std::unique_ptr<PGconn, Closer>;
using Result = std::unique_ptr<PGresult, Closer>;
using Keywords = std::map<std::string, std::string>;

constexpr Oid kBigintType = 20;
constexpr Oid kTextType = 25;
constexpr size_t kMaxIdleConnections = 4;
/// The seconds to wait for an answer, or zero for no limit. It is kept among libpq's keywords, but libpq has no such.
constexpr const char* kPatience = "socketTimeout";

/// Varve's writers take turns on one advisory lock, whose key spells "varve". The server ends the transaction of one
/// that stalls, well before the others tire of waiting.
constexpr const char* kBegin =
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '30s'; "
    "SET LOCAL lock_timeout = '60s'; SELECT pg_advisory_xact_lock(508441032293)";

/// The JDBC driver's parameters, and libpq's. Those with none tune only that driver.
constexpr auto kUrlParameters = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"user", "user"},
    {"password", "password"},
    {"sslmode", "sslmode"},
    {"sslrootcert", "sslrootcert"},
    {"sslcert", "sslcert"},
    {"sslkey", "sslkey"},
    {"sslpassword", "sslpassword"},
    {"options", "options"},
    {"ApplicationName", "application_name"},
    {"connectTimeout", "connect_timeout"},
    {"loginTimeout", ""},
    {kPatience, kPatience},
    {"tcpKeepAlive", ""},
    {"prepareThreshold", ""},
});

[[noreturn]] void FailUrl(std::string_view problem) {
  Fail(ErrorKind::kInvalidCatalogProperty, "Catalog property 'iceberg.jdbc-catalog.connection-url' {}", problem);
}

/// Within libpq's `options`, a backslash keeps the next character from ending a word.
std::string SearchPathOption(std::string_view schemas) {
  std::string option = " -c search_path=";
  for (const char c : schemas) {
    option += {'\\', c};
  }
  return option;
}

Keywords KeywordsOf(const PostgresOptions& options) {
  constexpr std::string_view kJdbc = "jdbc:";
  const std::string_view url = options.url;
  const std::string_view address = url.substr(0, url.find('?'));
  if (!address.starts_with("jdbc:postgresql://") || address.find_first_of("@;& ") != std::string_view::npos) {
    FailUrl("must have the form jdbc:postgresql://host:port/database, with no user or password before the host");
  }
  Keywords keywords = {{"dbname", std::string(address.substr(kJdbc.size()))},
                       {"client_encoding", "UTF8"},
                       {"application_name", "varve"},
                       {"connect_timeout", "10"},
                       {kPatience, "120"},
                       {"keepalives_idle", "30"},
                       {"tcp_user_timeout", "60000"}};
  std::string search_path;
  for (const auto piece : std::views::split(url.substr(std::min(address.size() + 1, url.size())), '&')) {
    const std::string_view parameter(piece);
    const std::string_view name = parameter.substr(0, parameter.find('='));
    const std::string value = http::FormDecode(parameter.substr(std::min(name.size() + 1, parameter.size())));
    const auto* known = std::ranges::find(kUrlParameters, name, [](const auto& names) { return names.first; });
    if (name == "currentSchema") {
      search_path = SearchPathOption(value);
    } else if (name == "ssl") {
      keywords.try_emplace("sslmode", value == "false" ? "prefer" : "verify-full");
    } else if (known == kUrlParameters.end()) {
      // Its name may be the tail of a password whose '&' was not escaped.
      FailUrl("has a parameter that is not supported");
    } else if (!known->second.empty()) {
      keywords[std::string(known->second)] = value;
    }
  }
  keywords["options"] += search_path;
  keywords["user"] = options.user.value_or(keywords["user"]);
  keywords["password"] = options.password.value_or(keywords["password"]);
  return keywords;
}

std::vector<Database::Row> RowsOf(const PGresult* result) {
  std::vector<Database::Row> rows(Pq().PQntuples(result), Database::Row(Pq().PQnfields(result)));
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int column = 0; column < std::ssize(rows[row]); ++column) {
      if (Pq().PQgetisnull(result, row, column) == 0) {
        const std::string text = Pq().PQgetvalue(result, row, column);
        rows[row][column] =
            Pq().PQftype(result, column) == kBigintType ? Value(ParseInteger(text).value()) : Value(text);
      }
    }
  }
  return rows;
}

class Postgres final : public Database {
 public:
  Postgres(std::string catalog, Keywords keywords) : catalog_(std::move(catalog)), keywords_(std::move(keywords)) {
    patience_seconds_ = ParseInteger(keywords_.extract(kPatience).mapped()).value_or(-1);
    if (patience_seconds_ < 0) {
      FailUrl("must give socketTimeout as a whole number of seconds");
    }
  }

  void Transact(const std::function<void()>& body) override {
    if (TransactionOfThread() != nullptr) {
      body();
      return;
    }
    Connection connection = Begin();
    SetTransactionOfThread(connection.get());
    try {
      body();
    } catch (...) {
      SetTransactionOfThread(nullptr);
      RollBack(std::move(connection));
      throw;
    }
    SetTransactionOfThread(nullptr);
    // COMMIT would roll such a transaction back, and call that a success.
    if (Pq().PQtransactionStatus(connection.get()) != PQTRANS_INTRANS) {
      Fail(ErrorKind::kIcebergCatalogError, "The database of catalog '{}' gave up the transaction", catalog_);
    }
    try {
      Command(connection.get(), "COMMIT");
    } catch (const Error& error) {
      Fail(ErrorKind::kCommitStateUnknown, "{}. The change may or may not have been made", error.what());
    }
    Keep(std::move(connection));
  }

  /// The transaction in doubt holds the lock until it has ended.
  bool AwaitOutcome() override {
    RollBack(Begin());
    return true;
  }

  std::vector<std::string> ColumnsOf(const std::string& table) override {
    return Texts(
        Query("SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?1) AND attnum > 0 "
              "AND NOT attisdropped",
              {table}));
  }

  std::string_view serial_key() const override { return "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"; }

 private:
  Outcome Run(std::string_view sql, std::span<const Value> parameters) override {
    if (PGconn* transaction = TransactionOfThread()) {
      return RunOn(transaction, sql, parameters);
    }
    // Only transactions write, so this is a read, and may be repeated.
    Outcome outcome;
    Keep(OnAnyConnection([&](PGconn* connection) { outcome = RunOn(connection, sql, parameters); }));
    return outcome;
  }

  Outcome RunOn(PGconn* connection, std::string_view sql, std::span<const Value> parameters) const {
    std::string text(sql);
    std::ranges::replace(text, '?', '$');
    std::vector<std::string> texts;
    std::vector<const char*> values;
    std::vector<Oid> types;
    texts.reserve(parameters.size());
    for (const Value& parameter : parameters) {
      const auto* number = std::get_if<int64_t>(&parameter);
      if (texts.emplace_back(number == nullptr ? parameter.bytes() : std::to_string(*number)).contains('\0')) {
        Fail(ErrorKind::kInvalidArguments, "A name in catalog '{}' cannot hold the character U+0000", catalog_);
      }
      values.push_back(texts.back().c_str());
      types.push_back(number == nullptr ? kTextType : kBigintType);
    }
    const Result result =
        Answer(connection, Pq().PQsendQueryParams(connection, text.c_str(), static_cast<int>(values.size()),
                                                  types.data(), values.data(), nullptr, nullptr, 0));
    return {RowsOf(result.get()), ParseInteger(Pq().PQcmdTuples(result.get())).value_or(0)};
  }

  void Command(PGconn* connection, const char* sql) const { Answer(connection, Pq().PQsendQuery(connection, sql)); }

  /// A peer that keeps the connection open and says nothing, as a proxy may, is one that TCP never gives up on.
  void AwaitResult(PGconn* connection) const {
    const int limit =
        patience_seconds_ == 0 ? -1 : static_cast<int>(std::min<int64_t>(patience_seconds_, INT_MAX / 1000) * 1000);
    while (Pq().PQisBusy(connection) != 0) {
      pollfd socket{.fd = Pq().PQsocket(connection), .events = POLLIN};
      if (TEMP_FAILURE_RETRY(poll(&socket, 1, limit)) == 0) {
        Fail(ErrorKind::kUnreachable, "Cannot reach catalog '{}': it gave no answer for {} s", catalog_,
             patience_seconds_);
      }
      if (Pq().PQconsumeInput(connection) == 0) {
        FailUnreachable(connection);
      }
    }
  }

  /// The result of the last statement that was sent, if it and those before it succeeded.
  Result Answer(PGconn* connection, int was_sent) const {
    Result result;
    while (was_sent != 0) {
      AwaitResult(connection);
      Result next(Pq().PQgetResult(connection));
      if (!next) {
        break;
      }
      result = std::move(next);
    }
    const PGresult* raw = result.get();
    const ExecStatusType status = Pq().PQresultStatus(raw);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) {
      return result;
    }
    const char* message = Pq().PQresultErrorField(raw, PG_DIAG_MESSAGE_PRIMARY);
    if (message == nullptr || Pq().PQstatus(connection) != CONNECTION_OK) {
      FailUnreachable(connection);
    }
    Fail(ErrorKind::kIcebergCatalogError, "The database of catalog '{}' reports: {}", catalog_, message);
  }

  [[noreturn]] void FailUnreachable(const PGconn* connection) const {
    const std::string_view message = Pq().PQerrorMessage(connection);
    Fail(ErrorKind::kUnreachable, "Cannot reach catalog '{}': {}", catalog_,
         Trim(message.substr(0, message.find('\n'))));
  }

  Connection Connect() const {
    // What comes after the URI in `dbname` takes precedence over it.
    std::vector<const char*> names = {"dbname"};
    std::vector<const char*> values = {keywords_.at("dbname").c_str()};
    for (const auto& [name, value] : keywords_) {
      if (name != "dbname") {
        names.push_back(name.c_str());
        values.push_back(value.c_str());
      }
    }
    names.push_back(nullptr);
    values.push_back(nullptr);
    Connection connection(Pq().PQconnectdbParams(names.data(), values.data(), /*expand_dbname=*/1));
    if (Pq().PQstatus(connection.get()) != CONNECTION_OK) {
      FailUnreachable(connection.get());
    }
    Pq().PQsetNoticeProcessor(connection.get(), [](void* /*argument*/, const char* /*notice*/) {}, nullptr);
    return connection;
  }

  /// Runs `first_step` on a kept connection or, if those have all broken meanwhile, on a new one.
  Connection OnAnyConnection(const std::function<void(PGconn*)>& first_step) {
    while (Connection kept = TakeIdle()) {
      try {
        first_step(kept.get());
        return kept;
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::kUnreachable) {
          throw;
        }
      }
    }
    Connection connection = Connect();
    first_step(connection.get());
    return connection;
  }

  Connection Begin() {
    return OnAnyConnection([this](PGconn* connection) { Command(connection, kBegin); });
  }

  void RollBack(Connection connection) {
    try {
      Command(connection.get(), "ROLLBACK");
      Keep(std::move(connection));
    } catch (const Error&) {
      return;  // To close the connection rolls back too.
    }
  }

  Connection TakeIdle() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) {
      return nullptr;
    }
    Connection connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  void Keep(Connection connection) {
    const std::scoped_lock lock(mutex_);
    if (Pq().PQtransactionStatus(connection.get()) == PQTRANS_IDLE && idle_.size() < kMaxIdleConnections) {
      idle_.push_back(std::move(connection));
    }
  }

  PGconn* TransactionOfThread() {
    const std::scoped_lock lock(mutex_);
    const auto found = transactions_.find(std::this_thread::get_id());
    return found == transactions_.end() ? nullptr : found->second;
  }

  void SetTransactionOfThread(PGconn* connection) {
    const std::scoped_lock lock(mutex_);
    if (connection == nullptr) {
      transactions_.erase(std::this_thread::get_id());
    } else {
      transactions_[std::this_thread::get_id()] = connection;
    }
  }

  std::string catalog_;
  Keywords keywords_;
  int64_t patience_seconds_;
  std::mutex mutex_;
  std::vector<Connection> idle_;
  std::map<std::thread::id, PGconn*> transactions_;
};

}  // namespace

std::shared_ptr<Database> MakePostgres(std::string catalog, const PostgresOptions& options) {
  return std::make_shared<Postgres>(std::move(catalog), KeywordsOf(options));
}

}  // namespace varve::catalog
