#include "storage/local_file_system.h"

#include <gmock/gmock.h>

#include "support/fails_with.h"
#include "support/scratch_folder.h"

namespace varve::storage {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

class LocalFiles : public testing::Test {
 protected:
  ScratchFolder folder;
  std::shared_ptr<FileSystem> files = MakeLocalFileSystem();
};

TEST_F(LocalFiles, ReadsWhatWasWrittenUnderEverySpelling) {
  const std::string path = folder / "a/b c/x%20y";
  files->Write(path, "0123456789");
  files->MakeDurable({&path, 1});
  for (const std::string prefix : {"", "file:", "file://"}) {
    EXPECT_EQ(files->Read(prefix + path), "0123456789");
    EXPECT_EQ(files->Normalize(prefix + folder.path() + "//a/./b/../"), "file://" + folder.path() + "/a");
  }
  std::string part(3, ' ');
  files->Open(path)->Read(7, part);
  EXPECT_EQ(part, "789");
  EXPECT_THAT([&] { files->Open(path)->Read(8, part); }, FailsWith(ErrorKind::kIcebergFilesystemError, path));
}

TEST_F(LocalFiles, NeverReplacesAFile) {
  files->Write(folder / "x", "first");
  EXPECT_THAT([&] { files->Write(folder / "x", "second"); },
              FailsWith(ErrorKind::kIcebergFilesystemError, folder / "x"));
  EXPECT_EQ(files->Read(folder / "x"), "first");
}

TEST_F(LocalFiles, LeavesNoUnfinishedFile) {
  files->Create(folder / "x")->Append("half");
  EXPECT_THAT([&] { files->Read(folder / "x"); }, FailsWith(ErrorKind::kFileNotFound, folder / "x"));
}

TEST_F(LocalFiles, ListsFilesInOrderAndFollowsNoLinks) {
  files->Write(folder / "t/b", "12");
  files->Write(folder / "t/a/z", "1");
  files->Write(folder / "elsewhere/c", "");
  std::filesystem::create_directory_symlink(folder / "elsewhere", folder / "t/link");
  const auto is = [&](const char* name, uint64_t size) {
    return AllOf(Field(&FileInfo::location, "file://" + folder / name), Field(&FileInfo::size, size));
  };
  EXPECT_THAT(files->List(folder / "t"), ElementsAre(is("t/a/z", 1), is("t/b", 2)));
  EXPECT_THAT(files->List(folder / "missing"), IsEmpty());
}

TEST_F(LocalFiles, RemovesAllThatItCanBeforeItFails) {
  files->Write(folder / "sub/x", "");
  const std::vector<std::string> doomed = {folder / "gone", folder / "sub", folder / "sub/x"};
  EXPECT_THAT([&] { files->Remove(doomed); }, FailsWith(ErrorKind::kIcebergFilesystemError, folder / "sub"));
  EXPECT_THAT(files->List(folder.path()), IsEmpty());
}

TEST_F(LocalFiles, RefusesWhatIsNotALocalFile) {
  EXPECT_THAT([] { LocalPath("s3://bucket/key"); }, FailsWith(ErrorKind::kNotSupported, "'s3'"));
  EXPECT_THAT([] { LocalPath("data/x"); }, FailsWith(ErrorKind::kNotSupported, "absolute"));
  EXPECT_THAT([&] { files->Read(folder.path()); }, FailsWith(ErrorKind::kIcebergFilesystemError, "regular file"));
}

TEST(EscapeSegment, GivesOneHarmlessName) {
  EXPECT_EQ(EscapeSegment("a-b_c.d"), "a-b_c.d");
  EXPECT_EQ(EscapeSegment("../é"), "%2E.%2F%C3%A9");
  EXPECT_EQ(EscapeSegment(""), "_");
  EXPECT_EQ(EscapeSegment(std::string(200, '/')).size(), 99);
}

}  // namespace
}  // namespace varve::storage
