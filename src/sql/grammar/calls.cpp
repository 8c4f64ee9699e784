// Function calls and their windows, and the functions that have syntax of their own.

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "sql/grammar/grammar.h"

namespace varve::sql {
namespace {

SortItem ReadSortItem(Cursor& in) {
  SortItem item{ReadExpression(in)};
  item.descending = !in.Accept("ASC") && in.Accept("DESC");
  item.nulls_first = !in.Accept("NULLS LAST") && in.Accept("NULLS FIRST");
  return item;
}

FrameBound ReadFrameBound(Cursor& in) {
  using enum FrameBound::Kind;
  if (const auto kind = in.AcceptOne<FrameBound::Kind>({{"UNBOUNDED PRECEDING", kUnboundedPreceding},
                                                        {"UNBOUNDED FOLLOWING", kUnboundedFollowing},
                                                        {"CURRENT ROW", kCurrentRow}})) {
    return {*kind};
  }
  ExpressionPtr offset = ReadExpression(in);
  return {in.ExpectOne<FrameBound::Kind>({{"PRECEDING", kPreceding}, {"FOLLOWING", kFollowing}}), std::move(offset)};
}

std::optional<Frame> AcceptFrame(Cursor& in) {
  using enum Frame::Unit;
  const Position position = in.position();
  const auto unit = in.AcceptOne<Frame::Unit>({{"ROWS", kRows}, {"RANGE", kRange}, {"GROUPS", kGroups}});
  if (!unit) {
    return std::nullopt;
  }
  const bool between = in.Accept("BETWEEN");
  Frame frame{.unit = *unit, .start = ReadFrameBound(in), .position = position};
  if (between) {
    in.Expect("AND");
    frame.end = ReadFrameBound(in);
  }
  return frame;
}

ExpressionPtr AcceptFilter(Cursor& in) {
  if (!in.AcceptQuietly("FILTER (")) {
    return nullptr;
  }
  in.Expect("WHERE");
  ExpressionPtr filter = ReadExpression(in);
  in.Expect(")");
  return filter;
}

void ReadFilterAndWindow(Cursor& in, Call& call) {
  call.filter = AcceptFilter(in);
  if (in.IsAny({"IGNORE NULLS", "RESPECT NULLS"})) {
    call.null_treatment = in.ExpectOne<NullTreatment>(
        {{"IGNORE NULLS OVER", NullTreatment::kIgnore}, {"RESPECT NULLS OVER", NullTreatment::kRespect}});
  } else if (in.Is("OVER (") || (in.Is("OVER") && IsIdentifier(in.Peek(1)))) {
    in.Take();
  } else {
    return;
  }
  const Position position = in.position();
  call.window = std::make_shared<const Window>(in.Is("(") ? ReadWindow(in)
                                                          : Window{.base = ReadIdentifier(in), .position = position});
}

ExpressionPtr ReadExtract(Cursor& in, Position position) {
  static constexpr auto kFields = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"year", "year"},
      {"quarter", "quarter"},
      {"month", "month"},
      {"week", "week"},
      {"day", "day"},
      {"day_of_month", "day"},
      {"day_of_week", "day_of_week"},
      {"dow", "day_of_week"},
      {"day_of_year", "day_of_year"},
      {"doy", "day_of_year"},
      {"year_of_week", "year_of_week"},
      {"yow", "year_of_week"},
      {"hour", "hour"},
      {"minute", "minute"},
      {"second", "second"},
      {"timezone_hour", "timezone_hour"},
      {"timezone_minute", "timezone_minute"},
  });
  const Identifier field = ReadIdentifier(in);
  std::vector<std::string> names;
  for (const auto& [name, function] : kFields) {
    if (field.Folded() == name) {
      in.Expect("FROM");
      return MakeCall(position, "extract",
                      {MakeLiteral(position, Literal::Kind::kString, std::string(function)), ReadValue(in)});
    }
    names.emplace_back(name);
  }
  Fail(ErrorKind::kSyntaxError, field.position, "EXTRACT has no field '{}'{}", field.text,
       DidYouMean(field.text, names));
}

ExpressionPtr ReadTrim(Cursor& in, Position position) {
  std::optional<const char*> side;
  if (!in.IsAny({")", ",", "."}, 1)) {
    side = in.AcceptOne<const char*>({{"LEADING", "ltrim"}, {"TRAILING", "rtrim"}, {"BOTH", "trim"}});
  }
  std::vector<ExpressionPtr> arguments;
  if (!in.Is("FROM")) {
    arguments.push_back(ReadValue(in));
  }
  if (in.Accept("FROM")) {
    arguments.insert(arguments.begin(), ReadValue(in));
  } else if (side) {
    in.Unexpected();
  } else if (in.Accept(",")) {
    arguments.push_back(ReadValue(in));
  }
  return MakeCall(position, side.value_or("trim"), std::move(arguments));
}

ExpressionPtr ReadSubstring(Cursor& in, Position position) {
  std::vector<ExpressionPtr> arguments{ReadExpression(in)};
  if (in.Accept("FROM")) {
    arguments.push_back(ReadValue(in));
    if (in.Accept("FOR")) {
      arguments.push_back(ReadValue(in));
    }
  } else {
    while (in.Accept(",")) {
      arguments.push_back(ReadExpression(in));
    }
  }
  return MakeCall(position, "substring", std::move(arguments));
}

ExpressionPtr ReadPosition(Cursor& in, Position position) {
  const ExpressionPtr part = ReadValue(in);
  in.Expect("IN");
  return MakeCall(position, "strpos", {ReadValue(in), part});
}

ExpressionPtr ReadNormalize(Cursor& in, Position position) {
  const ExpressionPtr text = ReadValue(in);
  const char* form = "NFC";
  if (in.Accept(",")) {
    form = in.ExpectOne<const char*>({{"NFC", "NFC"}, {"NFD", "NFD"}, {"NFKC", "NFKC"}, {"NFKD", "NFKD"}});
  }
  return MakeCall(position, "normalize", {text, MakeLiteral(position, Literal::Kind::kString, form)});
}

ExpressionPtr ReadListagg(Cursor& in, Position position) {
  const auto text = [&](std::string value) { return MakeLiteral(position, Literal::Kind::kString, std::move(value)); };
  const auto flag = [&](bool value) { return MakeLiteral(position, Literal::Kind::kBoolean, fmt::to_string(value)); };
  Call call{.name = {{{"listagg", false, position}}}, .distinct = AcceptDistinct(in)};
  call.arguments = {ReadExpression(in), text(in.Accept(",") ? ReadString(in) : "")};
  const bool truncate = !in.Accept("ON OVERFLOW ERROR") && in.Accept("ON OVERFLOW TRUNCATE");
  call.arguments.push_back(flag(!truncate));
  call.arguments.push_back(text(truncate && IsString(in.Peek()) ? ReadString(in) : "..."));
  call.arguments.push_back(flag(truncate && in.ExpectOne<bool>({{"WITH COUNT", true}, {"WITHOUT COUNT", false}})));
  in.Expect(") WITHIN GROUP ( ORDER BY");
  call.order_by = ReadList(in, ReadSortItem);
  in.Expect(")");
  ReadFilterAndWindow(in, call);
  return MakeExpression(position, std::move(call));
}

ExpressionPtr AcceptNiladicCall(Cursor& in) {
  const bool has_precision = in.IsAny({"CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP"});
  if (!has_precision &&
      !in.IsAny({"CURRENT_DATE", "CURRENT_USER", "CURRENT_CATALOG", "CURRENT_SCHEMA", "CURRENT_PATH"})) {
    return nullptr;
  }
  const Token& name = in.Take();
  std::vector<ExpressionPtr> arguments;
  if (has_precision && in.AcceptQuietly("(")) {
    const Position position = in.position();
    arguments.push_back(MakeLiteral(position, Literal::Kind::kInteger, std::to_string(ReadInteger(in))));
    in.Expect(")");
  }
  return MakeCall(name.position, Lower(name.text), std::move(arguments));
}

}  // namespace

ExpressionPtr MakeCall(Position position, std::string name, std::vector<ExpressionPtr> arguments) {
  return MakeExpression(position, Call{{{{std::move(name), false, position}}}, std::move(arguments)});
}

ExpressionPtr ReadCall(Cursor& in, QualifiedName name) {
  const Position position = name.position();
  Call call{std::move(name)};
  in.Expect("(");
  if (!in.AcceptQuietly("*") && !in.Is(")")) {
    call.distinct = AcceptDistinct(in);
    call.arguments = ReadList(in, ReadExpression);
    call.order_by = AcceptOrderBy(in);
  }
  in.Expect(")");
  ReadFilterAndWindow(in, call);
  return MakeExpression(position, std::move(call));
}

ExpressionPtr AcceptSpecialCall(Cursor& in) {
  static constexpr auto kForms = std::to_array<std::pair<std::string_view, ExpressionPtr (*)(Cursor&, Position)>>({
      {"EXTRACT (", ReadExtract},
      {"TRIM (", ReadTrim},
      {"SUBSTRING (", ReadSubstring},
      {"POSITION (", ReadPosition},
      {"NORMALIZE (", ReadNormalize},
  });
  const Position position = in.position();
  for (const auto& [opening, read] : kForms) {
    if (in.AcceptQuietly(opening)) {
      ExpressionPtr call = read(in, position);
      in.Expect(")");
      return call;
    }
  }
  if (in.Peek().kind != Token::Kind::kReservedWord) {
    return nullptr;
  }
  if (in.AcceptQuietly("LISTAGG (")) {
    return ReadListagg(in, position);
  }
  ExpressionPtr call = AcceptNiladicCall(in);
  return call ? call : AcceptJsonCall(in);
}

std::vector<SortItem> AcceptOrderBy(Cursor& in) {
  return in.Accept("ORDER BY") ? ReadList(in, ReadSortItem) : std::vector<SortItem>();
}

Window ReadWindow(Cursor& in) {
  Window window{.position = in.position()};
  in.Expect("(");
  if (IsIdentifier(in.Peek()) && !in.IsAny({"PARTITION BY", "ROWS", "RANGE", "GROUPS", "MEASURES"})) {
    in.MarkBareAlias();
    window.base = ReadIdentifier(in);
  }
  if (in.Accept("PARTITION BY")) {
    window.partition_by = ReadList(in, ReadExpression);
  }
  window.order_by = AcceptOrderBy(in);
  window.frame = AcceptFrame(in);
  if (in.IsAny({"MEASURES", "AFTER MATCH", "INITIAL", "SEEK", "PATTERN"})) {
    Fail(ErrorKind::kNotSupported, in.position(), "Row patterns (MATCH_RECOGNIZE) are not supported in a window");
  }
  in.Expect(")");
  return window;
}

bool AcceptDistinct(Cursor& in) {
  // ALL is not reserved, so it may be a column.
  if (!in.IsAny({",", ")", ".", "FROM", "AS"}, 1) && in.AcceptQuietly("ALL")) {
    return false;
  }
  return in.AcceptQuietly("DISTINCT");
}

}  // namespace varve::sql
