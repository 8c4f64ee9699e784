#include "iceberg/file_filter.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "iceberg/file_screen.h"
#include "iceberg/values.h"
#include "manifest_fixture.h"

namespace varve::iceberg {
namespace {

using namespace std::string_literals;
using enum Operator;
using enum TypeId;
using testing::ElementsAre;

/// The model: whether a row with this value in its one column passes.
bool Passes(const Predicate& predicate, const Value& value, bool nan_is_greatest) {
  const auto passes = [&](const Predicate& child) { return Passes(child, value, nan_is_greatest); };
  if (predicate.op == kAnd || predicate.op == kTrue) {
    return std::ranges::all_of(predicate.children, passes);
  }
  if (predicate.op == kOr || predicate.op == kFalse) {
    return std::ranges::any_of(predicate.children, passes);
  }
  if (value.is_null() || predicate.values.empty()) {
    return predicate.op == (value.is_null() ? kIsNull : kNotNull);
  }
  const Value& first = predicate.values[0];
  const bool equal = std::ranges::contains(predicate.values, value);
  const bool less = !equal && CompareValues(value, first) < 0;
  const bool greater = IsNan(value) ? nan_is_greatest : !less && !equal;
  switch (predicate.op) {
    case kEqual:
    case kIn:
      return equal;
    case kNotEqual:
    case kNotIn:
      return !equal;
    case kLess:
      return less;
    case kLessOrEqual:
      return less || equal;
    case kGreater:
      return greater;
    case kGreaterOrEqual:
      return greater || equal;
    default:
      return value.bytes().starts_with(first.bytes());
  }
}

/// A column, written with one type and perhaps read with a wider one, and the values and transforms to try on it.
struct Domain {
  Type written;
  Type read;
  std::vector<Value> values;
  std::vector<std::string> transforms;
};

std::vector<Domain> Domains() {
  constexpr int64_t kHour = 3'600'000'000;
  const std::vector<std::string> cuts = {"identity", "void", "bucket[3]", "truncate[2]"};
  const std::vector<Value> floats = {-HUGE_VAL, -1.5, -0.0, 0.0, 2.0, HUGE_VAL, std::nan("")};
  const std::vector<Value> texts = {""s, "a"s, "ab"s, "abc"s, "abd"s, "ac"s, "é"s, "éé😀"s, "\U0010FFFF\U0010FFFFx"s};
  return {
      {{kInt}, {kLong}, {-3L, -2L, -1L, 0L, 1L, 2L, 3L, int64_t{INT32_MAX}}, cuts},
      {{kLong}, {kLong}, {INT64_MIN, INT64_MIN + 1, -1L, 0L, INT64_MAX - 1, INT64_MAX}, cuts},
      {Type::Decimal(2, 1), Type::Decimal(20, 1), {Int128{-98}, Int128{-1}, Int128{0}, Int128{1}, Int128{99}}, cuts},
      {{kFloat}, {kDouble}, floats, {"identity", "void"}},
      {{kBoolean}, {kBoolean}, {false, true}, {"identity", "void"}},
      {{kString}, {kString}, texts, cuts},
      {{kBinary}, {kBinary}, texts, cuts},
      {{kDate}, {kDate}, {-366L, -365L, -32L, -31L, -1L, 0L, 30L, 31L, 365L}, {"year", "month", "day", "void"}},
      {{kTimestamp}, {kTimestamp}, {-24 * kHour - 1, -kHour, -1L, 0L, kHour - 1, kHour, 24 * kHour}, {"day", "hour"}},
  };
}

class Generator {
 public:
  Generator(const Domain& domain, unsigned seed) : domain_(domain), random_(seed) {}

  template <typename T>
  T OneOf(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  Value AnyValue() { return random_() % 8 == 0 ? Value() : OneOf(domain_.values); }

  Predicate AnyPredicate(int depth = 0) {
    if (depth < 2 && random_() % 3 == 0) {
      return (random_() % 2 == 0 ? Predicate::And : Predicate::Or)({AnyPredicate(depth + 1), AnyPredicate(depth + 1)});
    }
    const Operator last = domain_.read.id == kString ? kStartsWith : kNotIn;
    const auto op = static_cast<Operator>(std::to_underlying(kIsNull) +
                                          random_() % (std::to_underlying(last) - std::to_underlying(kIsNull) + 1));
    std::vector<Value> values(op == kIsNull || op == kNotNull ? 0 : op == kIn || op == kNotIn ? random_() % 4 : 1);
    for (Value& value : values) {
      do {
        value = OneOf(domain_.values);
      } while (IsNan(value));
    }
    return Predicate::Test(op, {1, "c", domain_.read}, values);
  }

  /// True metrics of the rows, with bounds cut short and some of it left out.
  ColumnMetrics MetricsOf(std::vector<Value> rows) {
    ColumnMetrics metrics{.field_id = 1, .value_count = std::ssize(rows)};
    metrics.null_count = std::erase(rows, Value());
    metrics.nan_count = std::erase_if(rows, IsNan);
    if (!rows.empty()) {
      std::ranges::sort(rows, [](const Value& left, const Value& right) { return CompareValues(left, right) < 0; });
      metrics.lower_bound = LowerBound(domain_.written, rows.front(), 2);
      metrics.upper_bound = UpperBound(domain_.written, rows.back(), 2);
    }
    const auto maybe_forget = [&](auto&... each) { ((random_() % 6 == 0 ? each.reset() : void()), ...); };
    maybe_forget(metrics.value_count, metrics.null_count, metrics.nan_count, metrics.lower_bound, metrics.upper_bound);
    return metrics;
  }

 private:
  const Domain& domain_;
  std::mt19937 random_;
};

FileScreen::Entries Screen(const Predicate& predicate, const Manifest& manifest) {
  return FileScreen(predicate).Pass([&](int field_id, const Type& type) {
    return std::make_shared<const BoundKeys>(BoundKeys::Of(manifest, field_id, type));
  });
}

/// Checks the verdicts on one random manifest against the model, and counts them.
void CheckVerdicts(const Domain& domain, unsigned seed, std::map<Match, int>& tally) {
  Generator any(domain, seed);
  const Transform transform = Transform::Parse(any.OneOf(domain.transforms));
  const TableMetadata table = TableOf({{1, "c", domain.written}}, {{.source_id = 1, .transform = transform}});
  std::map<std::string, std::vector<Value>> groups;
  for (unsigned i = 0; i <= seed % 6; ++i) {
    const Value value = any.AnyValue();
    groups[PartitionKey(Partition{transform.Apply(domain.written, value)})].push_back(value);
  }
  std::vector<DataFile> files;
  files.reserve(groups.size());
  for (const auto& [key, rows] : groups) {
    files.push_back({.path = "f",
                     .partition = {transform.Apply(domain.written, rows[0])},
                     .record_count = std::ssize(rows),
                     .metrics = {any.MetricsOf(rows)}});
  }
  const WrittenManifest manifest = ManifestOf(table, files);

  for (int trial = 0; trial < 20; ++trial) {
    const Predicate predicate = any.AnyPredicate();
    const FileFilter filter(predicate, table.spec());
    const std::vector<Match> verdicts = filter.Judge(*manifest.decoded);
    const FileScreen::Entries screened = Screen(predicate, *manifest.decoded);
    for (size_t file = 0; const auto& [key, rows] : groups) {
      const bool gets_through = filter.MayMatch(manifest.file) && (!screened || std::ranges::contains(*screened, file));
      const Match verdict = verdicts[file++];
      ++tally[verdict];
      for (const Value& row : rows) {
        for (const bool nan_is_greatest : {false, true}) {
          const bool passes = Passes(predicate, row, nan_is_greatest);
          ASSERT_TRUE(passes ? verdict != Match::kNone && gets_through : verdict != Match::kAll)
              << domain.read.ToString() << " by " << transform.ToString() << ", seed " << seed << ", trial " << trial;
        }
      }
    }
  }
}

TEST(FileFilter, IsNeverWrongAndMostlyCertain) {
  for (const Domain& domain : Domains()) {
    std::map<Match, int> tally;
    for (unsigned seed = 0; seed < 60 && !testing::Test::HasFailure(); ++seed) {
      CheckVerdicts(domain, seed, tally);
    }
    EXPECT_GT(tally[Match::kNone], tally[Match::kSome]) << domain.read.ToString();
    EXPECT_GT(tally[Match::kAll], tally[Match::kSome] / 2) << domain.read.ToString();
  }
}

TEST(FileScreen, RulesOutFilesByTheirBounds) {
  const Field column{1, "c", {kLong}};
  std::vector<DataFile> files;
  for (const int64_t least : {-10, 0, 10}) {
    files.push_back({.path = "f",
                     .record_count = 2,
                     .metrics = {{.field_id = 1,
                                  .lower_bound = ToBytes(column.type, least),
                                  .upper_bound = ToBytes(column.type, least + 5)}}});
  }
  const WrittenManifest manifest = ManifestOf(TableOf({column}), files);
  const auto test = [&](Operator op, std::vector<Value> values) {
    return Predicate::Test(op, column, std::move(values));
  };
  const auto passed = [&](const Predicate& predicate) { return Screen(predicate, *manifest.decoded).value(); };
  EXPECT_THAT(passed(test(kIn, {-5L, 7L, 10L})), ElementsAre(0, 2));
  EXPECT_THAT(passed(test(kEqual, {16L})), ElementsAre());
  EXPECT_THAT(passed(Predicate::And({test(kGreater, {-1L}), test(kNotEqual, {3L}), test(kLess, {9L})})),
              ElementsAre(1));
  EXPECT_THAT(passed(Predicate::Or({test(kGreater, {6L}), test(kEqual, {0L})})), ElementsAre(1, 2));
}

TEST(Manifest, GivesEachOfManyFieldsItsOwnMetrics) {
  constexpr int kFields = 700;
  std::vector<Field> fields;
  DataFile file{.path = "f", .record_count = 1};
  for (int id = 1; id <= kFields; ++id) {
    fields.push_back({id, "c" + std::to_string(id), {kLong}});
    if (id % 7 != 0) {
      file.metrics.push_back({.field_id = id, .null_count = id});
    }
  }
  const WrittenManifest manifest = ManifestOf(TableOf(fields), {file});
  for (int id = kFields; id > 0; --id) {
    ASSERT_EQ(manifest.decoded->Metrics(id)[0].null_count, id % 7 != 0 ? id : -1) << id;
  }
}

std::vector<Match> Judge(const TableMetadata& table, const std::vector<DataFile>& files, Operator op,
                         std::vector<Value> values = {}) {
  const Predicate test = Predicate::Test(op, table.schema().fields()[0], std::move(values));
  return FileFilter(test, table.spec()).Judge(*ManifestOf(table, files).decoded);
}

TEST(FileFilter, PrunesWholeDaysByPartitionAlone) {
  constexpr int64_t kDay = 86'400'000'000;
  const TableMetadata table =
      TableOf({{1, "at", {kTimestamp}}}, {{.source_id = 1, .transform = {TransformKind::kDay}}});
  const std::vector<DataFile> days = {{.path = "a", .partition = {4L}, .record_count = 1},
                                      {.path = "b", .partition = {5L}, .record_count = 1}};
  EXPECT_THAT(Judge(table, days, kLess, {5 * kDay}), ElementsAre(Match::kAll, Match::kNone));
  EXPECT_THAT(Judge(table, days, kGreaterOrEqual, {5 * kDay}), ElementsAre(Match::kNone, Match::kAll));
  EXPECT_THAT(Judge(table, days, kGreater, {5 * kDay}), ElementsAre(Match::kNone, Match::kSome));
  const Predicate later = Predicate::Test(kEqual, table.schema().fields()[0], {6 * kDay});
  EXPECT_FALSE(FileFilter(later, table.spec()).MayMatch(ManifestOf(table, days).file));

  // An early writer would have put the last microsecond of 1969 here.
  const std::vector<DataFile> first_day = {{.path = "a", .partition = {0L}, .record_count = 1}};
  EXPECT_THAT(Judge(table, first_day, kEqual, {-1L}), ElementsAre(Match::kSome));
  EXPECT_THAT(Judge(table, first_day, kGreaterOrEqual, {0L}), ElementsAre(Match::kSome));
}

TEST(FileFilter, TrustsOnlyTheEqualityFieldsOfADeleteFile) {
  DataFile keyed{.content = FileContent::kEqualityDeletes,
                 .path = "a",
                 .record_count = 1,
                 .metrics = {{.field_id = 1, .lower_bound = "a", .upper_bound = "b"}},
                 .equality_ids = {1}};
  DataFile keyed_by_another = keyed;
  keyed_by_another.equality_ids = {2};
  EXPECT_THAT(Judge(TableOf({{1, "s", {kString}}}), {keyed, keyed_by_another}, kEqual, {"x"s}),
              ElementsAre(Match::kNone, Match::kSome));
}

TEST(FileFilter, DistrustsWhatWritersGetWrong) {
  const auto file_with = [](ColumnMetrics metrics) {
    metrics.field_id = 1;
    return std::vector<DataFile>{{.path = "a", .record_count = 2, .metrics = {metrics}}};
  };
  const TableMetadata doubles = TableOf({{1, "x", {kDouble}}});
  const auto nan_bound =
      file_with({.lower_bound = ToBytes({kDouble}, 5.0), .upper_bound = ToBytes({kDouble}, std::nan(""))});
  EXPECT_THAT(Judge(doubles, nan_bound, kLess, {1.0}), ElementsAre(Match::kSome));
  const auto null_parent = file_with({.value_count = 1, .null_count = 0});
  EXPECT_THAT(Judge(doubles, null_parent, kIsNull), ElementsAre(Match::kSome));
  const auto signed_order = file_with({.lower_bound = std::string(16, '\x80'), .upper_bound = std::string(16, '\x01')});
  EXPECT_THAT(Judge(TableOf({{1, "u", {kUuid}}}), signed_order, kEqual, {std::string(16, '\x01')}),
              ElementsAre(Match::kSome));
}

}  // namespace
}  // namespace varve::iceberg
