#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace varve {

/// Bytes from the operating system's secure generator.
std::string RandomBytes(size_t count);

/// A random positive number, as snapshot ids are.
int64_t RandomId();

/// A version 4 UUID in its usual spelling.
std::string RandomUuid();

/// Converts between a UUID's 16 big-endian bytes and its usual spelling.
std::string FormatUuid(std::string_view bytes);
std::optional<std::string> ParseUuid(std::string_view text);

}  // namespace varve
