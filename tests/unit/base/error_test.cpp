#include "base/error.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace varve {
namespace {

TEST(CurrentError, BlamesTheDiskForWhatItRefuses) {
  try {
    throw std::filesystem::filesystem_error("status", "lake", std::make_error_code(std::errc::io_error));
  } catch (const std::exception&) {
    EXPECT_EQ(CurrentError().kind(), ErrorKind::kIcebergFilesystemError);
    EXPECT_STREQ(CurrentError().what(), "Cannot use 'lake': Input/output error");
  }
}

}  // namespace
}  // namespace varve
