#pragma once

// What each libFuzzer program defines, and what they share. `./dev fuzz` runs them.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace varve::fuzz {

/// Works on any bytes. An exception that leaves it is a finding.
void Try(std::string_view input);

/// Inputs to start from, besides the files in seeds/NAME.
std::vector<std::string> Seeds();

/// For a parser of text, words that mutations put in.
std::vector<std::string> Words();

/// Values at the edges of what JSON and Iceberg allow.
std::vector<std::string> JsonWords();

std::string ReadWhole(const std::filesystem::path& path);

/// Runs `work`, and tells whether it succeeded. It may refuse its input, but not fail as by a bug of ours.
template <typename Work>
bool Accepts(const Work& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    if (InfoOf(error.kind()).fault == Fault::kInternal) {
      throw;
    }
    return false;
  }
}

/// A finding, unless the texts are equal.
void ExpectSame(std::string_view first, std::string_view second, std::string_view claim);

}  // namespace varve::fuzz
