#include "sql/json_path.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <optional>
#include <utility>

#include "base/number_text.h"
#include "base/text_cursor.h"

namespace varve::sql {
namespace {

using Op = JsonPath::Op;
using Step = JsonPath::Step;
using Spellings = std::initializer_list<std::pair<std::string_view, Op>>;

constexpr std::string_view kSpace = " \t\r\n";

// Paths are read and evaluated by recursion.
constexpr int kMaxNesting = 50;
constexpr int kMaxOperators = 500;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsNamePart(char c) { return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool IsPredicate(const Step& step) { return step.op >= Op::kEqual; }

/// Reads predicates and values with one grammar, since a parenthesis may open either, and then checks which it got.
class PathParser {
 public:
  PathParser(std::string_view text, Position position) : text_(text), cursor_(text), position_(position) {}

  JsonPath Parse() {
    JsonPath path{.lax = Accept("lax")};
    if (!path.lax && !Accept("strict")) {
      Refuse("'lax' or 'strict'");
    }
    path.root = ReadValue();
    if (!Rest().empty()) {
      Refuse("the end of the path");
    }
    return path;
  }

 private:
  /// The text that is yet to be read, after any white space.
  std::string_view Rest() {
    cursor_.Next(cursor_.rest().find_first_not_of(kSpace));
    return cursor_.rest();
  }

  /// The name that starts right here, if any.
  std::string_view NextName() const {
    const std::string_view rest = cursor_.rest();
    return rest.empty() || IsDigit(rest[0])
               ? ""
               : std::string_view(rest.begin(), std::ranges::find_if_not(rest, IsNamePart));
  }

  bool Accept(std::string_view token) {
    return Rest().starts_with(token) && (!IsNamePart(token[0]) || NextName() == token) && cursor_.Take(token);
  }

  std::optional<Op> AcceptOne(Spellings spellings) {
    for (const auto& [token, op] : spellings) {
      if (Accept(token)) {
        return op;
      }
    }
    return std::nullopt;
  }

  void Expect(std::string_view token) {
    if (!Accept(token)) {
      Refuse(fmt::format("'{}'", token));
    }
  }

  [[noreturn]] void Refuse(std::string_view expected) {
    const std::string place = Rest().empty() ? "at its end" : fmt::format("before '{:.200}'", Rest());
    Fail(ErrorKind::kSyntaxError, position_, "JSON path '{:.200}' needs {} {}", text_, expected, place);
  }

  [[noreturn]] void RefuseFeature(std::string_view feature) const {
    Fail(ErrorKind::kNotSupported, position_, "{} in a JSON path is not supported", feature);
  }

  Step Checked(Step step, bool predicate) {
    if (IsPredicate(step) != predicate) {
      Refuse(predicate ? "a comparison" : "a value in place of the comparison");
    }
    return step;
  }

  Step Make(Op op, Step first, std::optional<Step> second = std::nullopt) {
    if (++operators_ > kMaxOperators) {
      RefuseFeature(fmt::format("Having more than {} steps", kMaxOperators));
    }
    const bool joins_predicates = op >= Op::kIsUnknown;
    Step step{op};
    step.operands.push_back(Checked(std::move(first), joins_predicates));
    if (second) {
      step.operands.push_back(Checked(*std::move(second), joins_predicates || op == Op::kFilter));
    }
    return step;
  }

  Step ReadChain(Spellings operators, Step (PathParser::*read_operand)()) {
    Step step = (this->*read_operand)();
    while (const std::optional<Op> op = AcceptOne(operators)) {
      step = Make(*op, std::move(step), (this->*read_operand)());
    }
    return step;
  }

  Step ReadValue() { return Checked(ReadOr(), false); }
  Step ReadOr() { return ReadChain({{"||", Op::kOr}}, &PathParser::ReadAnd); }
  Step ReadAnd() { return ReadChain({{"&&", Op::kAnd}}, &PathParser::ReadTest); }
  Step ReadSum() { return ReadChain({{"+", Op::kAdd}, {"-", Op::kSubtract}}, &PathParser::ReadProduct); }
  Step ReadProduct() {
    return ReadChain({{"*", Op::kMultiply}, {"/", Op::kDivide}, {"%", Op::kModulus}}, &PathParser::ReadSigned);
  }

  Step ReadTest() {
    Step left = ReadSum();
    if (const std::optional<Op> op = AcceptOne({{"==", Op::kEqual},
                                                {"<>", Op::kNotEqual},
                                                {"!=", Op::kNotEqual},
                                                {"<=", Op::kLessOrEqual},
                                                {"<", Op::kLess},
                                                {">=", Op::kGreaterOrEqual},
                                                {">", Op::kGreater}})) {
      return Make(*op, std::move(left), ReadSum());
    }
    if (Accept("starts")) {
      Expect("with");
      Step prefix = ReadPrimary();
      if (prefix.op != Op::kVariable && !std::holds_alternative<std::string>(prefix.value)) {
        Refuse("a string or a variable");
      }
      return Make(Op::kStartsWith, std::move(left), std::move(prefix));
    }
    if (Accept("is")) {
      Expect("unknown");
      return Make(Op::kIsUnknown, std::move(left));
    }
    if (Accept("like_regex")) {
      RefuseFeature("like_regex");
    }
    return left;
  }

  Step ReadSigned() {
    if (++nesting_ > kMaxNesting) {
      RefuseFeature(fmt::format("Nesting more than {} deep", kMaxNesting));
    }
    const std::optional<Op> op =
        AtNumber() ? std::nullopt : AcceptOne({{"+", Op::kPlus}, {"-", Op::kNegate}, {"!", Op::kNot}});
    Step step = op ? Make(*op, ReadSigned()) : ReadAccessors(ReadPrimary());
    --nesting_;
    return step;
  }

  Step ReadAccessors(Step step) {
    while (true) {
      if (Accept("..")) {
        step = Make(Op::kDescendants, std::move(step));
        step.name = ReadKey();
      } else if (Accept(".")) {
        step = ReadMemberOrMethod(std::move(step));
      } else if (Accept("[")) {
        step = Make(Op::kElements, std::move(step));
        ReadSubscripts(step.operands);
      } else if (Accept("?")) {
        Expect("(");
        step = Make(Op::kFilter, std::move(step), ReadOr());
        Expect(")");
      } else {
        return step;
      }
    }
  }

  Step ReadMemberOrMethod(Step base) {
    if (Accept("*")) {
      return Make(Op::kMembers, std::move(base));
    }
    const TextCursor start = cursor_;
    if (Accept("datetime") && Accept("(")) {
      RefuseFeature("datetime()");
    }
    cursor_ = start;
    const std::optional<Op> method = AcceptOne({{"abs", Op::kAbs},
                                                {"ceiling", Op::kCeiling},
                                                {"double", Op::kDouble},
                                                {"floor", Op::kFloor},
                                                {"keyvalue", Op::kKeyValue},
                                                {"size", Op::kSize},
                                                {"type", Op::kType}});
    if (method && Accept("(")) {
      Expect(")");
      return Make(*method, std::move(base));
    }
    cursor_ = start;
    Step member = Make(Op::kMember, std::move(base));
    member.name = ReadKey();
    return member;
  }

  void ReadSubscripts(std::vector<Step>& subscripts) {
    if (!Accept("*")) {
      do {
        Step from = ReadValue();
        subscripts.push_back(Accept("to") ? Make(Op::kRange, std::move(from), ReadValue()) : std::move(from));
      } while (Accept(","));
    }
    Expect("]");
  }

  Step ReadPrimary() {
    if (AtNumber()) {
      return ReadNumber();
    }
    if (Rest().starts_with('"')) {
      return {.value = ReadKey()};
    }
    if (Accept("$")) {
      const std::string name(cursor_.Next(NextName().size()));
      return {.op = name.empty() ? Op::kDocument : Op::kVariable, .name = name};
    }
    if (const std::optional<Op> op = AcceptOne({{"@", Op::kCurrent}, {"last", Op::kLast}, {"null", Op::kLiteral}})) {
      return {*op};
    }
    if (const bool truth = Accept("true"); truth || Accept("false")) {
      return {.value = truth};
    }
    const bool exists = Accept("exists");
    if (!Accept("(")) {
      Refuse(exists ? "'('" : "a value");
    }
    Step inner = ReadOr();
    Expect(")");
    return exists ? Make(Op::kExists, std::move(inner)) : std::move(inner);
  }

  /// A name, or any text in double quotes.
  std::string ReadKey() {
    if (!Accept("\"")) {
      if (NextName().empty()) {
        Refuse("a name, or a key in double quotes,");
      }
      return std::string(cursor_.Next(NextName().size()));
    }
    std::string key;
    while (true) {
      key += cursor_.Next(cursor_.rest().find('"'));
      Expect("\"");
      if (!cursor_.Take('"')) {
        return key;
      }
      key += '"';
    }
  }

  /// A minus belongs to the number after it, so `-1.5.abs()` is 1.5.
  bool AtNumber() {
    TextCursor ahead(Rest());
    ahead.Take('-');
    ahead.Next(ahead.rest().find_first_not_of(kSpace));
    ahead.Take('.');
    return !ahead.Digits().empty();
  }

  Step ReadNumber() {
    const std::string sign = Accept("-") ? "-" : "";
    TextCursor ahead(Rest());
    ahead.Digits();
    const bool has_point = ahead.Take('.');
    ahead.Digits();
    const bool has_exponent = ahead.Take('e') || ahead.Take('E');
    if (has_exponent) {
      ahead.TakeSign();
      ahead.Digits();
    }
    const std::string text = sign + std::string(cursor_.rest().data(), ahead.rest().data());
    Step literal;
    if (has_exponent) {
      literal.value = ParseDouble(text).transform([](double number) { return Value(number); }).value_or(Value());
    } else if (const std::optional<int64_t> integer = ParseInteger(text)) {
      literal.value = *integer;
    } else if (const auto decimal = has_point ? ParseDecimalLiteral(text) : std::nullopt) {
      literal = {.value = decimal->unscaled, .precision = decimal->precision, .scale = decimal->scale};
    }
    if (literal.value.is_null()) {
      Refuse("a number that is in range");
    }
    cursor_ = ahead;
    return literal;
  }

  std::string_view text_;
  TextCursor cursor_;
  Position position_;
  int nesting_ = 0;
  int operators_ = 0;
};

}  // namespace

JsonPath ParseJsonPath(std::string_view text, Position position) { return PathParser(text, position).Parse(); }

}  // namespace varve::sql
