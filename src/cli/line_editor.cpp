#include "cli/line_editor.h"

#include <fmt/format.h>
#include <histedit.h>

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#include "base/text.h"
#include "cli/terminal_text.h"
#include "sql/script.h"

namespace varve::cli {
namespace {

constexpr int kHistoryEntries = 1000;
constexpr size_t kMaxCandidatesShown = 100;

using HistoryHandle = std::unique_ptr<History, decltype(&history_end)>;

HistoryHandle LoadHistory(const std::optional<std::string>& file) {
  HistoryHandle entries(history_init(), history_end);
  HistEvent event;
  history(entries.get(), &event, H_SETSIZE, kHistoryEntries);
  history(entries.get(), &event, H_SETUNIQUE, 1);
  if (file) {
    history(entries.get(), &event, H_LOAD, file->c_str());
  }
  return entries;
}

}  // namespace

struct LineEditor::State {
  std::optional<std::string> history_file;
  Completer completer;
  HistoryHandle entries = LoadHistory(history_file);
  std::unique_ptr<EditLine, decltype(&el_end)> editor{el_init("varve", stdin, stderr, stderr), el_end};
  std::string prompt;
  /// Between the terminal's marks around pasted text, a tab is only a tab.
  bool pasting = false;
};

namespace {

LineEditor::State& StateOf(EditLine* editor) {
  LineEditor::State* state = nullptr;
  el_get(editor, EL_CLIENTDATA, &state);
  return *state;
}

char* Prompt(EditLine* editor) { return StateOf(editor).prompt.data(); }

template <bool kPasting>
unsigned char MarkPaste(EditLine* editor, int /*key*/) {
  StateOf(editor).pasting = kPasting;
  return CC_NORM;
}

std::string CommonPrefix(const std::vector<std::string>& words) {
  std::string prefix = words.front();
  for (const std::string& word : words) {
    prefix.erase(std::ranges::mismatch(prefix, word).in1, prefix.end());
  }
  return prefix;
}

void ListCandidates(const std::vector<std::string>& candidates) {
  std::string list;
  for (size_t i = 0; i < std::min(candidates.size(), kMaxCandidatesShown); ++i) {
    list += Printable(candidates[i]) + "  ";
  }
  fmt::print(stderr, "\n{}{}\n", list, candidates.size() > kMaxCandidatesShown ? "..." : "");
}

unsigned char CompleteWord(EditLine* editor, int /*key*/) {
  const LineInfo& info = *el_line(editor);
  const std::string line(info.buffer, info.lastchar);
  const auto cursor = static_cast<size_t>(info.cursor - info.buffer);
  if (StateOf(editor).pasting || Trim(line.substr(0, cursor)).empty()) {
    el_insertstr(editor, "\t");
    return CC_REFRESH;
  }
  const auto [typed, candidates] = StateOf(editor).completer(line, cursor);
  if (candidates.empty()) {
    return CC_REFRESH_BEEP;
  }
  const std::string prefix = CommonPrefix(candidates);
  if ((candidates.size() > 1 && prefix.size() <= typed.size()) || prefix != Printable(prefix)) {
    ListCandidates(candidates);
    return CC_REDISPLAY;
  }
  el_deletestr(editor, static_cast<int>(std::mbstowcs(nullptr, typed.c_str(), 0)));
  el_insertstr(editor, prefix.c_str());
  return CC_REFRESH;
}

void Bind(EditLine* editor, const char* keys, const char* name, unsigned char (*action)(EditLine*, int)) {
  el_set(editor, EL_ADDFN, name, name, action);
  el_set(editor, EL_BIND, keys, name, nullptr);
}

}  // namespace

LineEditor::LineEditor(std::optional<std::string> history_file, Completer completer) {
  // libedit decodes input by the locale, and SQL text is UTF-8 in all of them.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  state_ = std::make_unique<State>(std::move(history_file), std::move(completer));
  EditLine* editor = state_->editor.get();
  el_set(editor, EL_CLIENTDATA, state_.get());
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_PROMPT, Prompt);
  el_set(editor, EL_HIST, history, state_->entries.get());
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_set(editor, EL_BIND, "\\e[1;5C", "em-next-word", nullptr);
  el_set(editor, EL_BIND, "\\e[1;5D", "ed-prev-word", nullptr);
  Bind(editor, "^I", "complete-word", CompleteWord);
  Bind(editor, "\\e[200~", "begin-paste", MarkPaste<true>);
  Bind(editor, "\\e[201~", "end-paste", MarkPaste<false>);
  el_source(editor, nullptr);
}

LineEditor::~LineEditor() = default;

std::optional<std::string> LineEditor::Read(std::string prompt) {
  static constexpr const char* kMarkPastes = "\x1b[?2004h";
  static constexpr const char* kStopMarkingPastes = "\x1b[?2004l";
  state_->prompt = std::move(prompt);
  int count = 0;
  std::fputs(kMarkPastes, stderr);
  const char* line = el_gets(state_->editor.get(), &count);
  std::fputs(kStopMarkingPastes, stderr);
  if (line == nullptr) {
    state_->pasting = false;
    return std::nullopt;
  }
  return line;
}

void LineEditor::Remember(const std::string& entry) {
  HistEvent event;
  history(state_->entries.get(), &event, H_ENTER, entry.c_str());
  if (state_->history_file && sql::FindPassword(entry) == std::string::npos) {
    // Reading the file again keeps what other shells have added. libedit makes it with mode 0600.
    const HistoryHandle saved = LoadHistory(state_->history_file);
    history(saved.get(), &event, H_ENTER, entry.c_str());
    history(saved.get(), &event, H_SAVE, state_->history_file->c_str());
  }
}

}  // namespace varve::cli
