#include "iceberg/theta_sketch.h"

#include <gmock/gmock.h>

#include <numeric>

namespace varve::iceberg {
namespace {

void AddRange(ThetaSketch& sketch, int64_t first, int64_t count) {
  std::vector<int64_t> values(count);
  std::ranges::iota(values, first);
  sketch.Add<int64_t>({TypeId::kLong}, values);
}

TEST(ThetaSketch, CountsTheUnionOfWhatItMerges) {
  for (const int64_t count : {0, 1, 2, 2048, 200'000}) {
    ThetaSketch one;
    ThetaSketch other;
    AddRange(one, 0, count);
    AddRange(other, count / 2, count);
    ASSERT_TRUE(one.Merge(other.ToCompact()));
    const int64_t distinct = count + (count / 2);
    EXPECT_NEAR(one.Estimate(), distinct, distinct <= 4096 ? 0 : distinct / 20);
  }
}

TEST(ThetaSketch, RefusesASketchThatIsCutShort) {
  ThetaSketch whole;
  AddRange(whole, 0, 5000);
  const std::string bytes = whole.ToCompact();
  for (const size_t size : {size_t{0}, size_t{7}, size_t{8}, size_t{16}, size_t{24}, bytes.size() - 8}) {
    ThetaSketch sketch;
    EXPECT_FALSE(sketch.Merge(bytes.substr(0, size)));
    EXPECT_EQ(sketch.Estimate(), 0);
  }
}

}  // namespace
}  // namespace varve::iceberg
