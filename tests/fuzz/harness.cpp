#include "fuzz/harness.h"

#include <algorithm>
#include <cctype>
#include <csignal>
#include <fstream>
#include <iterator>
#include <random>
#include <span>
#include <sstream>

namespace varve::fuzz {
namespace {

/// Words, quoted texts and single symbols, each with the space after it.
std::vector<std::string_view> Tokens(std::string_view text) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    size_t end = std::max<size_t>(std::ranges::find_if_not(text, is_word) - text.begin(), 1);
    if (text[0] == '"' || text[0] == '\'') {
      end = std::min(text.find(text[0], 1), text.size() - 1) + 1;
    }
    tokens.push_back(text.substr(0, text.find_first_not_of(" \n", end)));
    text.remove_prefix(tokens.back().size());
  }
  return tokens;
}

/// Replaces a few tokens with a word or with other tokens. Most changes of single bytes get no further than the lexer.
std::string MutateTokens(std::string_view text, std::span<const std::string> words, std::minstd_rand& random) {
  const std::vector<std::string_view> tokens = Tokens(text);
  const auto pick = [&] {
    const auto rest = std::span(tokens).subspan(random() % tokens.size());
    const size_t count = std::min<size_t>(random() % 2 == 0 ? 1 : random() % 12, rest.size());
    return std::string_view(rest[0].begin(), count == 0 ? rest[0].begin() : rest[count - 1].end());
  };
  const std::string_view old = pick();
  const std::string fresh = random() % 2 == 0 ? words[random() % words.size()] + " " : std::string(pick());
  return std::string(text).replace(old.data() - text.data(), random() % 4 == 0 ? 0 : old.size(), fresh);
}

}  // namespace

std::vector<std::string> JsonWords() {
  std::istringstream words(
      R"json(null true false [] {} [[]] [null] "" 0 1 2 3 -1 1.5 1e300 1000 2147483447 2147483647 2147483648 -2147483648
         9223372036854775807 -9223372036854775808 18446744073709551615 "\u0000" "\ud83d\ude00" "main" "tag" "branch"
         "boolean" "int" "long" "float" "double" "date" "time" "timestamp" "timestamptz" "timestamp_ns" "string" "uuid"
         "binary" "fixed[1]" "decimal(38,38)" "unknown" "variant" "geometry" "struct" "list" "map" "identity" "void"
         "bucket[1]" "truncate[2147483647]" "year" "hour" "NaN" "+999999999-12-31" "9999-12-31T23:59:59.999999999")json");
  return {std::istream_iterator<std::string>(words), {}};
}

std::string ReadWhole(const std::filesystem::path& path) {
  std::string bytes(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

void ExpectSame(std::string_view first, std::string_view second, std::string_view claim) {
  if (first != second) {
    Bug(fmt::format("{}:\n{}\n{}", claim, first, second));
  }
}

}  // namespace varve::fuzz

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

/// `--seeds=DIR`, which libFuzzer ignores, has Seeds() written there first.
int LLVMFuzzerInitialize(int* argc, char*** argv) {
  constexpr std::string_view kOption = "--seeds=";
  for (const std::string_view argument : std::span(*argv, *argc)) {
    if (argument.starts_with(kOption)) {
      for (int number = 0; const std::string& seed : varve::fuzz::Seeds()) {
        std::ofstream(fmt::format("{}/seed-{}", argument.substr(kOption.size()), ++number), std::ios::binary) << seed;
      }
    }
  }
  // libFuzzer counts only wall time. This makes a limit on CPU time end the run in good order.
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  varve::fuzz::Try({reinterpret_cast<const char*>(data), size});
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  static const std::vector<std::string> words = varve::fuzz::Words();
  std::minstd_rand random(seed);
  if (words.empty() || size == 0 || random() % 3 == 0) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  char* text = reinterpret_cast<char*>(data);
  return varve::fuzz::MutateTokens({text, size}, words, random).copy(text, max_size);
}
}
