#include "sql/script.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "sql/grammar/lexer.h"

namespace varve::sql {
namespace {

constexpr std::string_view kQuotes = "'\"`";
constexpr std::string_view kLineEnd = "\n";
constexpr std::string_view kCommentEnd = "*/";

}  // namespace

void ScriptSplitter::Append(std::string_view text) {
  const size_t done = start_offset_.value_or(scanned_);
  buffer_.erase(0, done);
  scanned_ -= done;
  if (start_offset_) {
    start_offset_ = 0;
  }
  buffer_ += text;
}

std::optional<ScriptStatement> ScriptSplitter::Next() {
  while (scanned_ < buffer_.size()) {
    const std::string_view rest = std::string_view(buffer_).substr(scanned_);
    const bool may_be_half_a_pair =
        closer_.empty() ? rest == "-" || rest == "/" : closer_ == kCommentEnd && rest == "*";
    if (may_be_half_a_pair) {
      break;
    }
    if (!closer_.empty()) {
      // A doubled quote needs no care: it closes the string and opens it again.
      Advance(rest.starts_with(closer_) ? std::exchange(closer_, {}).size() : 1);
    } else if (rest.starts_with("--") || rest.starts_with("/*")) {
      closer_ = rest.front() == '-' ? kLineEnd : kCommentEnd;
      if (!start_offset_) {
        start_ = position_;
      }
      Advance(2);
    } else if (rest.front() == ';') {
      std::optional<ScriptStatement> statement = EndStatement();
      Advance(1);
      if (statement) {
        return statement;
      }
    } else {
      if (!IsSpace(rest.front())) {
        BeginStatement();
      }
      if (const size_t quote = kQuotes.find(rest.front()); quote != std::string_view::npos) {
        closer_ = kQuotes.substr(quote, 1);
      }
      Advance(1);
    }
  }
  return std::nullopt;
}

bool ScriptSplitter::unfinished() const { return start_offset_ || closer_ == kCommentEnd || scanned_ < buffer_.size(); }

std::optional<ScriptStatement> ScriptSplitter::TakeRest() {
  const bool only_an_open_comment = !start_offset_ && closer_ == kCommentEnd;
  if (scanned_ < buffer_.size() && !only_an_open_comment) {
    BeginStatement();
  }
  Advance(buffer_.size() - scanned_);
  closer_ = {};
  // Such a comment may have swallowed statements, so the parser must get to refuse it.
  return only_an_open_comment ? ScriptStatement{"/*", start_} : EndStatement();
}

void ScriptSplitter::Advance(size_t count) {
  position_ = After(position_, std::string_view(buffer_).substr(scanned_, count));
  scanned_ += count;
}

void ScriptSplitter::BeginStatement() {
  if (!start_offset_) {
    start_offset_ = scanned_;
    start_ = position_;
  }
}

std::optional<ScriptStatement> ScriptSplitter::EndStatement() {
  const std::optional<size_t> offset = std::exchange(start_offset_, std::nullopt);
  if (!offset) {
    return std::nullopt;
  }
  return ScriptStatement{std::string(Trim(std::string_view(buffer_).substr(*offset, scanned_ - *offset))), start_};
}

size_t FindPassword(std::string_view text) {
  constexpr size_t kNone = std::string_view::npos;
  constexpr std::string_view kKeyword = "password";
  const std::string lower = Lower(text);
  size_t found = kNone;
  for (size_t at = lower.find(kKeyword); at != kNone && found == kNone; at = lower.find(kKeyword, at + 1)) {
    const size_t next = lower.find_first_not_of(" \t\r\n=", at + kKeyword.size());
    found = next != kNone && (lower[next] == '\'' || lower[next] == '"') ? at + kKeyword.size() : kNone;
  }
  for (size_t at = lower.find("user"); at != kNone && at < found; at = lower.find("user", at + 1)) {
    const std::string_view before = Trim(std::string_view(lower).substr(0, at));
    if (before.ends_with("create") || before.ends_with("alter")) {
      const size_t keyword = lower.find(kKeyword, at);
      return std::min(lower.find('\'', at), keyword == kNone ? kNone : keyword + kKeyword.size());
    }
  }
  return found;
}

}  // namespace varve::sql
