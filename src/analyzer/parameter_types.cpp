#include "analyzer/parameter_types.h"

#include "analyzer/plan_builder.h"

namespace varve::analyzer {
namespace {

// Coercions are made everywhere, by functions that know nothing of their statement.
thread_local ParameterTypes* learner = nullptr;

}  // namespace

ParameterTypes::ParameterTypes(size_t count) : types_(count) { learner = this; }

ParameterTypes::~ParameterTypes() { learner = nullptr; }

ExpressionPtr ParameterTypes::Placeholder(size_t index) {
  ExpressionPtr null = MakeNull();
  if (learner != nullptr && index < learner->types_.size()) {
    learner->placeholders_[null] = index;
  }
  return null;
}

void ParameterTypes::Note(const ExpressionPtr& expression, const Type& type) {
  if (learner != nullptr && learner->placeholders_.contains(expression)) {
    learner->types_[learner->placeholders_[expression]] = type;
  }
}

}  // namespace varve::analyzer
