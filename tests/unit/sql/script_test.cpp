#include "sql/script.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace varve::sql {
namespace {

using ::testing::ElementsAre;

/// "line:column text" for each statement, with the script fed in pieces of `piece` bytes.
std::vector<std::string> Split(std::string_view script, size_t piece) {
  ScriptSplitter splitter;
  std::vector<std::string> found;
  const auto keep = [&](const std::optional<ScriptStatement>& statement) {
    if (statement) {
      found.push_back(fmt::format("{}:{} {}", statement->start.line, statement->start.column, statement->text));
    }
    return statement.has_value();
  };
  for (size_t offset = 0; offset < script.size(); offset += piece) {
    splitter.Append(script.substr(offset, piece));
    while (keep(splitter.Next())) {
    }
  }
  keep(splitter.TakeRest());
  return found;
}

TEST(ScriptSplitter, CutsAtTheSameSemicolonsHoweverTheTextArrives) {
  constexpr std::string_view kScript = "-- a;b\nSELECT 'é;''' ; ;/* ; **/ SELECT \"a;\" /*;*/ - 1;\n  USE x -";
  for (size_t piece = 1; piece <= kScript.size(); ++piece) {
    EXPECT_THAT(Split(kScript, piece), ElementsAre("2:1 SELECT 'é;'''", "2:27 SELECT \"a;\" /*;*/ - 1", "3:3 USE x -"))
        << piece;
  }
}

TEST(ScriptSplitter, DropsTrailingCommentsUnlessTheyAreOpen) {
  EXPECT_THAT(Split("USE x; -- done", 100), ElementsAre("1:1 USE x"));
  EXPECT_THAT(Split("USE x; /* USE y; *", 100), ElementsAre("1:1 USE x", "1:8 /*"));
}

TEST(ScriptSplitter, SkipsAByteOrderMarkThatArrivesInPieces) {
  EXPECT_THAT(Split("\xEF\xBB\xBF"
                    "USE x",
                    1),
              ElementsAre("1:1 USE x"));
}

TEST(ScriptSplitter, KnowsWhenMoreMustCome) {
  for (const auto& [text, unfinished] : std::vector<std::pair<std::string, bool>>{
           {"USE x;\n", false}, {"-- note\n", false}, {"USE\n", true}, {"SELECT ';\n", true}, {"/* x;\n", true}}) {
    ScriptSplitter splitter;
    splitter.Append(text);
    while (splitter.Next()) {
    }
    EXPECT_EQ(splitter.unfinished(), unfinished) << text;
  }
}

}  // namespace
}  // namespace varve::sql
