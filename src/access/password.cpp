#include "access/password.h"

#include <sodium.h>

#include <array>
#include <new>

#include "base/error.h"
#include "base/ids.h"

namespace varve::access {
namespace {

/// Each run of Argon2 takes 64 MiB, so they go one at a time, however many clients are guessing.
std::unique_lock<std::mutex> ArgonTurn() {
  static std::mutex turn;
  Check(sodium_init() >= 0, "libsodium starts");
  return std::unique_lock(turn);
}

const unsigned char* Bytes(const std::string& text) { return reinterpret_cast<const unsigned char*>(text.data()); }

}  // namespace

std::string HashPassword(const std::string& password) {
  if (password.empty()) {
    Fail(ErrorKind::kInvalidArguments, "A password cannot be empty");
  }
  const auto turn = ArgonTurn();
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  if (crypto_pwhash_str(hash.data(), password.data(), password.size(), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                        crypto_pwhash_MEMLIMIT_INTERACTIVE) != 0) {
    throw std::bad_alloc();
  }
  return hash.data();
}

PasswordChecker::PasswordChecker() : key_(RandomBytes(crypto_generichash_KEYBYTES)) {}

/// It covers the hash, so a changed password is checked anew.
std::string PasswordChecker::Fingerprint(const std::string& password, const std::string& hash) const {
  const std::string both = hash + '\0' + password;
  std::array<unsigned char, crypto_generichash_BYTES> digest{};
  crypto_generichash(digest.data(), digest.size(), Bytes(both), both.size(), Bytes(key_), key_.size());
  return {digest.begin(), digest.end()};
}

bool PasswordChecker::Matches(const std::string& password, const std::optional<std::string>& hash) {
  if (!hash) {
    HashPassword(key_);
    return false;
  }
  const std::string fingerprint = Fingerprint(password, *hash);
  const auto known = [&] {
    const std::lock_guard lock(mutex_);
    return verified_.contains(fingerprint);
  };
  if (known()) {
    return true;
  }
  const auto turn = ArgonTurn();
  // Another connection of the same client may have had its turn meanwhile.
  if (!known() && crypto_pwhash_str_verify(hash->c_str(), password.data(), password.size()) != 0) {
    return false;
  }
  const std::lock_guard lock(mutex_);
  verified_.insert(fingerprint);
  return true;
}

}  // namespace varve::access
