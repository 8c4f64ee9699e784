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
    duckdb::vector<duckdb::LogicalType> types = body.parameters;
    types.insert(types.end(), body.captures.begin(), body.captures.end());
    input.Initialize(client, types);
    output.Initialize(client, {body.expression->GetReturnType()});
  }

  void Run(std::span<const Value> arguments, size_t calls, std::vector<Value>& results) {
    connection.ThrowIfCanceled();  // Nested lambdas can take minutes over one vector.
    const size_t width = body.parameters.size();
    input.Reset();
    for (size_t i = 0; i < calls * width; ++i) {
      WriteValue(arguments[i], input.data[i % width], i / width);
    }
    for (size_t i = 0; i < captured.size(); ++i) {
      WriteValue(captured[i], input.data[width + i], 0);
      input.data[width + i].SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
    }
    input.SetChildCardinality(calls);
    output.Reset();
    executor.Execute(input, output);
    for (size_t i = 0; i < calls; ++i) {
      results.push_back(ReadValue(output.data[0], i));
    }
  }

  const Connection::State& connection;
  Body body;
  duckdb::ExpressionExecutor executor;
  duckdb::DataChunk input;
  duckdb::DataChunk output;
  std::span<const Value> captured;
};

Closure::Closure(std::unique_ptr<State> state) : state_(std::move(state)) {}
Closure::Closure(Closure&&) noexcept = default;
Closure::~Closure() = default;

std::vector<Value> Closure::Map(std::span<const Value> arguments) {
  const size_t width = state_->body.parameters.size();
  const size_t calls = arguments.size() / width;
  std::vector<Value> results;
  results.reserve(calls);
  for (size_t done = 0; done < calls; done += STANDARD_VECTOR_SIZE) {
    state_->Run(arguments.subspan(done * width), std::min<size_t>(calls - done, STANDARD_VECTOR_SIZE), results);
  }
  return results;
}

Term ApplyHigherOrder(Invocation& call, HigherOrder function) {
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

  const Kernel kernel([&client = call.connection().client(), bodies, function, value_count](const CallSite& site) {
    std::vector<Closure> closures;
    closures.reserve(bodies.size());
    for (const Body& body : bodies) {
      closures.emplace_back(std::make_unique<Closure::State>(client, body));
    }
    return [closures = std::move(closures), function, value_count, &site](std::span<const Value> row) mutable {
      size_t next = value_count;
      for (Closure& closure : closures) {
        closure.state().captured = row.subspan(next, closure.state().body.captures.size());
        next += closure.state().captured.size();
      }
      return function(row.first(value_count), closures, site);
    };
  });
  return call.Apply(call.name, is_volatile ? kernel.Volatile() : kernel, call.result, std::move(arguments));
}

}  // namespace varve::engine
