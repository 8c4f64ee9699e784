#include "analyzer/signature.h"

#include <cctype>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"

namespace varve::analyzer {
namespace {

class SignatureParser {
 public:
  explicit SignatureParser(const Function& function) : function_(function), rest_(function.signature) {}

  Overload Parse() {
    Overload overload{&function_};
    Expect("(");
    if (!Accept(")")) {
      do {
        overload.parameters.push_back(ParseType());
      } while (Accept(","));
      overload.variadic = Accept("...");
      Expect(")");
    }
    Expect("->");
    overload.result = ParseType();
    Require(Trim(rest_).empty());
    return overload;
  }

 private:
  void Require(bool holds) const {
    if (!holds) {
      Bug(fmt::format("malformed signature of {}: {}", function_.names, function_.signature));
    }
  }

  bool Accept(std::string_view token) {
    rest_ = Trim(rest_);
    if (!rest_.starts_with(token)) {
      return false;
    }
    rest_.remove_prefix(token.size());
    return true;
  }

  void Expect(std::string_view token) { Require(Accept(token)); }

  std::string_view ParseWord() {
    rest_ = Trim(rest_);
    size_t size = 0;
    while (size < rest_.size() && (std::isalnum(rest_[size]) != 0 || rest_[size] == '_')) {
      ++size;
    }
    Require(size > 0);
    const std::string_view word = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return word;
  }

  TypePattern ParseType() {
    for (const TypeKind kind : {TypeKind::kIntervalDaySecond, TypeKind::kIntervalYearMonth}) {
      if (Accept(NameOf(kind))) {
        return {.kind = kind};
      }
    }
    const std::string_view word = ParseWord();
    if (word == "any") {
      return {.shape = TypePattern::Shape::kAny};
    }
    if (std::isupper(word[0]) != 0) {
      // Every type that a value can have is comparable.
      Accept(":comparable");
      return {.shape = TypePattern::Shape::kVariable, .variable = word, .orderable = Accept(":orderable")};
    }
    if (word == "function" || word == "unknown") {
      return ParseParameters(word == "function" ? TypeKind::kFunction : TypeKind::kUnknown);
    }
    if (const std::optional<TypeKind> kind = KindNamed(word)) {
      return ParseParameters(*kind);
    }
    TypePattern field = ParseType();
    field.field_name = word;
    return field;
  }

  TypePattern ParseParameters(TypeKind kind) {
    TypePattern pattern{.kind = kind};
    if (Accept("(")) {
      do {
        if (kind >= TypeKind::kArray) {
          pattern.children.push_back(ParseType());
        } else {
          pattern.numbers.push_back(ParseSum());
        }
      } while (Accept(","));
      Expect(")");
    }
    if (Accept("with time zone")) {
      pattern.kind = kind == TypeKind::kTime ? TypeKind::kTimeWithZone : TypeKind::kTimestampWithZone;
    }
    return pattern;
  }

  Formula ParseSum() {
    Formula sum = ParseProduct();
    while (true) {
      const bool adds = Accept("+");
      if (!adds && !Accept("-")) {
        return sum;
      }
      sum = {.kind = adds ? Formula::Kind::kAdd : Formula::Kind::kSubtract, .operands = {sum, ParseProduct()}};
    }
  }

  Formula ParseProduct() {
    Formula product = ParseFactor();
    while (Accept("*")) {
      product = {.kind = Formula::Kind::kMultiply, .operands = {product, ParseFactor()}};
    }
    return product;
  }

  Formula ParseFactor() {
    if (Accept("(")) {
      Formula inner = ParseSum();
      Expect(")");
      return inner;
    }
    const std::string_view word = ParseWord();
    if (const std::optional<int64_t> number = ParseInteger(word)) {
      return {.number = *number};
    }
    if (word != "min" && word != "max") {
      return {.kind = Formula::Kind::kVariable, .variable = word};
    }
    Expect("(");
    Formula extreme = ParseSum();
    while (Accept(",")) {
      extreme = {.kind = word == "min" ? Formula::Kind::kMin : Formula::Kind::kMax, .operands = {extreme, ParseSum()}};
    }
    Expect(")");
    return extreme;
  }

  const Function& function_;
  std::string_view rest_;
};

}  // namespace

Overload ParseSignature(const Function& function) { return SignatureParser(function).Parse(); }

}  // namespace varve::analyzer
