#include "runner/script.h"

#include <fstream>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/script.h"

namespace varve::runner {
namespace {

bool IsDirective(std::string_view text) {
  return text.size() >= 3 && text.starts_with("--") && std::string_view(">:!=@").contains(text[2]);
}

class ScriptReader {
 public:
  void AddLine(std::string_view line) {
    ++line_;
    const std::string_view text = Trim(line);
    if (IsDirective(text)) {
      ApplyDirective(text);
    }
    const size_t earlier_steps = steps_.size();
    splitter_.Append(line);
    splitter_.Append("\n");
    while (auto statement = splitter_.Next()) {
      steps_.push_back({.sql = std::move(statement->text), .line = statement->start.line, .session = session_});
    }
    const size_t end = text.find("; --");
    if (steps_.size() > earlier_steps && end != std::string_view::npos && IsDirective(text.substr(end + 2))) {
      ApplyDirective(text.substr(end + 2));
    }
  }

  std::vector<Step> Finish() {
    RequireFinishedStatement();
    return std::move(steps_);
  }

 private:
  void Require(bool holds, std::string_view problem) const {
    if (!holds) {
      Fail(ErrorKind::kSyntaxError, Position{line_, 1}, "{}", problem);
    }
  }

  void RequireFinishedStatement() const { Require(!splitter_.unfinished(), "The statement above lacks its semicolon"); }

  void SetOnce(std::optional<std::string>& slot, std::string_view value) const {
    Require(!slot, "The statement above already has such a line");
    slot = value;
  }

  void ApplyDirective(std::string_view text) {
    RequireFinishedStatement();
    const char mark = text[2];
    const std::string_view argument = text.substr(text.substr(3).starts_with(' ') ? 4 : 3);
    if (mark == '@') {
      session_ = argument;
      return;
    }
    Require(!steps_.empty(), "No statement precedes this expectation");
    Step& step = steps_.back();
    if (mark == '>') {
      if (!step.rows) {
        step.rows.emplace();
      }
      if (argument != "(none)") {
        step.rows->emplace_back(argument);
      }
    } else if (mark == ':') {
      SetOnce(step.columns, argument);
    } else {
      SetOnce(mark == '!' ? step.error : step.variable, argument);
    }
    Require(!step.error || !(step.rows || step.columns || step.variable), "A statement that fails has no result");
  }

  sql::ScriptSplitter splitter_;
  std::vector<Step> steps_;
  std::string session_ = "main";
  int line_ = 0;
};

}  // namespace

std::vector<Step> ReadScript(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) {
    Fail(ErrorKind::kFileNotFound, "Cannot read the script");
  }
  const bool markdown = path.extension() == ".md";
  bool in_sql = !markdown;
  ScriptReader reader;
  for (std::string line; std::getline(file, line);) {
    const bool fence = markdown && Trim(line).starts_with("```");
    if (fence) {
      in_sql = Trim(line) == "```sql";
    }
    // Prose is passed on as blank lines, which keeps the line numbers.
    reader.AddLine(in_sql && !fence ? line : "");
  }
  return reader.Finish();
}

}  // namespace varve::runner
