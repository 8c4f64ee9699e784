#include "sql/printer.h"

#include <gtest/gtest.h>

#include "sql/parser.h"

namespace varve::sql {
namespace {

std::string Printed(std::string_view expression) {
  class WithoutTables : public Printer {
    std::string PrintTable(const TableReference& /*table*/, bool /*has_alias*/) override { return "t"; }
  };
  return WithoutTables().Print(*ParseExpression(expression));
}

TEST(Printer, KeepsTheNameOfATypeOneName) {
  EXPECT_EQ(Printed(R"sql(CAST(1 AS "int) --"))sql"), R"sql(CAST(1 AS "int) --"))sql");
  EXPECT_EQ(Printed(R"("a b" 'c')"), R"("a b" 'c')");
  EXPECT_EQ(Printed("CAST(1 AS time(3) WITH TIME ZONE)"), "CAST(1 AS time(3) with time zone)");
  EXPECT_EQ(Printed("CAST(1 AS INTERVAL DAY TO SECOND)"), "CAST(1 AS interval day to second)");
}

TEST(Printer, KeepsOperatorsApartFromTheirOperands) {
  // This is a bigint, and -2147483648 an integer.
  EXPECT_EQ(Printed("-(2147483648)"), "(- (2147483648))");
  EXPECT_EQ(Printed("(x -> 1) + 2"), R"(((("x") -> 1) + 2))");
}

}  // namespace
}  // namespace varve::sql
