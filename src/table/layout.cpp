#include "table/layout.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/text_cursor.h"

namespace varve::table {
namespace {

using iceberg::Schema;
using iceberg::Transform;
using iceberg::TransformKind;

constexpr ErrorKind kInvalid = ErrorKind::kInvalidTableProperty;

constexpr std::pair<std::string_view, TransformKind> kTransforms[] = {
    {"identity", TransformKind::kIdentity}, {"bucket", TransformKind::kBucket}, {"truncate", TransformKind::kTruncate},
    {"year", TransformKind::kYear},         {"month", TransformKind::kMonth},   {"day", TransformKind::kDay},
    {"hour", TransformKind::kHour},         {"void", TransformKind::kVoid},
};

bool TakesParameter(TransformKind kind) { return kind == TransformKind::kBucket || kind == TransformKind::kTruncate; }
bool IsUnitOfTime(TransformKind kind) { return kind >= TransformKind::kYear && kind <= TransformKind::kHour; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsPlain(char c) { return IsDigit(c) || (c >= 'a' && c <= 'z') || c == '_'; }
bool IsWordByte(char c) { return IsPlain(c) || (c >= 'A' && c <= 'Z') || static_cast<unsigned char>(c) > 0x7F; }

/// Reads one field of a partition spec or sort order.
class FieldParser {
 public:
  /// `noun` is what messages call the field.
  FieldParser(const Schema& schema, std::string_view text, std::string_view noun)
      : schema_(schema), text_(text), noun_(noun), cursor_(text) {}

  iceberg::PartitionField PartitionField() {
    const iceberg::SortField term = Term();
    Expect(Trim(cursor_.rest()).empty());
    return {.source_id = term.source_id, .transform = term.transform};
  }

  iceberg::SortField SortField() {
    iceberg::SortField field = Term();
    field.descending = !TakeWord("asc") && TakeWord("desc");
    field.nulls_first = !field.descending;
    if (TakeWord("nulls")) {
      field.nulls_first = TakeWord("first");
      Expect(field.nulls_first || TakeWord("last"));
    }
    Expect(Trim(cursor_.rest()).empty());
    return field;
  }

 private:
  iceberg::SortField Term() {
    const TextCursor start = cursor_;
    const std::string function = Lower(Word());
    if (!Take('(')) {
      cursor_ = start;
      return {.source_id = Column()};
    }
    iceberg::SortField term{.transform = {.kind = KindNamed(function)}};
    const bool has_parameter = TakesParameter(term.transform.kind);
    // Spark puts the number first.
    const bool number_first = has_parameter && TakeParameter(term.transform);
    Expect(!number_first || Take(','));
    term.source_id = Column();
    Expect(!has_parameter || number_first || (Take(',') && TakeParameter(term.transform)));
    Expect(Take(')'));
    return term;
  }

  TransformKind KindNamed(const std::string& function) const {
    std::vector<std::string> names;
    for (const auto& [name, kind] : kTransforms) {
      const std::string& known = names.emplace_back(name);
      // Spark's names for the units of time are plural.
      if (function == known || (function == known + "s" && IsUnitOfTime(kind))) {
        return kind;
      }
    }
    Fail(kInvalid, "Invalid {} '{}': there is no transform '{}'{}", noun_, text_, function,
         DidYouMean(function, names));
  }

  bool TakeParameter(Transform& transform) {
    SkipSpace();
    const std::optional<int64_t> number = cursor_.Number(1, 18);
    if (number && (*number == 0 || *number > INT32_MAX)) {
      Fail(kInvalid, "Invalid {} '{}': the number must be from 1 to {}", noun_, text_, INT32_MAX);
    }
    transform.parameter = static_cast<int>(number.value_or(0));
    return number.has_value();
  }

  int Column() {
    std::vector<std::string> path;
    do {
      path.push_back(Name());
    } while (Take('.'));
    const std::string dotted = fmt::to_string(fmt::join(path, "."));
    const iceberg::Field* field = schema_.FindField(path);
    if (field == nullptr && path.size() == 1) {
      field = FindQuotedPath(dotted);
    }
    if (field == nullptr) {
      std::vector<std::string> names;
      names.reserve(schema_.fields().size());
      for (const iceberg::Field& column : schema_.fields()) {
        names.push_back(column.name);
      }
      Fail(kInvalid, "Invalid {} '{}': column '{}' does not exist{}", noun_, text_, dotted, DidYouMean(dotted, names));
    }
    return field->id;
  }

  /// Trino puts one pair of quotes around the whole path of a nested field.
  const iceberg::Field* FindQuotedPath(std::string_view dotted) const {
    std::vector<std::string> path(1);
    for (const char c : dotted) {
      if (c == '.') {
        path.emplace_back();
      } else {
        path.back() += c;
      }
    }
    return schema_.FindField(path);
  }

  std::string Name() {
    if (!Take('"')) {
      const std::string_view word = Word();
      Expect(!word.empty());
      return std::string(word);
    }
    std::string name;
    while (!cursor_.Take('"') || cursor_.rest().starts_with('"')) {
      Expect(!cursor_.AtEnd());
      name += cursor_.Next(1);
    }
    return name;
  }

  std::string_view Word() {
    SkipSpace();
    const std::string_view rest = cursor_.rest();
    return cursor_.Next(std::ranges::find_if_not(rest, IsWordByte) - rest.begin());
  }

  bool TakeWord(std::string_view word) {
    const TextCursor start = cursor_;
    if (EqualsIgnoreCase(Word(), word)) {
      return true;
    }
    cursor_ = start;
    return false;
  }

  bool Take(char c) {
    SkipSpace();
    return cursor_.Take(c);
  }

  void SkipSpace() { cursor_.Next(cursor_.rest().find_first_not_of(" \t\r\n")); }

  void Expect(bool found) const {
    if (!found) {
      Fail(kInvalid, "Invalid {} '{}'. Write a column or a transform of one, such as day(created) or bucket(id, 16)",
           noun_, text_);
    }
  }

  const Schema& schema_;
  std::string_view text_;
  std::string_view noun_;
  TextCursor cursor_;
};

std::string DescribeTerm(const Schema& schema, int source_id, const Transform& transform) {
  std::string column;
  for (const iceberg::Field* field : schema.PathTo(source_id)) {
    const std::string& name = field->name;
    const bool plain = !name.empty() && !IsDigit(name.front()) && std::ranges::all_of(name, IsPlain);
    column += (column.empty() ? "" : ".") + (plain ? name : Quote(name, '"'));
  }
  if (transform.kind == TransformKind::kIdentity) {
    return column;
  }
  const std::string spelling = transform.ToString();
  if (TakesParameter(transform.kind)) {
    return fmt::format("{}({}, {})", spelling.substr(0, spelling.find('[')), column, transform.parameter);
  }
  return fmt::format("{}({})", spelling, column);
}

}  // namespace

iceberg::PartitionSpec ParsePartitioning(const iceberg::TableMetadata* table, const Schema& schema,
                                         std::span<const std::string> fields) {
  std::vector<iceberg::PartitionField> parsed;
  parsed.reserve(fields.size());
  for (const std::string& text : fields) {
    iceberg::PartitionField field = FieldParser(schema, text, "partition field").PartitionField();
    for (const iceberg::PartitionField& earlier : parsed) {
      if (earlier.source_id == field.source_id && IsUnitOfTime(earlier.transform.kind) &&
          IsUnitOfTime(field.transform.kind)) {
        Fail(kInvalid, "Invalid partition field '{}': a column is partitioned by one unit of time", text);
      }
    }
    parsed.push_back(std::move(field));
  }
  return iceberg::BuildPartitionSpec(table, schema, std::move(parsed));
}

iceberg::SortOrder ParseSortOrder(const Schema& schema, std::span<const std::string> fields) {
  iceberg::SortOrder order{.id = fields.empty() ? 0 : 1};
  order.fields.reserve(fields.size());
  for (const std::string& text : fields) {
    order.fields.push_back(FieldParser(schema, text, "sort field").SortField());
  }
  iceberg::Validate(order, schema);
  return order;
}

std::vector<std::string> DescribePartitioning(const Schema& schema, const iceberg::PartitionSpec& spec) {
  std::vector<std::string> texts;
  for (const iceberg::PartitionField& field : spec.fields) {
    // A void field of a version 1 table may outlive its column.
    if (schema.FindField(field.source_id) != nullptr) {
      texts.push_back(DescribeTerm(schema, field.source_id, field.transform));
    }
  }
  return texts;
}

std::vector<std::string> DescribeSortOrder(const Schema& schema, const iceberg::SortOrder& order) {
  std::vector<std::string> texts;
  texts.reserve(order.fields.size());
  for (const iceberg::SortField& field : order.fields) {
    texts.push_back(fmt::format("{} {} NULLS {}", DescribeTerm(schema, field.source_id, field.transform),
                                field.descending ? "DESC" : "ASC", field.nulls_first ? "FIRST" : "LAST"));
  }
  return texts;
}

}  // namespace varve::table
