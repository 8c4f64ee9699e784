#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/error.h"

namespace varve {

/// Matches a function that throws an Error of this kind, with `text` in its message.
inline auto FailsWith(ErrorKind kind, const std::string& text = "") {
  using testing::Property;
  return testing::Throws<Error>(
      testing::AllOf(Property(&Error::kind, kind), Property(&Error::what, testing::HasSubstr(text))));
}

}  // namespace varve
