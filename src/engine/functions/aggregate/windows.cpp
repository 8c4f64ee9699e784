#include "base/error.h"
#include "engine/functions/aggregate_call.h"
#include "engine/functions/families.h"

namespace varve::engine {
namespace {

constexpr ErrorKind kInvalid = ErrorKind::kInvalidFunctionArgument;

/// DuckDB's function of the same name, once `check` has passed the argument at `index`.
Term Checked(AggregateInvocation& call, size_t index, const Kernel& check) {
  if (index < call.arguments.size()) {
    call.arguments[index] = call.Apply("checked", check, {analyzer::TypeKind::kBigint}, TermsOf(call.Take(index)));
  }
  return call.Over(call.name, call.result, std::move(call.arguments));
}

Term LowerNtile(AggregateInvocation& call) {
  static const Kernel check([](int64_t buckets) {
    if (buckets <= 0) {
      Fail(kInvalid, "Buckets must be greater than 0");
    }
    return buckets;
  });
  return Checked(call, 0, check);
}

Term LowerNthValue(AggregateInvocation& call) {
  static const Kernel check([](int64_t offset) {
    if (offset < 1) {
      Fail(kInvalid, "Offset must be at least 1");
    }
    return offset;
  });
  return Checked(call, 1, check);
}

Term LowerLagOrLead(AggregateInvocation& call) {
  static const Kernel check([](std::optional<int64_t> offset) {
    if (!offset || *offset < 0) {
      Fail(kInvalid, "Offset must {}", offset ? "be at least 0" : "not be null");
    }
    return std::min(*offset, kBeyondAnyPartition);
  });
  return Checked(call, 1, check);
}

}  // namespace

void AddWindowFunctions(FunctionList& list) {
  const auto add = [&](std::string_view name, std::string_view signature, std::string_view description,
                       AggregateRewrite rewrite = nullptr) {
    (rewrite != nullptr ? AddAggregate(list, name, signature, description, rewrite)
                        : AddAggregate(list, name, signature, description, Builtin{name}))
        .kind = analyzer::FunctionKind::kWindow;
  };
  add("row_number", "() -> bigint", "The row's number in its partition");
  add("rank", "() -> bigint", "One more than the number of rows that sort before this one");
  add("dense_rank", "() -> bigint", "The row's rank, with no gaps after ties");
  add("percent_rank", "() -> double", "The row's rank, scaled from 0 to 1");
  add("cume_dist", "() -> double", "The share of the rows that do not sort after this one");
  add("ntile", "(bigint) -> bigint", "The row's bucket, of a number of nearly equal ones", LowerNtile);
  add("first_value", "(T) -> T", "The value in the frame's first row");
  add("last_value", "(T) -> T", "The value in the frame's last row");
  add("nth_value", "(T, bigint) -> T", "The value in the frame's row of this number", LowerNthValue);
  for (const std::string_view signature : {"(T) -> T", "(T, bigint) -> T", "(T, bigint, T) -> T"}) {
    add("lag", signature, "The value one or more rows back, or else a default", LowerLagOrLead);
    add("lead", signature, "The value one or more rows ahead, or else a default", LowerLagOrLead);
  }
}

}  // namespace varve::engine
