#include "analyzer/grouping.h"

#include <algorithm>
#include <utility>

#include "analyzer/plan_builder.h"
#include "analyzer/plan_walk.h"

namespace varve::analyzer {
namespace {

using KeySet = std::vector<size_t>;
using ElementKind = sql::GroupingElement::Kind;

constexpr size_t kMaxGroupingSets = 2048;

/// Each of `left` joined with each of `right`.
std::vector<KeySet> Cross(const std::vector<KeySet>& left, const std::vector<KeySet>& right, Position position) {
  if (left.size() * right.size() > kMaxGroupingSets) {
    Fail(ErrorKind::kTooManyGroupingSets, position, "GROUP BY has more than {} grouping sets", kMaxGroupingSets);
  }
  std::vector<KeySet> sets;
  for (const KeySet& first : left) {
    for (const KeySet& second : right) {
      KeySet& set = sets.emplace_back(Concatenate(first, second));
      std::ranges::sort(set);
      set.erase(std::unique(set.begin(), set.end()), set.end());
    }
  }
  return sets;
}

/// The grouping sets of an element that lists `items`.
std::vector<KeySet> Expand(const sql::GroupingElement& element, std::vector<KeySet> items) {
  if (element.kind != ElementKind::kRollup && element.kind != ElementKind::kCube) {
    return items;
  }
  std::vector<KeySet> sets(1);
  for (const KeySet& item : items) {
    if (element.kind == ElementKind::kRollup) {
      sets.push_back(Concatenate(sets.back(), item));
    } else {
      sets = Cross(sets, {item, {}}, element.position);
    }
  }
  return sets;
}

bool IsColumnOrField(const sql::Expression& expression) {
  return std::holds_alternative<sql::ColumnReference>(expression.node) ||
         std::holds_alternative<sql::FieldAccess>(expression.node);
}

/// The field of this scope itself that `expression` refers to, or null.
const Field* FieldRead(const Expression& expression, const Scope& scope) {
  const auto* reference = std::get_if<ColumnRef>(&expression.node);
  if (reference == nullptr) {
    return nullptr;
  }
  const auto field = std::ranges::find(scope.fields, reference->id, [](const Field& f) { return f.column.id; });
  return field != scope.fields.end() ? &*field : nullptr;
}

bool Reads(const Expressions& expressions, const Scope& scope) {
  return std::ranges::any_of(expressions, [&](const ExpressionPtr& expression) {
    return Contains(*expression, [&](const Expression& part) { return FieldRead(part, scope) != nullptr; });
  });
}

}  // namespace

void Grouping::SetKeys(const sql::Select& select,
                       const std::function<ExpressionPtr(const sql::Expression&)>& analyze_key) {
  has_group_by_ = !select.group_by.empty();
  std::vector<KeySet> sets(1);
  for (const sql::GroupingElement& element : select.group_by) {
    std::vector<KeySet> items;
    for (const std::vector<sql::ExpressionPtr>& expressions : element.sets) {
      KeySet& item = items.emplace_back();
      for (const sql::ExpressionPtr& expression : expressions) {
        if (element.kind != ElementKind::kSimple && !IsColumnOrField(*expression)) {
          Fail(ErrorKind::kInvalidColumnReference, expression->position,
               "An expression in ROLLUP, CUBE or GROUPING SETS must be a column reference");
        }
        item.push_back(AddKey(analyze_key(*expression), expression->position));
      }
    }
    sets = Cross(sets, Expand(element, std::move(items)), element.position);
  }
  if (select.group_by_distinct) {
    std::ranges::sort(sets);
    sets.erase(std::unique(sets.begin(), sets.end()), sets.end());
  }
  if (sets.size() > 1) {
    node_.grouping_sets = std::move(sets);
  }
}

size_t Grouping::IndexOfKey(const ExpressionPtr& expression) const {
  const auto key = std::ranges::find_if(node_.keys, [&](const ExpressionPtr& own) { return AreSame(own, expression); });
  return key - node_.keys.begin();
}

size_t Grouping::AddKey(const ExpressionPtr& key, Position position) {
  if (ReadsAnyOf(*key, call_columns_)) {
    FailNotScalar({context_, &scope_, "GROUP BY clause"}, position);
  }
  const size_t index = IndexOfKey(key);
  if (index == node_.keys.size()) {
    node_.keys.push_back(key);
    key_columns_.push_back(context_.NewColumn(key->type));
  }
  return index;
}

ExpressionPtr Grouping::AddCall(AggregateCall call, const Type& type, Position position) {
  for (const Scope* outer = scope_.parent; outer != nullptr; outer = outer->parent) {
    if (Reads(call.call.arguments, *outer) && !Reads(call.call.arguments, scope_)) {
      Fail(ErrorKind::kNotSupported, position,
           "An aggregate in a subquery that reads only columns of the enclosing query is not supported");
    }
  }
  for (size_t i = 0; i < node_.calls.size(); ++i) {
    if (AreSame(node_.calls[i], call)) {
      return MakeReference(call_columns_[i]);
    }
  }
  node_.calls.push_back(std::move(call));
  return MakeReference(call_columns_.emplace_back(context_.NewColumn(type)));
}

ExpressionPtr Grouping::AddGroupingOperation(const Expressions& arguments, Position position) {
  constexpr size_t kIntegerBits = 31;
  constexpr size_t kBigintBits = 63;
  if (!has_group_by_) {
    Fail(ErrorKind::kMissingGroupBy, position, "GROUPING() needs a GROUP BY clause");
  }
  if (arguments.size() > kBigintBits) {
    Fail(ErrorKind::kTooManyArguments, position, "GROUPING supports up to {} column arguments", kBigintBits);
  }
  KeySet keys;
  for (const ExpressionPtr& argument : arguments) {
    keys.push_back(IndexOfKey(argument));
    if (keys.back() == node_.keys.size()) {
      Fail(ErrorKind::kInvalidArguments, position, "The arguments to GROUPING() must be expressions of its GROUP BY");
    }
  }
  const Type type{keys.size() <= kIntegerBits ? TypeKind::kInteger : TypeKind::kBigint};
  if (node_.grouping_sets.empty() || keys.empty()) {
    return MakeLiteral(type, int64_t{0});
  }
  const size_t index = std::ranges::find(node_.groupings, keys) - node_.groupings.begin();
  if (index == node_.groupings.size()) {
    node_.groupings.push_back(std::move(keys));
    grouping_columns_.push_back(context_.NewColumn(type));
  }
  return MakeReference(grouping_columns_[index]);
}

ExpressionPtr Grouping::Rewrite(const ExpressionPtr& expression, Position position) const {
  return Replace(expression, [&](const ExpressionPtr& part) -> ExpressionPtr {
    // Some functions need to see that an argument is constant.
    if (LiteralValue(*part) != nullptr) {
      return part;
    }
    if (const size_t key = IndexOfKey(part); key < key_columns_.size()) {
      return MakeReference(key_columns_[key]);
    }
    if (const Field* field = FieldRead(*part, scope_)) {
      Fail(ErrorKind::kExpressionNotAggregate, position,
           "'{}' must be an aggregate expression or appear in GROUP BY clause", field->name);
    }
    return nullptr;
  });
}

RelationPtr Grouping::Build(const RelationPtr& input) const {
  std::vector<Column> columns = Concatenate(Concatenate(key_columns_, call_columns_), grouping_columns_);
  Aggregate node = node_;
  node.input = input;
  return MakeRelation(std::move(columns), std::move(node));
}

ExpressionPtr AnalyzeGroupingOperation(const std::vector<sql::ExpressionPtr>& arguments, Position position,
                                       const Site& site) {
  if (site.within == Site::Within::kAggregate || site.within == Site::Within::kLambda ||
      (site.grouping == nullptr && site.windows == nullptr)) {
    FailNotScalar(site, position);
  }
  Grouping none(site.context, *site.scope);
  Grouping& grouping = site.grouping != nullptr ? *site.grouping : none;
  // Also in ORDER BY, the arguments are columns of the input.
  return grouping.AddGroupingOperation(AnalyzeAll(arguments, {site.context, &grouping.scope(), site.clause}), position);
}

void FailNotScalar(const Site& site, Position position) {
  Fail(ErrorKind::kExpressionNotScalar, position,
       "{} cannot contain aggregations, window functions or grouping operations",
       site.within == Site::Within::kLambda      ? "Lambda expression"
       : site.within == Site::Within::kAggregate ? "An aggregate's argument"
                                                 : site.clause);
}

}  // namespace varve::analyzer
