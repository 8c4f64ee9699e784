#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "session/history.h"
#include "session/session.h"

namespace varve::session {

/// Follows one statement from its start to its end, and puts it in the history, without any password that it holds.
class Recording {
 public:
  Recording(QueryHistory& history, std::string id, std::string user, std::string_view sql);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  /// A statement that has not ended by now was abandoned.
  ~Recording();

  void Fail(const Error& error);

  /// Ends the recording now or, if `result` has rows, when they have been read.
  static Result Follow(std::unique_ptr<Recording> recording, Result result);

 private:
  class FollowedRows;

  void End();

  QueryHistory& history_;
  QueryRecord record_;
  bool secret_ = false;
};

}  // namespace varve::session
