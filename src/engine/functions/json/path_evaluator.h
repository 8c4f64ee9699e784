#pragma once

#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/functions/json/item.h"
#include "sql/json_path.h"

namespace varve::engine::json {

using Items = std::vector<Item>;

/// A value after PASSING. JSON that is NULL has no items.
struct Variable {
  std::string_view name;
  Items items;
};

/// One run of a SQL/JSON path over one document. The items that it gives last as long as it and its inputs do.
class PathEvaluator {
 public:
  PathEvaluator(const Node& document, std::span<const Variable> variables, const CastContext& context)
      : document_(document), variables_(variables), context_(context) {}

  /// Fails with kPathEvaluationError.
  Items Run(const sql::JsonPath& path);

 private:
  using Step = sql::JsonPath::Step;

  /// What `@` and `last` stand for.
  struct Scope {
    const Item* current = nullptr;
    std::optional<int64_t> last;
  };

  Items Evaluate(const Step& step, const Scope& scope);
  /// The same, but in lax mode with the elements of each array in its place.
  Items Unwrapped(const Step& step, const Scope& scope);
  Scalar OnlyNumber(const Items& items) const;

  /// Adds what an accessor, a method or a sign makes of one item.
  void Apply(const Step& step, const Item& item, const Scope& scope, Items& found);
  void AddMembers(const Step& step, const Item& item, Items& found) const;
  void AddElements(const Step& step, const Item& item, const Scope& scope, Items& found);
  void AddPairs(const Item& item, Items& found);
  int64_t IndexOf(const Step& step, const Scope& scope);

  /// The truth of a predicate, which is unknown if it fails.
  std::optional<bool> Test(const Step& predicate, const Scope& scope);
  std::optional<bool> TestComparison(const Step& comparison, const Scope& scope);
  std::optional<bool> TestPrefix(const Step& test, const Scope& scope);

  const Node& document_;
  std::span<const Variable> variables_;
  const CastContext& context_;
  bool lax_ = true;
  /// The objects that `keyvalue()` has made, and the number of objects that it has taken apart.
  std::list<Node> pairs_;
  int64_t objects_seen_ = 0;
};

/// JSON's null.
Item NullItem();

}  // namespace varve::engine::json
