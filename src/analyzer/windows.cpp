#include "analyzer/windows.h"

#include <utility>

#include "analyzer/coercion.h"
#include "analyzer/grouping.h"
#include "analyzer/plan_builder.h"
#include "analyzer/plan_walk.h"
#include "analyzer/type_rules.h"

namespace varve::analyzer {
namespace {

using Bound = WindowFrame::Bound;
using Unit = WindowFrame::Unit;

void CheckBounds(const WindowFrame& frame, Position position) {
  if (frame.start == Bound::kUnboundedFollowing) {
    Fail(ErrorKind::kInvalidWindowFrame, position, "Window frame start cannot be UNBOUNDED FOLLOWING");
  }
  if (frame.end == Bound::kUnboundedPreceding) {
    Fail(ErrorKind::kInvalidWindowFrame, position, "Window frame end cannot be UNBOUNDED PRECEDING");
  }
  if (frame.end < frame.start) {
    Fail(ErrorKind::kInvalidWindowFrame, position, "Window frame cannot end before it starts");
  }
}

bool IsNullOrNegative(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    return *number < 0;
  }
  if (const auto* unscaled = std::get_if<Int128>(&value)) {
    return *unscaled < 0;
  }
  return value.is_null() || value.integer() < 0;
}

bool IsInterval(const Type& type) {
  return type.kind == TypeKind::kIntervalDaySecond || type.kind == TypeKind::kIntervalYearMonth;
}

/// Widens a numeric sort key to take the offset too.
void FitRangeOffset(std::vector<SortKey>& order, const Type& offset, Position position) {
  if (order.empty()) {
    Fail(ErrorKind::kMissingOrderBy, position, "Window frame of type RANGE PRECEDING or FOLLOWING requires ORDER BY");
  }
  if (order.size() > 1) {
    Fail(ErrorKind::kInvalidOrderBy, position,
         "Window frame of type RANGE PRECEDING or FOLLOWING requires single sort item in ORDER BY");
  }
  ExpressionPtr& key = order[0].expression;
  const Type type = key->type;
  if (IsNumber(type) && IsNumber(offset)) {
    key = Coerce(key, CommonSupertype(type, offset).value());
  } else if (!IsInterval(offset) ||
             !(HasDate(type) || type == offset || (IsTimeOfDay(type) && offset.kind == TypeKind::kIntervalDaySecond))) {
    Fail(ErrorKind::kTypeMismatch, position,
         "Window frame RANGE value type ({}) not compatible with sort item type ({})", offset.ToString(),
         type.ToString());
  }
}

ExpressionPtr AnalyzeOffset(const sql::ExpressionPtr& syntax, WindowCall& call, const Site& site) {
  if (!syntax) {
    return nullptr;
  }
  ExpressionPtr offset = Analyze(*syntax, site);
  if (call.frame.unit == Unit::kRange) {
    FitRangeOffset(call.order, offset->type, syntax->position);
  } else if (!IsExactNumber(offset->type) || offset->type.scale != 0) {
    Fail(ErrorKind::kTypeMismatch, syntax->position, "Window frame offset must be a whole number, not {}",
         offset->type.ToString());
  } else if (call.frame.unit == Unit::kGroups && call.order.empty()) {
    Fail(ErrorKind::kMissingOrderBy, syntax->position,
         "Window frame of type GROUPS PRECEDING or FOLLOWING requires ORDER BY");
  }
  if (IsConstant(*offset) && IsNullOrNegative(site.context.Evaluate(*offset, syntax->position))) {
    Fail(ErrorKind::kInvalidWindowFrame, syntax->position, "Window frame offset value must not be negative or null");
  }
  return offset;
}

void AnalyzeFrame(const sql::Frame& syntax, WindowCall& call, const Site& site) {
  WindowFrame& frame = call.frame;
  frame = {static_cast<Unit>(syntax.unit), static_cast<Bound>(syntax.start.kind), static_cast<Bound>(syntax.end.kind)};
  CheckBounds(frame, syntax.position);
  frame.start_offset = AnalyzeOffset(syntax.start.offset, call, site);
  frame.end_offset = AnalyzeOffset(syntax.end.offset, call, site);
  for (ExpressionPtr* offset : {&frame.start_offset, &frame.end_offset}) {
    if (*offset && IsNumber((*offset)->type)) {
      *offset = Coerce(*offset, frame.unit == Unit::kRange ? call.order[0].expression->type : Type{TypeKind::kBigint});
    }
  }
}

/// Throws unless `window` only adds to the window that it names.
void CheckExtension(const sql::Window& window, bool base_has_order, bool base_has_frame) {
  if (!window.partition_by.empty()) {
    Fail(ErrorKind::kInvalidPartitionBy, window.position,
         "WINDOW specification with named WINDOW reference cannot specify PARTITION BY");
  }
  if (!window.order_by.empty() && base_has_order) {
    Fail(ErrorKind::kInvalidOrderBy, window.position,
         "Cannot specify ORDER BY if referenced WINDOW specifies ORDER BY");
  }
  if (base_has_frame && (window.frame || !window.order_by.empty())) {
    Fail(ErrorKind::kInvalidWindowReference, window.position, "Cannot extend named WINDOW that specifies a frame");
  }
}

void RewriteInKeys(WindowCall& call, const Grouping& grouping, Position position) {
  const auto rewrite = [&](ExpressionPtr& expression) {
    if (expression) {
      expression = grouping.Rewrite(expression, position);
    }
  };
  for (Expressions* expressions : {&call.aggregate.call.arguments, &call.partition}) {
    std::ranges::for_each(*expressions, rewrite);
  }
  for (std::vector<SortKey>* keys : {&call.aggregate.order, &call.order}) {
    std::ranges::for_each(*keys, rewrite, &SortKey::expression);
  }
  rewrite(call.aggregate.filter);
  rewrite(call.frame.start_offset);
  rewrite(call.frame.end_offset);
}

}  // namespace

void Windows::Define(const std::vector<sql::NamedWindow>& definitions, const Site& site) {
  for (const sql::NamedWindow& definition : definitions) {
    if (!named_.emplace(definition.name.Folded(), Complete(definition.window, site.Inside(Site::Within::kWindow)))
             .second) {
      Fail(ErrorKind::kDuplicateWindowName, definition.name.position, "WINDOW name '{}' specified more than once",
           definition.name.text);
    }
  }
}

Windows::Analyzed Windows::Complete(const sql::Window& window, const Site& site) const {
  Analyzed complete;
  if (window.base) {
    const auto base = named_.find(window.base->Folded());
    if (base == named_.end()) {
      Fail(ErrorKind::kInvalidWindowReference, window.base->position, "Cannot resolve WINDOW name {}",
           window.base->text);
    }
    complete = base->second;
    CheckExtension(window, !complete.call.order.empty(), complete.has_frame);
  } else {
    complete.call.partition = AnalyzeAll(window.partition_by, site);
  }
  for (const sql::SortItem& item : window.order_by) {
    complete.call.order.push_back(MakeSortKey(Analyze(*item.key, site), item));
  }
  if (window.frame) {
    AnalyzeFrame(*window.frame, complete.call, site);
    complete.has_frame = true;
  }
  return complete;
}

ExpressionPtr Windows::AddCall(const sql::Call& syntax, AggregateCall function, const Type& type, const Site& site) {
  auto [call, has_frame] = Complete(*syntax.window, site);
  const Position position = syntax.name.position();
  if (const std::string name = syntax.name.ToString(); name == "lag" || name == "lead") {
    if (call.order.empty()) {
      Fail(ErrorKind::kMissingOrderBy, position, "{} function requires an ORDER BY window clause", name);
    }
    if (has_frame) {
      Fail(ErrorKind::kInvalidWindowFrame, syntax.window->position, "Cannot specify window frame for {} function",
           name);
    }
  }
  call.aggregate = std::move(function);
  call.ignore_nulls = syntax.null_treatment == sql::NullTreatment::kIgnore;
  if (site.grouping != nullptr) {
    RewriteInKeys(call, *site.grouping, position);
  }
  for (size_t i = 0; i < calls_.size(); ++i) {
    if (AreSame(calls_[i], call)) {
      return MakeReference(columns_[i]);
    }
  }
  calls_.push_back(std::move(call));
  return MakeReference(columns_.emplace_back(site.context.NewColumn(type)));
}

RelationPtr Windows::Build(const RelationPtr& input, size_t first, size_t last) const {
  if (first == last) {
    return input;
  }
  return MakeRelation(Concatenate(input->columns, {columns_.begin() + first, columns_.begin() + last}),
                      Window{input, {calls_.begin() + first, calls_.begin() + last}});
}

}  // namespace varve::analyzer
