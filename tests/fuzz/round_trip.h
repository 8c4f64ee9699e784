#pragma once

#include "fuzz/harness.h"

namespace varve::fuzz {

/// What was accepted must be written so that it reads back, and is then written alike.
template <typename Metadata>
void CheckRoundTrip(const Metadata& metadata, Metadata (*parse)(std::string, std::string)) {
  const std::string written = ToJson(metadata);
  try {
    ExpectSame(written, ToJson(parse(written, "written")), "metadata reads back as it was written");
  } catch (const Error& error) {
    Bug(fmt::format("{}\n{}", error.what(), written));
  }
}

}  // namespace varve::fuzz
