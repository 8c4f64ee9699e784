// Checksums, hashes and message authentication codes.

#include <libdeflate.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <xxhash.h>

#include <array>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "base/murmur3.h"
#include "engine/functions/scalar/big_endian.h"
#include "engine/functions/scalar_families.h"

namespace varve::engine {
namespace {

/// One of OpenSSL's digests. What it returns holds until the next call.
class Digest {
 public:
  explicit Digest(const char* name) : algorithm_(EVP_MD_fetch(nullptr, name, nullptr), EVP_MD_free) {
    if (algorithm_ == nullptr) {
      Fail(ErrorKind::kNotSupported, "The configuration of OpenSSL on this machine does not allow {}", name);
    }
  }

  std::string_view Of(std::string_view bytes) {
    return Result(EVP_DigestInit_ex(context_.get(), algorithm_.get(), nullptr) == 1 &&
                  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1 &&
                  EVP_DigestFinal_ex(context_.get(), digest_.data(), &size_) == 1);
  }

  std::string_view Keyed(std::string_view bytes, std::string_view key) {
    if (key.empty()) {
      Fail(ErrorKind::kInvalidFunctionArgument, "The key must not be empty");
    }
    return Result(HMAC(algorithm_.get(), key.data(), static_cast<int>(key.size()),
                       reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest_.data(),
                       &size_) != nullptr);
  }

 private:
  std::string_view Result(bool succeeded) const {
    Check(succeeded, "OpenSSL computes a digest that it offers");
    return {reinterpret_cast<const char*>(digest_.data()), size_};
  }

  std::unique_ptr<EVP_MD, void (*)(EVP_MD*)> algorithm_;
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest_{};
  unsigned size_ = 0;
};

/// Removes up to `kCount` little-endian words from the front of `bytes`. Bytes that are lacking count as zeros.
template <size_t kCount>
std::array<uint64_t, kCount> TakeWords(std::string_view& bytes) {
  std::array<uint64_t, kCount> words{};
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(words.data()), sizeof words));
  return words;
}

std::string Murmur3Bytes(std::string_view bytes) {
  const auto [low, high] = Murmur3::Of(bytes, 0);
  return BigEndian(std::byteswap(low)) + BigEndian(std::byteswap(high));
}

constexpr uint64_t kSpookySeed = 0xDEADBEEFDEADBEEF;

uint64_t ShortSpooky(std::string_view bytes) {
  const uint64_t length = bytes.size();
  std::array<uint64_t, 4> state{0, 0, kSpookySeed, kSpookySeed};
  const auto absorb = [&](size_t at) {
    const auto words = TakeWords<2>(bytes);
    state[at] += words[0];
    state[at + 1] += words[1];
  };
  while (bytes.size() >= 16) {
    absorb(2);
    for (size_t i = 2; const int turn : {50, 52, 30, 41, 54, 48, 38, 37, 62, 34, 5, 36}) {
      state[i % 4] = std::rotl(state[i % 4], turn) + state[(i + 1) % 4];
      state[(i + 2) % 4] ^= state[i % 4];
      ++i;
    }
    if (bytes.size() >= 16) {
      absorb(0);
    }
  }
  const uint64_t filler = bytes.empty() ? kSpookySeed : 0;
  absorb(2);
  state[2] += filler;
  state[3] += filler + (length << 56);
  for (size_t i = 2; const int turn : {15, 52, 26, 51, 28, 9, 47, 54, 32, 25, 63}) {
    uint64_t& next = state[(i + 1) % 4];
    next ^= state[i % 4];
    state[i % 4] = std::rotl(state[i % 4], turn);
    next += state[i++ % 4];
  }
  return state[0];
}

/// The first 64 bits of SpookyHash V2, with seed 0.
uint64_t Spooky(std::string_view bytes) {
  constexpr size_t kWords = 12;
  constexpr size_t kBlock = kWords * sizeof(uint64_t);
  if (bytes.size() < 2 * kBlock) {
    return ShortSpooky(bytes);
  }
  std::array<uint64_t, kWords> state{0, 0, kSpookySeed, 0, 0, kSpookySeed, 0, 0, kSpookySeed, 0, 0, kSpookySeed};
  const auto at = [&](size_t i) -> uint64_t& { return state[i % kWords]; };
  while (bytes.size() >= kBlock) {
    const auto words = TakeWords<kWords>(bytes);
    for (size_t i = 0; const int turn : {11, 32, 43, 31, 17, 28, 39, 57, 55, 54, 22, 46}) {
      at(i) += words[i];
      at(i + 2) ^= at(i + 10);
      at(i + 11) ^= at(i);
      at(i) = std::rotl(at(i), turn);
      at(i + 11) += at(i + 1);
      ++i;
    }
  }
  state.back() += uint64_t{bytes.size()} << 56;
  std::ranges::transform(state, TakeWords<kWords>(bytes), state.begin(), std::plus());
  for (size_t i = 0; i < 3 * kWords; ++i) {
    static constexpr std::array kTurns{44, 15, 34, 21, 38, 33, 10, 13, 38, 53, 42, 54};
    at(i + 11) += at(i + 1);
    at(i + 2) ^= at(i + 11);
    at(i + 1) = std::rotl(at(i + 1), kTurns[i % kWords]);
  }
  return state[0];
}

void AddHash(FunctionList& list, std::string_view name, std::string_view description,
             std::string (*hash)(std::string_view)) {
  list.Add(name, "(varbinary) -> varbinary", description,
           Kernel([hash](std::string_view bytes) { return hash(bytes); }).NeverFails());
}

}  // namespace

void AddHashFunctions(FunctionList& list) {
  for (const char* name : {"md5", "sha1", "sha256", "sha512"}) {
    list.Add(name, "(varbinary) -> varbinary", FunctionList::Keep(fmt::format("The {} digest", name)),
             [name](const CallSite&) {
               return [digest = Digest(name)](std::string_view bytes) mutable { return digest.Of(bytes); };
             });
    list.Add(FunctionList::Keep(fmt::format("hmac_{}", name)), "(varbinary, varbinary) -> varbinary",
             FunctionList::Keep(fmt::format("The HMAC of bytes under a key, with {}", name)), [name](const CallSite&) {
               return [digest = Digest(name)](std::string_view bytes, std::string_view key) mutable {
                 return digest.Keyed(bytes, key);
               };
             });
  }
  list.Add("crc32", "(varbinary) -> bigint", "The CRC-32 checksum",
           [](std::string_view bytes) -> int64_t { return libdeflate_crc32(0, bytes.data(), bytes.size()); });
  AddHash(list, "xxhash64", "The xxHash of 64 bits",
          [](std::string_view bytes) { return BigEndian(XXH64(bytes.data(), bytes.size(), 0)); });
  AddHash(list, "murmur3", "The MurmurHash3 of 128 bits", Murmur3Bytes);
  AddHash(list, "spooky_hash_v2_32", "The SpookyHash V2 of 32 bits",
          [](std::string_view bytes) { return BigEndian(static_cast<uint32_t>(Spooky(bytes))); });
  AddHash(list, "spooky_hash_v2_64", "The SpookyHash V2 of 64 bits",
          [](std::string_view bytes) { return BigEndian(Spooky(bytes)); });
}

}  // namespace varve::engine
