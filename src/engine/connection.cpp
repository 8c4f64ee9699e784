#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <thread>

#include "analyzer/plan_size.h"
#include "analyzer/plan_walk.h"
#include "engine/batch_state.h"
#include "engine/batch_stream.h"
#include "engine/engine.h"
#include "engine/errors.h"
#include "engine/explain.h"
#include "engine/lower/relations.h"
#include "engine/lower/row_scan.h"
#include "engine/state.h"
#include "engine/types.h"

namespace varve::engine {
namespace {

constexpr const char* kOwnerKey = "varve";

struct Owner final : duckdb::ClientContextState {
  explicit Owner(Connection::State& connection) : connection(connection) {}

  Connection::State& connection;
};

/// Runs something that calls into DuckDB outside a query, where its errors come as exceptions.
template <typename Body>
auto Translating(Body body) {
  try {
    return body();
  } catch (const duckdb::Exception& exception) {
    throw ToError(duckdb::ErrorData(exception));
  }
}

/// Works on a query until it has rows to give or has ended. DuckDB's own loop does the same, but takes a whole core to
/// wait while other threads have the only tasks.
template <typename Query>
void WorkOn(Query& query) {
  using Clock = std::chrono::steady_clock;
  using enum duckdb::QueryResultState;
  constexpr Clock::duration kShortestNap = std::chrono::microseconds(20);
  constexpr Clock::duration kLongestNap = std::chrono::milliseconds(1);
  constexpr int kWaitPerNap = 16;
  Clock::time_point last_busy = Clock::now();
  for (auto state = query.ExecuteTask(); !duckdb::IsObservable(state); state = query.ExecuteTask()) {
    if (state == BLOCKED) {
      query.WaitForTask();
    } else if (state != NO_TASKS_AVAILABLE) {
      last_busy = Clock::now();
    } else if (const Clock::duration nap = (Clock::now() - last_busy) / kWaitPerNap; nap >= kShortestNap) {
      std::this_thread::sleep_for(std::min(nap, kLongestNap));
    }
  }
}

class QueryStream final : public RowStream {
 public:
  QueryStream(Connection::State& connection, duckdb::unique_ptr<duckdb::QueryResult> result,
              std::vector<analyzer::Type> types)
      : connection_(connection),
        client_(connection.client().shared_from_this()),
        types_(std::make_shared<const std::vector<analyzer::Type>>(std::move(types))),
        stream_(std::move(result)) {}

  std::optional<Batch> Next() override {
    connection_.ThrowIfCanceled();
    auto rows = ended_ ? nullptr : Translating([&] {
      WorkOn(stream_);
      return stream_.HasError() ? nullptr : stream_.Fetch();
    });
    if (stream_.HasError()) {
      throw ToError(stream_.GetErrorObject());
    }
    if (rows == nullptr) {
      ended_ = true;
      return std::nullopt;
    }
    rows->client = client_;
    rows->types = types_;
    return Batch(std::move(rows));
  }

 private:
  Connection::State& connection_;
  duckdb::shared_ptr<duckdb::ClientContext> client_;
  std::shared_ptr<const std::vector<analyzer::Type>> types_;
  BatchStream stream_;
  bool ended_ = false;
};

/// Rows that need no executor, and so need not wait for it to start.
class SourceStream final : public RowStream {
 public:
  SourceStream(std::shared_ptr<const analyzer::RowSource> source, std::vector<analyzer::Type> types)
      : source_(std::move(source)), types_(std::make_shared<const std::vector<analyzer::Type>>(std::move(types))) {}

  std::optional<Batch> Next() override {
    const size_t count = std::min<size_t>(source_->size() - next_, STANDARD_VECTOR_SIZE);
    if (count == 0) {
      return std::nullopt;
    }
    auto chunk = duckdb::make_uniq<duckdb::DataChunk>();
    for (size_t column = 0; column < types_->size(); ++column) {
      duckdb::Vector& vector = chunk->data.emplace_back(ToLogicalType((*types_)[column]), count);
      for (size_t row = 0; row < count; ++row) {
        WriteValue(source_->Get(next_ + row, column), vector, row);
      }
    }
    chunk->SetChildCardinality(count);
    next_ += count;
    return Batch(std::make_shared<const Batch::State>(nullptr, types_, std::move(chunk)));
  }

 private:
  std::shared_ptr<const analyzer::RowSource> source_;
  std::shared_ptr<const std::vector<analyzer::Type>> types_;
  size_t next_ = 0;
};

/// The row of a SELECT of constants without FROM, or null for any other relation.
std::shared_ptr<const analyzer::RowSource> ConstantRow(Connection::State& connection,
                                                       const analyzer::Relation& relation) {
  const auto* project = std::get_if<analyzer::Project>(&relation.node);
  const auto* values = project == nullptr ? nullptr : std::get_if<analyzer::Values>(&project->input->node);
  const auto is_constant = [](const analyzer::ExpressionPtr& expression) { return IsConstant(*expression); };
  if (values == nullptr || values->rows.size() != 1 || !std::ranges::all_of(project->expressions, is_constant)) {
    return nullptr;
  }
  return ConstantRows(relation.columns, 1, ExpressionLowering(connection).LowerEach(project->expressions));
}

}  // namespace

Connection::State::State(Engine::State& engine) : engine(engine), objects(std::make_unique<BoundObjects>()) {}

Connection::State::~State() { EndQuery(); }

Connection::State& Connection::State::Of(duckdb::ClientContext& client) {
  return client.registered_state->Get<Owner>(kOwnerKey)->connection;
}

duckdb::ClientContext& Connection::State::client() {
  if (connection_ == nullptr) {
    auto connection = std::make_unique<duckdb::Connection>(engine.database());
    connection->context->registered_state->Insert(kOwnerKey, duckdb::make_shared_ptr<Owner>(*this));
    duckdb::ClientConfig& config = duckdb::ClientConfig::GetConfig(*connection->context);
    config.enable_progress_bar = true;
    config.print_progress_bar = false;
    config.use_replacement_scans = false;
    const std::scoped_lock lock(mutex_);
    connection_ = std::move(connection);
  }
  return *connection_->context;
}

void Connection::State::EndQuery() {
  if (connection_ != nullptr) {
    connection_->context->CancelTransaction();
  }
}

duckdb::unique_ptr<duckdb::QueryNode> Connection::State::Lower(const analyzer::Relation& relation) {
  analyzer::CheckSize(relation);
  return Translating([&] {
    ExpressionLowering expressions(*this);
    return LowerQuery(expressions, relation);
  });
}

duckdb::unique_ptr<duckdb::TableRef> Connection::State::CallTableFunction(
    const duckdb::TableFunction& function, duckdb::shared_ptr<duckdb::TableFunctionInfo> object) {
  engine.RegisterOnce(function.name.GetIdentifierName(), [&](duckdb::DatabaseInstance& database) {
    duckdb::ExtensionLoader(database, "varve").RegisterFunction(function);
  });
  auto call = duckdb::make_uniq<duckdb::TableFunctionRef>();
  call->function = duckdb::make_uniq<duckdb::FunctionExpression>(function.name, duckdb::vector<Parsed>());
  call->bind_info = std::move(object);
  return call;
}

duckdb::unique_ptr<duckdb::QueryResult> Connection::State::Submit(duckdb::unique_ptr<duckdb::SQLStatement> statement) {
  ThrowIfCanceled();
  client();
  auto result = Translating([&] { return connection_->Submit(std::move(statement), BatchStream::Format()); });
  if (canceled) {
    connection_->Interrupt();  // Submit forgets an interrupt that came just before it.
  }
  return result;
}

duckdb::unique_ptr<duckdb::QueryResult> Connection::State::TryExecute(
    duckdb::unique_ptr<duckdb::SQLStatement> statement) {
  auto result = Submit(std::move(statement));
  if (!result->HasError()) {
    Translating([&] {
      result->Materialize();
      WorkOn(*result);
      result->Complete();
    });
  }
  return result;
}

duckdb::unique_ptr<duckdb::QueryResult> Connection::State::Execute(duckdb::unique_ptr<duckdb::SQLStatement> statement) {
  auto result = TryExecute(std::move(statement));
  if (result->HasError()) {
    throw ToError(result->GetErrorObject());
  }
  return result;
}

void Connection::State::Cancel() {
  canceled = true;
  const std::scoped_lock lock(mutex_);
  if (connection_ != nullptr) {
    connection_->Interrupt();
  }
}

void Connection::State::ThrowIfCanceled() const {
  if (canceled) {
    Fail(ErrorKind::kUserCanceled, "Query was canceled");
  }
}

std::optional<double> Connection::State::Progress() const {
  const std::scoped_lock lock(mutex_);
  const double percent = connection_ == nullptr ? -1 : connection_->GetQueryProgress();
  return percent < 0 ? std::nullopt : std::optional(std::min(percent / 100, 1.0));
}

Connection::Connection(Engine& engine) : state_(std::make_unique<State>(engine.state())) {}

Connection::~Connection() = default;

void Connection::Begin(StatementContext context) {
  state_->EndQuery();
  state_->context = std::move(context);
  state_->objects = std::make_unique<BoundObjects>();
  state_->canceled = false;
}

Value Connection::Evaluate(const analyzer::Expression& expression) {
  return Translating([&] {
    Term term = ExpressionLowering(*state_).Lower(expression);
    if (const Value* constant = term.constant()) {
      return *constant;
    }
    return FromDuckValue(duckdb::ExpressionExecutor::EvaluateScalar(state_->client(), *term.expression(), true));
  });
}

std::unique_ptr<RowStream> Connection::Run(const analyzer::Relation& relation) {
  std::vector<analyzer::Type> types;
  for (const analyzer::Column& column : relation.columns) {
    types.push_back(column.type);
  }
  if (const auto* scan = std::get_if<analyzer::RowScan>(&relation.node)) {
    return std::make_unique<SourceStream>(scan->source, std::move(types));
  }
  if (auto row = Translating([&] { return ConstantRow(*state_, relation); })) {
    return std::make_unique<SourceStream>(std::move(row), std::move(types));
  }
  auto result = state_->Submit(ToStatement(state_->Lower(relation)));
  if (result->HasError()) {
    throw ToError(result->GetErrorObject());
  }
  return Translating([&] { return std::make_unique<QueryStream>(*state_, std::move(result), std::move(types)); });
}

std::string Connection::Explain(const analyzer::Relation& relation, bool analyze) {
  return Translating([&] { return (analyze ? ExplainAnalyze : ExplainPlan)(*state_, relation); });
}

void Connection::Cancel() { state_->Cancel(); }

void Connection::ThrowIfCanceled() const { state_->ThrowIfCanceled(); }

std::optional<double> Connection::Progress() const { return state_->Progress(); }

}  // namespace varve::engine
