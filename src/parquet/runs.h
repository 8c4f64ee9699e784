#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace varve::parquet {

/// Appends numbers of `width` bits each, the lowest first, and zeros to make their count a multiple of eight.
void AppendPacked(std::span<const uint32_t> numbers, int width, std::string& output);

/// Appends numbers of `width` bits each in Parquet's mix of repeated and bit-packed runs.
void AppendRuns(std::span<const uint8_t> numbers, int width, std::string& output);
void AppendRuns(std::span<const uint32_t> numbers, int width, std::string& output);

}  // namespace varve::parquet
