#include "sql/script.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "sql/grammar/lexer.h"
#include "sql/parser.h"

namespace varve::sql {
namespace {

constexpr std::string_view kQuotes = "'\"`";
constexpr std::string_view kLineEnd = "\n";
constexpr std::string_view kCommentEnd = "*/";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr size_t kNone = std::string_view::npos;

/// How statements that set a password begin, here and in the dialects that users are used to.
constexpr auto kPasswordStatements = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"create", "user"}, {"alter", "user"}, {"create", "role"}, {"alter", "role"}, {"set", "password for"}});

/// A bounded stretch of `text` from `at` on, without the spaces, comments and equals signs that it starts with.
std::string_view NextWords(std::string_view text, size_t at) {
  constexpr size_t kLongest = 1024;
  text = text.substr(at, kLongest);
  const auto skip = [&text](size_t count) { text.remove_prefix(std::min(count, text.size())); };
  while (true) {
    skip(text.find_first_not_of(" \t\r\n="));
    if (!text.starts_with("--") && !text.starts_with("/*")) {
      return text;
    }
    const std::string_view closer = text.front() == '-' ? kLineEnd : kCommentEnd;
    skip(text.find(closer, 2));
    skip(closer.size());
  }
}

/// The properties of CREATE CATALOG or, if those words are mistyped, the first property that holds a secret.
size_t FindCatalogSecret(std::string_view lower) {
  constexpr std::string_view kVerb = "create";
  size_t found = kNone;
  for (const std::string_view prefix : {"iceberg.rest-catalog.", "iceberg.jdbc-catalog.", "s3.aws-", "s3.session-"}) {
    found = std::min(found, lower.find(prefix));
  }
  for (size_t at = lower.find(kVerb); at < found; at = lower.find(kVerb, at + 1)) {
    if (NextWords(lower, at + kVerb.size()).starts_with("catalog")) {
      return std::min(found, lower.find_first_of("('=", at));
    }
  }
  return found;
}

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
    const bool may_be_part_of_a_mark =
        closer_.empty() && !start_offset_ && rest.size() < kByteOrderMark.size() && kByteOrderMark.starts_with(rest);
    if (may_be_half_a_pair || may_be_part_of_a_mark) {
      break;
    }
    if (!closer_.empty()) {
      // A doubled quote needs no care: it closes the string and opens it again.
      Advance(rest.starts_with(closer_) ? std::exchange(closer_, {}).size() : 1);
    } else if (!start_offset_ && rest.starts_with(kByteOrderMark)) {
      // Some editors begin a file with it. It takes up no column.
      scanned_ += kByteOrderMark.size();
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
  // Otherwise a quote that is never closed would have all of the input kept.
  if (start_offset_ && scanned_ - *start_offset_ > kMaxStatementBytes) {
    return ScriptStatement{buffer_.substr(*std::exchange(start_offset_, std::nullopt)), start_};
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
  constexpr std::string_view kKeyword = "password";
  const std::string lower = Lower(text);
  size_t found = kNone;
  for (size_t at = lower.find(kKeyword); at != kNone && found == kNone; at = lower.find(kKeyword, at + 1)) {
    const std::string_view next = NextWords(lower, at + kKeyword.size());
    found = !next.empty() && kQuotes.contains(next.front()) ? at + kKeyword.size() : kNone;
  }
  for (const auto& [verb, noun] : kPasswordStatements) {
    for (size_t at = lower.find(verb); at < found; at = lower.find(verb, at + 1)) {
      if (NextWords(lower, at + verb.size()).starts_with(noun)) {
        const size_t keyword = lower.find(kKeyword, at);
        const size_t identified = lower.find("identified", at);
        found =
            std::min({found, lower.find('\'', at), identified, keyword == kNone ? kNone : keyword + kKeyword.size()});
        break;
      }
    }
  }
  return std::min(found, FindCatalogSecret(lower));
}

}  // namespace varve::sql
