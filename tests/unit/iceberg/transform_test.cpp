#include "iceberg/transform.h"

#include <gmock/gmock.h>

#include <cmath>

#include "base/ids.h"
#include "iceberg/partition_spec.h"
#include "iceberg/values.h"
#include "support/fails_with.h"

namespace varve::iceberg {
namespace {

using namespace std::string_literals;
using enum TypeId;

Value Apply(std::string_view transform, const Type& type, const Value& value) {
  return Transform::Parse(transform).Apply(type, value);
}

TEST(Transform, HashesAsTheSpecificationsExamples) {
  EXPECT_EQ(HashInteger(34), 2017239379);
  EXPECT_EQ(HashDecimal(1420), -500754589);
  EXPECT_EQ(HashInteger(17486), -653330422);              // 2017-11-16
  EXPECT_EQ(HashInteger(81068000000), -662762989);        // 22:31:08
  EXPECT_EQ(HashInteger(1510871468000000), -2047944441);  // Both together
  EXPECT_EQ(HashInteger(1510871468000001), -1207196810);
  EXPECT_EQ(HashBytes("iceberg"), 1210000089);
  EXPECT_EQ(HashBytes(*ParseUuid("f79c3e09-677c-4bbd-a479-3f349cb785e7")), 1488055340);
  EXPECT_EQ(HashBytes("\0\1\2\3"s), -188683207);
  EXPECT_EQ(Apply("bucket[1000]", Type::Decimal(4, 2), Int128{1420}).integer(), (INT32_MAX + 1L - 500754589) % 1000);
}

TEST(Transform, RoundsDown) {
  for (const char* unit : {"year", "month", "day", "hour"}) {
    EXPECT_EQ(Apply(unit, {kTimestamp}, -1L).integer(), -1) << unit;
    EXPECT_EQ(Apply(unit, {kTimestampTz}, 0L).integer(), 0) << unit;
  }
  EXPECT_EQ(Apply("month", {kDate}, 17486L).integer(), 47 * 12 + 10);
  EXPECT_EQ(Apply("truncate[10]", {kInt}, -1L).integer(), -10);
  EXPECT_TRUE(Apply("truncate[50]", Type::Decimal(4, 2), Int128{1065}).unscaled() == 1050);
  EXPECT_EQ(Apply("truncate[2]", {kString}, "é😀x"s).bytes(), "é😀");
  EXPECT_EQ(Apply("truncate[2]", {kBinary}, "é😀x"s).bytes(), "é");
  EXPECT_THAT([] { Apply("truncate[10]", {kInt}, int64_t{INT32_MIN}); }, FailsWith(ErrorKind::kNumericValueOutOfRange));
}

TEST(Transform, KeepsASpellingThatItDoesNotKnow) {
  for (const char* text : {"zorder", "bucket", "bucket]", "bucket[0]", "bucket[x]", "day[2]", "truncate[2147483648]"}) {
    EXPECT_EQ(Transform::Parse(text).ToString(), text);
    EXPECT_THAT([&] { Apply(text, {kInt}, 1L); }, FailsWith(ErrorKind::kNotSupported, text));
  }
}

TEST(Partition, HasAReadableAndSafePath) {
  const Schema schema({{1, "at", {kTimestamp}}, {2, "s", {kString}}});
  const PartitionSpec spec{.fields = {{1, 1000, "m", Transform::Parse("month")},
                                      {1, 1001, "h", Transform::Parse("hour")},
                                      {2, 1002, "a/b", {}},
                                      {2, 1003, "n", Transform::Parse("bucket[2]")}}};
  EXPECT_EQ(PartitionPath(spec, schema, Partition{-1L, -1L, ".."s, {}}), "m=1969-12/h=1969-12-31-23/a%2Fb=%2E./n=null");
}

TEST(Partition, KeysTellZerosApartButNotNans) {
  EXPECT_NE(PartitionKey(Partition{0.0}), PartitionKey(Partition{-0.0}));
  EXPECT_EQ(PartitionKey(Partition{std::nan("1")}), PartitionKey(Partition{-std::nan("2")}));
  EXPECT_NE(PartitionKey(Partition{"a"s, "bc"s}), PartitionKey(Partition{"ab"s, "c"s}));
  EXPECT_NE(PartitionKey(Partition{Value()}), PartitionKey(Partition{""s}));
}

TEST(Partition, SpecsAreValidated) {
  const Schema schema({{1, "x", {kDouble}}, {2, "list", Type::List(3, {kInt})}, {4, "n", {kInt}}});
  const auto refused = [&](std::vector<PartitionField> fields, const std::string& why) {
    EXPECT_THAT([&] { Validate(PartitionSpec{0, fields}, schema); }, FailsWith(ErrorKind::kInvalidTableProperty, why));
  };
  refused({{1, 1000, "p", Transform::Parse("bucket[2]")}}, "does not apply to type double");
  refused({{3, 1000, "p"}}, "inside an array");
  refused({{9, 1000, "p"}}, "no such column");
  refused({{4, 1000, "x"}}, "name of another column");
  refused({{4, 1000, "n"}, {4, 1001, "again"}}, "more than once");
}

TEST(Bounds, HaveTheSpecificationsBytes) {
  EXPECT_EQ(ToBytes({kDate}, -2L), "\xFE\xFF\xFF\xFF");
  EXPECT_EQ(ToBytes({kFloat}, 1.0), "\0\0\x80\x3F"s);
  EXPECT_EQ(DecimalToBytes(0), "\0"s);
  EXPECT_EQ(DecimalToBytes(128), "\0\x80"s);
  EXPECT_EQ(DecimalToBytes(-128), "\x80");
  EXPECT_EQ(DecimalToBytes(-129, 3), "\xFF\xFF\x7F");
}

TEST(Bounds, AreReadAfterTheirColumnIsWidened) {
  EXPECT_EQ(FromBytes({kLong}, ToBytes({kInt}, -5L)).integer(), -5);
  EXPECT_EQ(FromBytes({kDouble}, ToBytes({kFloat}, 0.1)).floating(), double{0.1F});
  EXPECT_TRUE(FromBytes({kLong}, "abc").is_null());
}

TEST(Bounds, AreRoundedUpWhenCut) {
  EXPECT_EQ(UpperBound({kString}, "ab"s, 2), "ab");
  EXPECT_EQ(UpperBound({kString}, "abc"s, 2), "ac");
  EXPECT_EQ(UpperBound({kString}, "ÿz"s, 1), "\u0100");
  EXPECT_EQ(UpperBound({kString}, "\x7Fz"s, 1), "\u0080");
  EXPECT_EQ(UpperBound({kString}, "\uD7FFz"s, 1), "\uE000");
  EXPECT_EQ(UpperBound({kString}, "a\U0010FFFFz"s, 2), "b");
  EXPECT_EQ(UpperBound({kString}, "\U0010FFFFz"s, 1), std::nullopt);
  EXPECT_EQ(UpperBound({kBinary}, "\x7F\xFF\x01"s, 2), "\x80");
  EXPECT_EQ(UpperBound({kBinary}, "\xFF\xFF\x01"s, 2), std::nullopt);
}

}  // namespace
}  // namespace varve::iceberg
