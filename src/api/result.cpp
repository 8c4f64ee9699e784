#include "api/result.h"

#include <deque>
#include <mutex>

#include "api/errors.h"
#include "api/values.h"
#include "base/error.h"
#include "engine/arrow/export.h"

using varve::api::WithPublicErrors;

namespace varvedb {

struct Result::State {
  State(std::shared_ptr<varve::Session> running, varve::Result given)
      : session_(std::move(running)), result(std::move(given)) {
    for (const auto& [name, type] : result.columns) {
      columns.emplace_back(name, type.ToString());
    }
  }

  /// Runs the query until batch `index` of those not yet taken is ready, or it has ended. A failure lasts.
  bool Reach(size_t index) {
    Guarded([&] {
      while (index >= ready_.size() && result.rows) {
        if (std::optional<varve::Batch> batch = result.rows->Next()) {
          ready_.push_back(*std::move(batch));
        } else {
          result.rows.reset();
        }
      }
    });
    return index < ready_.size();
  }

  std::vector<Row> Read(size_t count, bool take) {
    const std::scoped_lock lock(mutex_);
    if (arrow_ && Reach(0) && count > 0) {
      varve::Fail(varve::ErrorKind::kNotSupported,
                  "The rest of these rows belong to an Arrow stream that is being read");
    }
    std::vector<Row> rows;
    size_t batch = 0;
    size_t row = first_;
    while (Reach(batch) && rows.size() < count) {
      Row& values = rows.emplace_back();
      values.reserve(columns.size());
      for (const varve::ResultColumn& column : result.columns) {
        values.push_back(varve::api::ToPublic(column.type, ready_[batch].Get(row, values.size())));
      }
      if (++row == ready_[batch].rows()) {
        ++batch;
        row = 0;
      }
    }
    if (take) {
      ready_.erase(ready_.begin(), ready_.begin() + static_cast<ptrdiff_t>(batch));
      first_ = row;
    }
    return rows;
  }

  bool ReadArrow(ArrowArray& out) {
    const std::scoped_lock lock(mutex_);
    varve::engine::ArrowBuilder& builder = arrow_ ? *arrow_ : arrow_.emplace();
    for (bool added = true; added && Reach(0);) {
      Guarded([&] { added = builder.Add(ready_.front(), std::exchange(first_, 0)); });
      if (added) {
        ready_.pop_front();
      }
    }
    const bool has_rows = !builder.is_empty();
    if (has_rows) {
      builder.Finish(out);
    }
    return has_rows;
  }

  void Cancel() {
    const std::scoped_lock lock(cancel_mutex_);
    if (session_) {
      session_->Cancel();
    }
  }

 private:
  void Guarded(const auto& body) {
    if (!failure_) {
      try {
        body();
      } catch (const std::exception&) {
        failure_ = varve::CurrentError();
        result.rows.reset();
      }
      if (!result.rows && session_) {
        const std::scoped_lock lock(cancel_mutex_);
        session_.reset();
      }
    }
    if (failure_) {
      throw varve::Error(*failure_);
    }
  }

  /// Declared before `result`, whose rows it must outlive.
  std::shared_ptr<varve::Session> session_;
  std::mutex cancel_mutex_;
  std::mutex mutex_;
  std::deque<varve::Batch> ready_;
  /// The first row of `ready_.front()` that has not been taken.
  size_t first_ = 0;
  std::optional<varve::engine::ArrowBuilder> arrow_;
  std::optional<varve::Error> failure_;

 public:
  varve::Result result;
  std::vector<Column> columns;
};

const std::string& Result::query_id() const { return state_->result.query_id; }

const std::string& Result::update_type() const { return state_->result.update_type; }

std::optional<int64_t> Result::update_count() const { return state_->result.update_count; }

const std::vector<Column>& Result::columns() const { return state_->columns; }

std::vector<Row> Result::Fetch(size_t count) {
  return WithPublicErrors([&] { return state_->Read(count, true); });
}

std::vector<Row> Result::Peek(size_t count) {
  return WithPublicErrors([&] { return state_->Read(count, false); });
}

void Result::ExportArrow(ArrowArrayStream* out) {
  varve::engine::ExportStream(
      state_->result.columns, [state = state_](ArrowArray& array) { return state->ReadArrow(array); }, *out);
}

void Result::Cancel() { state_->Cancel(); }

}  // namespace varvedb

varvedb::Result varve::api::MakeResult(std::shared_ptr<Session> session, Result result) {
  auto state = std::make_shared<varvedb::Result::State>(std::move(session), std::move(result));
  state->Reach(1);
  return varvedb::Result(std::move(state));
}
