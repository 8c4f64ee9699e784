#include "engine/lower/unnest.h"

namespace varve::engine {

using analyzer::Type;
using analyzer::TypeKind;

Terms ListsToUnnest(ExpressionLowering& expressions, Terms lists, bool ordinality, bool outer) {
  const Type bigint{TypeKind::kBigint};
  const Term zero(bigint, Value(int64_t{0}));
  const auto length_of = [&](const Term& list) {
    return expressions.Coalesce(TermsOf(expressions.Builtin("array_length", bigint, {list}), zero));
  };

  for (Term& list : lists) {
    if (list.type().kind == TypeKind::kMap) {
      const Type entries = Type::Array(Type::Row(list.type().children, {"", ""}));
      list = expressions.Builtin("map_entries", entries, TermsOf(std::move(list)));
    }
  }
  if (ordinality) {
    Terms lengths;
    std::ranges::transform(lists, std::back_inserter(lengths), length_of);
    Term longest = expressions.Builtin("greatest", bigint, std::move(lengths));
    lists.push_back(expressions.Builtin("generate_series", Type::Array(bigint),
                                        TermsOf(Term(bigint, Value(int64_t{1})), std::move(longest))));
  }
  if (outer) {
    Term is_empty = expressions.Compare(analyzer::Comparison::kEqual, length_of(lists[0]), zero);
    Term one_null(lists[0].type(), Value(std::vector<Value>(1)));
    lists[0] = expressions.If(std::move(is_empty), std::move(one_null), std::move(lists[0]));
  }
  return lists;
}

}  // namespace varve::engine
