#include "engine/functions/closure.h"

#include <duckdb/common/vector/flat_vector.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/planner/expression/bound_lambda_expression.hpp>

#include "engine/functions/bound.h"
#include "engine/state.h"
#include "engine/types.h"

namespace varve::engine {
namespace {

using analyzer::Type;

/// A lambda's body reads its parameters and then the values that it captures as the columns of one chunk.
struct Body {
  std::shared_ptr<const duckdb::Expression> expression;
  duckdb::vector<duckdb::LogicalType> parameters;
  duckdb::vector<duckdb::LogicalType> captures;
};

}  // namespace

struct Closure::State {
  State(duckdb::ClientContext& client, Body lambda)
      : connection(Connection::State::Of(client)), body(std::move(lambda)), executor(client, *body.expression) {
    boxed.Initialize(client, body.parameters);
    output.Initialize(client, {body.expression->GetReturnType()});
  }

  const Connection::State& connection;
  Body body;
  duckdb::ExpressionExecutor executor;
  duckdb::DataChunk boxed;
  duckdb::DataChunk output;
  std::span<const duckdb::Vector> captured;
  /// The row that Map is called for.
  uint32_t row = 0;
};

duckdb::Vector Pick(const duckdb::Vector& vector, std::span<const uint32_t> places) {
  duckdb::SelectionVector selection(places.size());
  std::ranges::copy(places, selection.data());
  return duckdb::Vector(vector, selection, places.size());
}

Closure::Closure(std::unique_ptr<State> state) : state_(std::move(state)) {}
Closure::Closure(Closure&&) noexcept = default;
Closure::~Closure() = default;

const duckdb::Vector& Closure::Run(std::span<const duckdb::Vector> parameters, std::span<const uint32_t> rows) {
  state_->connection.ThrowIfCanceled();  // Nested lambdas can take minutes over one vector.
  duckdb::DataChunk input;
  input.data.reserve(parameters.size() + state_->captured.size());
  for (const duckdb::Vector& parameter : parameters) {
    input.data.push_back(duckdb::Vector::Ref(parameter));
  }
  for (const duckdb::Vector& column : state_->captured) {
    input.data.push_back(Pick(column, rows));
  }
  input.SetChildCardinality(rows.size());
  state_->output.Reset();
  state_->executor.Execute(input, state_->output);
  return state_->output.data[0];
}

std::vector<Value> Closure::Map(std::span<const Value> arguments) {
  duckdb::DataChunk& boxed = state_->boxed;
  const size_t width = boxed.ColumnCount();
  std::vector<Value> results(arguments.size() / width);
  for (size_t done = 0; done < results.size(); done += STANDARD_VECTOR_SIZE) {
    const size_t calls = std::min<size_t>(results.size() - done, STANDARD_VECTOR_SIZE);
    boxed.Reset();
    for (size_t i = 0; i < calls * width; ++i) {
      WriteValue(arguments[(done * width) + i], boxed.data[i % width], i / width);
    }
    boxed.SetChildCardinality(calls);
    ReadValues(Run(boxed.data, std::vector(calls, state_->row)), std::span(results).subspan(done, calls));
  }
  return results;
}

namespace {

/// `run` is given the frame, the lambdas, the number of other arguments, and the site.
Term ApplyWithLambdas(Invocation& call, auto run) {
  Terms arguments;
  Terms captures;
  std::vector<Body> bodies;
  bool is_volatile = false;
  for (Term& argument : call.arguments) {
    if (argument.type().kind != analyzer::TypeKind::kFunction) {
      arguments.push_back(std::move(argument));
      continue;
    }
    const Type type = argument.type();
    const Bound bound = ToBound(std::move(argument));
    auto& lambda = bound->Cast<duckdb::BoundLambdaExpression>();
    Body& body = bodies.emplace_back(std::shared_ptr<const duckdb::Expression>(lambda.LambdaExprMutable().release()));
    is_volatile |= body.expression->IsVolatile();
    for (size_t i = 0; i < lambda.ParameterCount(); ++i) {
      body.parameters.push_back(ToLogicalType(type.children[i]));
    }
    for (Bound& capture : lambda.CapturesMutable()) {
      body.captures.push_back(capture->GetReturnType());
      captures.emplace_back(Type(), std::move(capture));  // Only passed along, so its Trino type does not matter.
    }
  }
  const size_t value_count = arguments.size();
  std::ranges::move(captures, std::back_inserter(arguments));

  const Kernel kernel([&client = call.connection().client(), bodies, run, value_count](const CallSite& site) {
    std::vector<Closure> closures;
    closures.reserve(bodies.size());
    for (const Body& body : bodies) {
      closures.emplace_back(std::make_unique<Closure::State>(client, body));
    }
    return [closures = std::move(closures), run, value_count, &site](Frame& frame) mutable {
      size_t next = value_count;
      for (Closure& closure : closures) {
        closure.state().captured = frame.vectors().subspan(next, closure.state().body.captures.size());
        next += closure.state().captured.size();
      }
      run(frame, closures, value_count, site);
    };
  });
  return call.Apply(call.name, is_volatile ? kernel.Volatile() : kernel, call.result, std::move(arguments));
}

}  // namespace

Term ApplyHigherOrder(Invocation& call, VectorFunction function) {
  return ApplyWithLambdas(call, [function](Frame& frame, std::span<Closure> lambdas, size_t, const CallSite&) {
    function(frame, lambdas);
  });
}

Term ApplyHigherOrder(Invocation& call, RowFunction function) {
  return ApplyWithLambdas(call,
                          [function](Frame& frame, std::span<Closure> lambdas, size_t count, const CallSite& site) {
                            std::vector<Value> values(count);
                            for (const uint32_t row : frame.rows()) {
                              for (size_t i = 0; i < count; ++i) {
                                values[i] = ReadValue(frame.vectors()[i], row);
                              }
                              for (Closure& lambda : lambdas) {
                                lambda.state().row = row;
                              }
                              frame.Set(row, function(values, lambdas, site));
                            }
                          });
}

}  // namespace varve::engine
