// JSON_EXISTS, JSON_VALUE, JSON_QUERY, JSON_OBJECT and JSON_ARRAY.

#include <utility>

#include "base/text.h"
#include "sql/grammar/grammar.h"

namespace varve::sql {
namespace {

using Function = JsonCall::Function;
using Behavior = JsonCall::Behavior;

JsonFormat AcceptFormat(Cursor& in) {
  using enum JsonFormat;
  if (!in.Accept("FORMAT JSON")) {
    return kUnstated;
  }
  return in.Accept("ENCODING") ? in.ExpectOne<JsonFormat>({{"UTF8", kUtf8}, {"UTF16", kUtf16}, {"UTF32", kUtf32}})
                               : kJson;
}

JsonCall::Argument ReadJsonValue(Cursor& in) { return {ReadExpression(in), AcceptFormat(in)}; }

JsonCall::Argument ReadMember(Cursor& in) {
  const bool has_keyword = !in.IsAny({"VALUE", ":", ".", "||"}, 1) && in.AcceptQuietly("KEY");
  const ExpressionPtr key = ReadExpression(in);
  if (has_keyword || !in.Accept(":")) {
    in.Expect("VALUE");
  }
  JsonCall::Argument member = ReadJsonValue(in);
  member.key = key;
  return member;
}

void ReadInputAndPath(Cursor& in, JsonCall& call) {
  call.arguments.push_back(ReadJsonValue(in));
  in.Expect(",");
  call.path = ReadString(in);
  if (!in.Accept("PASSING")) {
    return;
  }
  do {
    JsonCall::Argument argument = ReadJsonValue(in);
    in.Expect("AS");
    const Identifier name = ReadIdentifier(in);
    argument.key = MakeLiteral(name.position, Literal::Kind::kString, name.quoted ? name.text : Upper(name.text));
    call.arguments.push_back(std::move(argument));
  } while (in.Accept(","));
}

void ReadContents(Cursor& in, JsonCall& call) {
  const bool is_object = call.function == Function::kObject;
  call.absent_on_null = !is_object;
  if (in.IsAny({")", "RETURNING"})) {
    return;
  }
  call.arguments = ReadList(in, is_object ? ReadMember : ReadJsonValue);
  call.absent_on_null = in.AcceptOne<bool>({{"NULL ON NULL", false}, {"ABSENT ON NULL", true}}).value_or(!is_object);
  if (is_object) {
    call.unique_keys = in.AcceptOne<bool>({{"WITH UNIQUE KEYS", true},
                                           {"WITH UNIQUE", true},
                                           {"WITHOUT UNIQUE KEYS", false},
                                           {"WITHOUT UNIQUE", false}})
                           .value_or(false);
  }
}

void ReadWrapperAndQuotes(Cursor& in, JsonCall& call) {
  using enum JsonCall::Wrapper;
  if (const auto wrapper = in.AcceptOne<JsonCall::Wrapper>({{"WITHOUT", kNone},
                                                            {"WITH CONDITIONAL", kConditional},
                                                            {"WITH UNCONDITIONAL", kUnconditional},
                                                            {"WITH", kUnconditional}})) {
    call.wrapper = *wrapper;
    in.Accept("ARRAY");
    in.Expect("WRAPPER");
  }
  if (const auto quotes = in.AcceptOne<JsonCall::Quotes>(
          {{"KEEP QUOTES", JsonCall::Quotes::kKeep}, {"OMIT QUOTES", JsonCall::Quotes::kOmit}})) {
    call.quotes = *quotes;
    in.Accept("ON SCALAR STRING");
  }
}

std::optional<Behavior> AcceptBehavior(Cursor& in, Function function) {
  using enum Behavior::Kind;
  std::optional<Behavior::Kind> kind;
  if (function == Function::kExists) {
    kind = in.AcceptOne<Behavior::Kind>({{"TRUE", kTrue}, {"FALSE", kFalse}, {"UNKNOWN", kNull}, {"ERROR", kError}});
  } else if (function == Function::kValue) {
    kind = in.AcceptOne<Behavior::Kind>({{"NULL", kNull}, {"ERROR", kError}, {"DEFAULT", kDefault}});
  } else {
    kind = in.AcceptOne<Behavior::Kind>(
        {{"NULL", kNull}, {"ERROR", kError}, {"EMPTY ARRAY", kEmptyArray}, {"EMPTY OBJECT", kEmptyObject}});
  }
  if (!kind) {
    return std::nullopt;
  }
  return Behavior{*kind, kind == kDefault ? ReadExpression(in) : nullptr};
}

void ReadBehaviors(Cursor& in, JsonCall& call) {
  std::optional<Behavior> behavior = AcceptBehavior(in, call.function);
  if (call.function == Function::kExists) {
    call.on_error.kind = Behavior::Kind::kFalse;
  } else if (behavior && in.Accept("ON EMPTY")) {
    call.on_empty = *behavior;
    behavior = AcceptBehavior(in, call.function);
  }
  if (behavior) {
    in.Expect("ON ERROR");
    call.on_error = *behavior;
  }
}

}  // namespace

ExpressionPtr AcceptJsonCall(Cursor& in) {
  using enum JsonCall::Function;
  if (!in.IsAny({"JSON_EXISTS", "JSON_VALUE", "JSON_QUERY", "JSON_OBJECT", "JSON_ARRAY"})) {
    return nullptr;
  }
  const Position position = in.position();
  JsonCall call{in.ExpectOne<Function>({{"JSON_EXISTS (", kExists},
                                        {"JSON_VALUE (", kValue},
                                        {"JSON_QUERY (", kQuery},
                                        {"JSON_OBJECT (", kObject},
                                        {"JSON_ARRAY (", kArray}})};
  const bool has_path = call.function != kObject && call.function != kArray;
  if (has_path) {
    ReadInputAndPath(in, call);
  } else {
    ReadContents(in, call);
  }
  if (call.function != kExists && in.Accept("RETURNING")) {
    call.returning = std::make_shared<const TypeName>(ReadType(in));
    if (call.function != kValue) {
      call.returning_format = AcceptFormat(in);
    }
  }
  if (call.function == kQuery) {
    ReadWrapperAndQuotes(in, call);
  }
  if (has_path) {
    ReadBehaviors(in, call);
  }
  in.Expect(")");
  return MakeExpression(position, std::move(call));
}

}  // namespace varve::sql
