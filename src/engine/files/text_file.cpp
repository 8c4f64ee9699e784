#include "engine/files/text_file.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <duckdb/main/database.hpp>
#include <sstream>

#include "base/error.h"
#include "base/text.h"
#include "engine/errors.h"

namespace varve::engine {
namespace {

constexpr std::string_view kAliasPrefix = "varve-text:";
/// Small enough to stay in the processor's cache between the steps.
constexpr size_t kChunkBytes = 128 << 10;

using Converter = std::unique_ptr<void, int (*)(iconv_t)>;

/// Null if there is no such encoding.
Converter OpenConverter(const std::string& encoding) {
  // What is called Latin-1 mostly comes from Windows, which has signs such as the euro where that has control codes.
  iconv_t converter = iconv_open("UTF-8", encoding == "latin-1" ? "CP1252" : encoding.c_str());
  return {reinterpret_cast<intptr_t>(converter) == -1 ? nullptr : converter, iconv_close};
}

class TextStream {
 public:
  TextStream(duckdb::FileSystem& files, TextSource source)
      : source_(std::move(source)),
        file_(files.OpenFile(source_.path,
                             duckdb::FileFlags::FILE_FLAGS_READ | duckdb::FileCompressionType::AUTO_DETECT)) {
    if (file_->IsPipe()) {
      Fail(ErrorKind::kNotSupported, "'{}' is a pipe, and a file's start is read twice. Save it first", source_.path);
    }
    if (source_.encoding != kUtf8) {
      converter_ = OpenConverter(source_.encoding);
    }
    if (source_.csv) {
      lines_.emplace(*source_.csv, source_.path);
    }
  }

  duckdb::FileHandle& file() const { return *file_; }

  void SkipByteOrderMark() {
    Refill();
    taken_ = ready_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  }

  /// Fills the buffer, unless the text ends first.
  size_t Read(std::span<char> buffer) {
    size_t filled = 0;
    while (filled < buffer.size() && (taken_ < ready_.size() || !has_ended_)) {
      if (taken_ == ready_.size()) {
        Refill();
      }
      const size_t count = ready_.copy(buffer.data() + filled, buffer.size() - filled, taken_);
      taken_ += count;
      filled += count;
    }
    return filled;
  }

 private:
  void Refill() {
    ready_.clear();
    taken_ = 0;
    std::string& text = lines_ ? unsplit_ : ready_;
    std::string& bytes = converter_ ? undecoded_ : text;
    // What is left of a long line is searched again, so the steps grow with it.
    const size_t wanted = std::max(kChunkBytes, unsplit_.size());
    const size_t before = bytes.size();
    bytes.resize(before + wanted);
    bytes.resize(before + file_->Read(bytes.data() + before, wanted));
    has_ended_ = bytes.size() == before;
    if (converter_) {
      Decode(text);
    }
    if (lines_) {
      lines_->Convert(unsplit_, has_ended_, ready_);
    }
  }

  void Decode(std::string& text) {
    constexpr size_t kMostGrowth = 12;
    char* from = undecoded_.data();
    size_t from_left = undecoded_.size();
    size_t to_left = from_left * kMostGrowth;
    text.resize(text.size() + to_left);
    char* to = text.data() + text.size() - to_left;
    const bool is_cut = iconv(converter_.get(), &from, &from_left, &to, &to_left) != SIZE_MAX || errno == EINVAL;
    if (from_left > 0 && (!is_cut || has_ended_)) {
      FailEncoding(source_.path, source_.encoding);
    }
    text.resize(text.size() - to_left);
    undecoded_.erase(0, undecoded_.size() - from_left);
  }

  const TextSource source_;
  const duckdb::unique_ptr<duckdb::FileHandle> file_;
  Converter converter_{nullptr, iconv_close};
  std::optional<CsvLines> lines_;
  std::string undecoded_;
  std::string unsplit_;
  std::string ready_;
  size_t taken_ = 0;
  bool has_ended_ = false;
};

/// The reverse of TextSource::Alias.
TextSource SourceOf(const std::string& alias) {
  TextSource source{.path = std::string(PathBehind(alias))};
  std::istringstream words(alias.substr(kAliasPrefix.size(), alias.find('|') - kAliasPrefix.size()));
  int delimiter = 0;
  int escape = 0;
  int64_t skip_last = 0;
  if (CsvRules rules; words >> source.encoding >> delimiter >> escape >> rules.leading_records >> skip_last >>
                      rules.spaced >> rules.drops_headers) {
    rules.delimiter = static_cast<char>(delimiter);
    rules.escape = static_cast<char>(escape);
    rules.skip_last = skip_last < 0 ? std::nullopt : std::optional<size_t>(skip_last);
    source.csv = rules;
  }
  return source;
}

struct Handle final : duckdb::FileHandle {
  using FileHandle::FileHandle;

  void Close() override {}
  duckdb::idx_t GetProgress() override { return stream->file().GetProgress(); }
  duckdb::FileCompressionType GetFileCompressionType() override { return stream->file().GetFileCompressionType(); }

  std::unique_ptr<TextStream> stream;
};

/// Serves aliases to DuckDB's readers, which read them from start to end as they do compressed files.
class TextFiles final : public duckdb::FileSystem {
 public:
  explicit TextFiles(duckdb::FileSystem& files) : files_(files) {}

  std::string GetName() const override { return "Text"; }
  bool CanHandleFile(const std::string& path) override { return path.starts_with(kAliasPrefix); }
  bool IsManuallySet() override { return true; }
  bool CanSeek() override { return false; }
  bool OnDiskFile(duckdb::FileHandle& /*handle*/) override { return true; }
  bool IsPipe(const std::string& /*path*/, duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
    return false;
  }
  bool DirectoryExists(const std::string& /*path*/, duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
    return false;
  }
  bool FileExists(const std::string& /*path*/, duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
    return true;
  }
  duckdb::timestamp_t GetLastModifiedTime(duckdb::FileHandle& /*handle*/) override { return duckdb::timestamp_t(0); }
  int64_t GetFileSize(duckdb::FileHandle& handle) override {
    return static_cast<int64_t>(handle.Cast<Handle>().stream->file().GetFileSize());
  }
  duckdb::vector<duckdb::OpenFileInfo> Glob(const std::string& path, duckdb::FileOpener* /*opener*/) override {
    return {duckdb::OpenFileInfo(path)};
  }

  duckdb::unique_ptr<duckdb::FileHandle> OpenFile(const std::string& path, duckdb::FileOpenFlags flags,
                                                  duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
    auto handle = duckdb::make_uniq<Handle>(*this, path, flags);
    Reset(*handle);
    return handle;
  }

  void Reset(duckdb::FileHandle& handle) override {
    InCallback([&] {
      std::unique_ptr<TextStream>& stream = handle.Cast<Handle>().stream;
      stream = std::make_unique<TextStream>(files_, SourceOf(handle.path));
      stream->SkipByteOrderMark();
    });
  }

  int64_t Read(duckdb::FileHandle& handle, void* buffer, int64_t size) override {
    return static_cast<int64_t>(InCallback(
        [&] { return handle.Cast<Handle>().stream->Read({static_cast<char*>(buffer), static_cast<size_t>(size)}); }));
  }

 private:
  duckdb::FileSystem& files_;
};

}  // namespace

std::string EncodingOf(const FileOptions& options) {
  std::string encoding = Lower(options.Text("encoding").value_or(std::string(kUtf8)));
  // With a slash, the converter could be told to drop what it cannot read.
  if (encoding.empty() || encoding.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos ||
      (encoding != kUtf8 && !OpenConverter(encoding))) {
    Fail(ErrorKind::kInvalidFunctionArgument,
         "There is no encoding '{}'. Some are 'utf-8', 'utf-16', 'latin-1', 'windows-1251' and 'shift_jis'", encoding);
  }
  return encoding;
}

std::string TextSource::ReadStart(Connection::State& connection, size_t size) const {
  std::string text(size, '\0');
  text.resize(TextStream(duckdb::FileSystem::GetFileSystem(connection.client()), *this).Read(text));
  return text;
}

std::string TextSource::Alias(Connection::State& connection) const {
  connection.engine.RegisterOnce(std::string(kAliasPrefix), [](duckdb::DatabaseInstance& database) {
    database.GetFileSystem().RegisterSubSystem(duckdb::make_uniq<TextFiles>(database.GetFileSystem()));
  });
  const std::string rules =
      csv ? fmt::format(" {} {} {} {} {:d} {:d}", int{csv->delimiter}, int{csv->escape}, csv->leading_records,
                        csv->skip_last ? static_cast<int64_t>(*csv->skip_last) : -1, csv->spaced, csv->drops_headers)
          : "";
  return fmt::format("{}{}{}|{}", kAliasPrefix, encoding, rules, path);
}

void FailEncoding(std::string_view path, std::string_view encoding) {
  Fail(ErrorKind::kInvalidFunctionArgument,
       "'{}' is not {} text. Save it as UTF-8, or name its encoding, as in encoding => 'latin-1' or encoding => "
       "'utf-16'",
       path, Upper(encoding));
}

std::string_view PathBehind(std::string_view name) {
  return name.starts_with(kAliasPrefix) ? name.substr(name.find('|') + 1) : name;
}

}  // namespace varve::engine
