#include "analyzer/json_calls.h"

#include <algorithm>
#include <utility>

#include "analyzer/coercion.h"
#include "analyzer/iceberg_types.h"
#include "analyzer/overloads.h"
#include "analyzer/type_rules.h"
#include "base/text.h"
#include "sql/json_path.h"

namespace varve::analyzer {
namespace {

using sql::JsonCall;
using sql::JsonFormat;
using Op = sql::JsonPath::Op;
using Step = sql::JsonPath::Step;
using enum TypeKind;

bool IsDateOrTime(const Type& type) { return HasDate(type) || IsTimeOfDay(type); }

bool IsEncoding(JsonFormat format) { return format >= JsonFormat::kUtf8; }

ExpressionPtr WidthOf(JsonFormat format) {
  return MakeBigint(IsEncoding(format) ? 1 << (std::to_underlying(format) - std::to_underlying(JsonFormat::kUtf8)) : 1);
}

/// What JSON_QUERY, JSON_OBJECT and JSON_ARRAY give is JSON to the call around them, with no FORMAT written.
JsonFormat FormatOf(const JsonCall::Argument& argument) {
  const auto* call = std::get_if<JsonCall>(&argument.value->node);
  if (argument.format != JsonFormat::kUnstated || call == nullptr || call->function == JsonCall::Function::kExists ||
      call->function == JsonCall::Function::kValue) {
    return argument.format;
  }
  return std::max(call->returning_format, JsonFormat::kJson);
}

bool IsNeverNumber(const Step& step) {
  return step.op == Op::kType || std::holds_alternative<std::string>(step.value) ||
         std::holds_alternative<bool>(step.value);
}

class JsonCallAnalyzer {
 public:
  JsonCallAnalyzer(const JsonCall& call, Position position, const Site& site)
      : call_(call), position_(position), site_(site) {}

  ExpressionPtr Run() const {
    switch (call_.function) {
      case JsonCall::Function::kExists:
        return PathCall({kBoolean});
      case JsonCall::Function::kValue:
        return PathCall(ScalarType());
      case JsonCall::Function::kQuery:
        return Output(PathCall(Type::Varchar()));
      case JsonCall::Function::kArray:
        return Output(Array());
      default:
        return Output(Object());
    }
  }

 private:
  ExpressionPtr Bind(std::string_view name, const Expressions& arguments) const {
    return BindCall(site_.context.functions(), name, arguments, position_);
  }

  Type Returned() const { return call_.returning ? ResolveType(*call_.returning) : Type::Varchar(); }

  Type ScalarType() const {
    Type type = Returned();
    if (!IsText(type) && !IsNumber(type) && !IsDateOrTime(type) && type.kind != kBoolean) {
      Fail(ErrorKind::kTypeMismatch, position_, "JSON_VALUE cannot return {}", type.ToString());
    }
    return type;
  }

  ExpressionPtr Output(const ExpressionPtr& text) const {
    const Type type = Returned();
    if (type.kind == kVarbinary) {
      return Bind("$json_output", {text, WidthOf(call_.returning_format)});
    }
    if (!IsText(type) || IsEncoding(call_.returning_format)) {
      Fail(ErrorKind::kTypeMismatch, position_, "Cannot return JSON as {}{}", type.ToString(),
           IsText(type) ? " with an ENCODING" : "");
    }
    return Coerce(text, type);
  }

  /// An argument that spells JSON.
  ExpressionPtr Input(const JsonCall::Argument& argument) const {
    const ExpressionPtr value = Analyze(*argument.value, site_);
    const TypeKind kind = value->type.kind;
    const JsonFormat format = FormatOf(argument);
    if (kind == kVarbinary) {
      return Bind("$json_input", {value, WidthOf(format)});
    }
    if (kind != kUnknown && (kind != kVarchar || IsEncoding(format))) {
      Fail(ErrorKind::kTypeMismatch, argument.value->position, "Cannot read input of type {} as JSON{}{}",
           value->type.ToString(), IsEncoding(format) ? " with an ENCODING" : "",
           kind == kJson ? ". Give its text, with json_format" : "");
    }
    return Bind("$json_input", {Coerce(value, Type::Varchar())});
  }

  /// An element, a member's value or a passed value. One of a type that JSON lacks becomes text.
  ExpressionPtr Item(const JsonCall::Argument& argument, bool keeps_times = false) const {
    if (FormatOf(argument) != JsonFormat::kUnstated) {
      return Input(argument);
    }
    ExpressionPtr value = Analyze(*argument.value, site_);
    const Type& type = value->type;
    if (IsNumber(type) || IsText(type) || type.kind == kBoolean || (keeps_times && IsDateOrTime(type))) {
      return value;
    }
    if (!CanCast(type, Type::Varchar())) {
      Fail(ErrorKind::kNotSupported, argument.value->position,
           "A value of type {} cannot be used as JSON. Give its text, with FORMAT JSON", type.ToString());
    }
    return Coerce(value, Type::Varchar());
  }

  ExpressionPtr Array() const {
    Expressions arguments = {MakeBoolean(call_.absent_on_null)};
    for (const JsonCall::Argument& element : call_.arguments) {
      arguments.push_back(Item(element));
    }
    return Bind("$json_array", arguments);
  }

  ExpressionPtr Object() const {
    Expressions arguments = {MakeBoolean(call_.absent_on_null), MakeBoolean(call_.unique_keys)};
    for (const JsonCall::Argument& member : call_.arguments) {
      const ExpressionPtr key = Analyze(*member.key, site_);
      if (!IsText(key->type)) {
        Fail(ErrorKind::kInvalidFunctionArgument, member.key->position, "A key in JSON_OBJECT must be text, not {}",
             key->type.ToString());
      }
      if (call_.unique_keys && FormatOf(member) != JsonFormat::kUnstated) {
        Fail(ErrorKind::kNotSupported, position_, "WITH UNIQUE KEYS is not supported where a value is itself JSON");
      }
      arguments.insert(arguments.end(), {key, Item(member)});
    }
    return Bind("$json_object", arguments);
  }

  ExpressionPtr Fallback(const JsonCall::Behavior& behavior, const Type& type) const {
    using Kind = JsonCall::Behavior::Kind;
    switch (behavior.kind) {
      case Kind::kTrue:
      case Kind::kFalse:
        return MakeBoolean(behavior.kind == Kind::kTrue);
      case Kind::kEmptyArray:
        return MakeText("[]");
      case Kind::kEmptyObject:
        return MakeText("{}");
      case Kind::kDefault: {
        const ExpressionPtr value = Analyze(*behavior.value, site_);
        if (!CanCoerce(value->type, type)) {
          Fail(ErrorKind::kTypeMismatch, behavior.value->position, "The DEFAULT of JSON_VALUE must be {}, not {}",
               type.ToString(), value->type.ToString());
        }
        return Coerce(value, type);
      }
      default:
        return MakeNull(type);
    }
  }

  void CheckPath(const Step& step, const std::vector<std::string>& variables) const {
    if (step.op == Op::kVariable && !std::ranges::contains(variables, step.name)) {
      const std::string hint = fmt::format(". Write it as \"{}\" after PASSING, to keep its case", step.name);
      Fail(ErrorKind::kInvalidPath, position_, "No value is passed for parameter {}{}", step.name,
           std::ranges::contains(variables, Upper(step.name)) ? hint : "");
    }
    for (const Step& operand : step.operands) {
      if (step.op >= Op::kAbs && step.op <= Op::kModulus && IsNeverNumber(operand)) {
        Fail(ErrorKind::kInvalidPath, position_, "JSON path '{}' does arithmetic on what is not a number", call_.path);
      }
      CheckPath(operand, variables);
    }
  }

  ExpressionPtr PathCall(const Type& type) const {
    if (call_.wrapper != JsonCall::Wrapper::kNone && call_.quotes != JsonCall::Quotes::kUnstated) {
      Fail(ErrorKind::kInvalidFunctionArgument, position_, "JSON_QUERY cannot have both a WRAPPER and QUOTES");
    }
    JsonPathClauses clauses{.function = call_.function,
                            .path = call_.path,
                            .wrapper = call_.wrapper,
                            .omits_quotes = call_.quotes == JsonCall::Quotes::kOmit,
                            .fails_on_empty = call_.on_empty.kind == JsonCall::Behavior::Kind::kError,
                            .fails_on_error = call_.on_error.kind == JsonCall::Behavior::Kind::kError};
    Expressions arguments = {nullptr, Input(call_.arguments[0]), Fallback(call_.on_empty, type),
                             Fallback(call_.on_error, type)};
    for (const JsonCall::Argument& passed : std::span(call_.arguments).subspan(1)) {
      const std::string& name = std::get<sql::Literal>(passed.key->node).text;
      if (std::ranges::contains(clauses.variables, name)) {
        Fail(ErrorKind::kInvalidPath, passed.key->position, "Parameter {} is passed more than once", name);
      }
      clauses.variables.push_back(name);
      arguments.push_back(Item(passed, true));
    }
    CheckPath(sql::ParseJsonPath(call_.path, position_).root, clauses.variables);
    arguments[0] = clauses.ToLiteral();
    return Bind("$json_path", arguments);
  }

  const JsonCall& call_;
  Position position_;
  const Site& site_;
};

}  // namespace

ExpressionPtr JsonPathClauses::ToLiteral() const {
  const Type text = Type::Varchar();
  const Type type =
      Type::Row({{kBigint}, text, Type::Array(text), {kBigint}, {kBoolean}, {kBoolean}, {kBoolean}},
                {"function", "path", "variables", "wrapper", "omits_quotes", "fails_on_empty", "fails_on_error"});
  return MakeLiteral(
      type, std::vector<Value>{int64_t{std::to_underlying(function)}, path,
                               std::vector<Value>(variables.begin(), variables.end()),
                               int64_t{std::to_underlying(wrapper)}, omits_quotes, fails_on_empty, fails_on_error});
}

JsonPathClauses JsonPathClauses::FromValue(const Value& row) {
  const std::vector<Value>& fields = row.items();
  std::vector<std::string> variables(fields[2].items().size());
  std::ranges::transform(fields[2].items(), variables.begin(), &Value::bytes);
  return {static_cast<JsonCall::Function>(fields[0].integer()),
          fields[1].bytes(),
          std::move(variables),
          static_cast<JsonCall::Wrapper>(fields[3].integer()),
          fields[4].boolean(),
          fields[5].boolean(),
          fields[6].boolean()};
}

ExpressionPtr AnalyzeJsonCall(const JsonCall& call, Position position, const Site& site) {
  return JsonCallAnalyzer(call, position, site).Run();
}

}  // namespace varve::analyzer
