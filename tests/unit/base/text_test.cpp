#include "base/text.h"

#include <gtest/gtest.h>

#include <vector>

#include "base/ids.h"

namespace varve {
namespace {

TEST(DidYouMean, NamesTheNearestCandidate) {
  const std::vector<std::string> names = {"order_id", "orders", "price", "a"};
  EXPECT_EQ(DidYouMean("ordres", names), ". Did you mean 'orders'?");
  EXPECT_EQ(DidYouMean("PRICE", names), ". Did you mean 'price'?");
  EXPECT_EQ(DidYouMean("customer", names), "");
  EXPECT_EQ(DidYouMean("b", names), "");
}

TEST(Quote, DoublesTheQuote) { EXPECT_EQ(Quote("it's", '\''), "'it''s'"); }

TEST(Uuid, SurvivesItsSpelling) {
  const std::string text = RandomUuid();
  EXPECT_EQ(FormatUuid(ParseUuid(text).value_or("")), text);
  EXPECT_EQ(ParseUuid("f79c3e09-677c-4bbd-a479-3f349cb785eg"), std::nullopt);
  EXPECT_EQ(ParseUuid("f79c3e09677c-4bbd-a479--3f349cb785e7"), std::nullopt);
}

}  // namespace
}  // namespace varve
