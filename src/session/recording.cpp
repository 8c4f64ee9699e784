#include "session/recording.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "sql/script.h"

namespace varve::session {
namespace {

constexpr size_t kLongestText = 32 << 10;

std::string Shortened(std::string_view text, size_t length) {
  if (text.size() <= length) {
    return std::string(text);
  }
  // Back to the start of a character.
  while (length > 0 && !StartsCodePoint(text[length])) {
    --length;
  }
  return std::string(text.substr(0, length)) + "...";
}

}  // namespace

class Recording::FollowedRows final : public engine::RowStream {
 public:
  FollowedRows(std::unique_ptr<Recording> recording, std::unique_ptr<engine::RowStream> rows)
      : recording_(std::move(recording)), rows_(std::move(rows)) {}

  std::optional<Batch> Next() override {
    try {
      std::optional<Batch> batch = rows_->Next();
      if (batch) {
        recording_->record_.rows += static_cast<int64_t>(batch->rows());
      } else {
        recording_->End();
      }
      return batch;
    } catch (const std::exception&) {
      recording_->Fail(CurrentError());
      throw;
    }
  }

 private:
  std::unique_ptr<Recording> recording_;
  std::unique_ptr<engine::RowStream> rows_;
};

Recording::Recording(QueryHistory& history, std::string id, std::string user, std::string_view sql)
    : history_(history), record_{.id = std::move(id), .user = std::move(user), .created_ms = NowMillis()} {
  const size_t secret = sql::FindPassword(sql);
  secret_ = secret != std::string_view::npos;
  record_.text = Shortened(sql, std::min(secret, kLongestText));
  history_.Begin(record_);
}

Recording::~Recording() { Fail(Error(ErrorKind::kUserCanceled, "Query was canceled")); }

void Recording::Fail(const Error& error) {
  const ErrorInfo& info = InfoOf(error.kind());
  record_.error_type = NameOf(info.fault);
  record_.error_name = info.name;
  // A syntax error may quote the password.
  record_.error_message = secret_ ? "" : Shortened(error.what(), kLongestText);
  End();
}

void Recording::End() {
  if (record_.ended_ms == 0) {
    record_.ended_ms = std::max(NowMillis(), record_.created_ms);
    history_.End(record_);
  }
}

Result Recording::Follow(std::unique_ptr<Recording> recording, Result result) {
  if (result.rows) {
    result.rows = std::make_unique<FollowedRows>(std::move(recording), std::move(result.rows));
  } else {
    recording->record_.rows = result.update_count.value_or(0);
    recording->End();
  }
  return result;
}

}  // namespace varve::session
