#include "storage/file_system.h"

#include <fmt/format.h>

namespace varve::storage {
namespace {

constexpr size_t kMaxSegmentLength = 100;

bool IsPlain(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '_' || c == '.';
}

}  // namespace

void FileSystem::Write(std::string_view location, std::string_view bytes) {
  const std::unique_ptr<WritableFile> file = Create(location);
  file->Append(bytes);
  file->Close();
}

std::string EscapeSegment(std::string_view text) {
  std::string segment;
  for (const char c : text) {
    const bool plain = IsPlain(c) && (c != '.' || !segment.empty());
    const std::string piece = plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
    if (segment.size() + piece.size() > kMaxSegmentLength) {
      break;
    }
    segment += piece;
  }
  return segment.empty() ? "_" : segment;
}

}  // namespace varve::storage
