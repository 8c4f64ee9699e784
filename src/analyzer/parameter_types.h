#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "analyzer/plan.h"

namespace varve::analyzer {

/// While it lives, learns the types to which analysis on its thread converts the `?`s that have no value.
class ParameterTypes {
 public:
  explicit ParameterTypes(size_t count);
  ParameterTypes(const ParameterTypes&) = delete;
  ParameterTypes& operator=(const ParameterTypes&) = delete;
  ~ParameterTypes();

  /// By position. One that nothing has converted is `unknown`.
  const std::vector<Type>& types() const { return types_; }

  /// The NULL that stands for a parameter.
  static ExpressionPtr Placeholder(size_t index);
  /// Tells that `expression`, which may be a placeholder, is being converted to `type`.
  static void Note(const ExpressionPtr& expression, const Type& type);

 private:
  std::vector<Type> types_;
  std::map<ExpressionPtr, size_t> placeholders_;
};

}  // namespace varve::analyzer
