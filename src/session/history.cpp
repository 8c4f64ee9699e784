#include "session/history.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "storage/local_file_system.h"

namespace varve::session {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(QueryRecord, id, user, text, created_ms, ended_ms, rows, error_type,
                                                error_name, error_message)

namespace {

constexpr off_t kFullBytes = 8 << 20;
constexpr const char* kRecent = "recent.jsonl";
constexpr const char* kEarlier = "earlier.jsonl";

/// The file of recent statements, open for appending. Rotation locks it exclusively, and all else shared.
class LockedLog {
 public:
  LockedLog(const std::filesystem::path& folder, int lock) : descriptor_(Open(folder)) {
    if (descriptor_ < 0 && errno == ENOENT) {
      std::filesystem::create_directory(folder);
      descriptor_ = Open(folder);
    }
    if (descriptor_ < 0) {
      Fail(ErrorKind::kIcebergFilesystemError, "Cannot open the query history in '{}': {}", folder.string(),
           std::generic_category().message(errno));
    }
    flock(descriptor_, lock);
  }
  LockedLog(const LockedLog&) = delete;
  LockedLog& operator=(const LockedLog&) = delete;
  ~LockedLog() { close(descriptor_); }

  bool Append(const std::string& line) const { return write(descriptor_, line.data(), line.size()) > 0; }
  bool full() const { return lseek(descriptor_, 0, SEEK_END) >= kFullBytes; }

 private:
  static int Open(const std::filesystem::path& folder) {
    return open((folder / kRecent).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  }

  int descriptor_;
};

/// The line break comes first, so that a line that a crash cut short spoils no other.
std::string LineOf(const QueryRecord& record) {
  return "\n" + nlohmann::json(record).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void ReadInto(const std::filesystem::path& path, std::vector<QueryRecord>& records) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (const nlohmann::json json = nlohmann::json::parse(line, nullptr, false); json.is_object()) {
      records.push_back(json.get<QueryRecord>());
    }
  }
}

}  // namespace

QueryHistory::QueryHistory(std::filesystem::path folder, std::function<std::set<std::string>()> referenced)
    : folder_(std::move(folder)), referenced_(std::move(referenced)) {}

void QueryHistory::Begin(const QueryRecord& record) {
  const std::scoped_lock lock(mutex_);
  running_[record.id] = record;
}

void QueryHistory::End(const QueryRecord& record) noexcept {
  try {
    Append(LineOf(record));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a full disk must not fail reads.
  }
  const std::scoped_lock lock(mutex_);
  running_.erase(record.id);
}

void QueryHistory::Append(const std::string& line) {
  const bool full = [&] {
    const LockedLog log(folder_, LOCK_SH);
    return log.Append(line) && log.full();
  }();
  if (full) {
    Rotate();
  }
}

void QueryHistory::Rotate() {
  const LockedLog log(folder_, LOCK_EX);
  if (!log.full()) {
    return;
  }
  std::vector<QueryRecord> records;
  ReadInto(folder_ / kEarlier, records);
  const std::set<std::string> referenced = referenced_();
  std::erase_if(records, [&](const QueryRecord& record) { return !referenced.contains(record.id); });
  ReadInto(folder_ / kRecent, records);
  std::string text;
  for (const QueryRecord& record : records) {
    text += LineOf(record);
  }
  const std::shared_ptr<storage::FileSystem> files = storage::MakeLocalFileSystem();
  const std::vector<std::string> draft = {folder_ / "draft.jsonl"};
  files->Remove(draft);
  files->Write(draft[0], text);
  files->MakeDurable(draft);
  std::filesystem::rename(draft[0], folder_ / kEarlier);
  std::filesystem::resize_file(folder_ / kRecent, 0);
}

std::vector<QueryRecord> QueryHistory::Read() {
  std::unique_lock lock(mutex_);
  const std::map<std::string, QueryRecord> running = running_;
  lock.unlock();

  std::vector<QueryRecord> records;
  std::optional<LockedLog> log;
  // On read-only media, nobody rotates.
  if (access(folder_.parent_path().c_str(), W_OK) == 0) {
    log.emplace(folder_, LOCK_SH);
  }
  ReadInto(folder_ / kEarlier, records);
  ReadInto(folder_ / kRecent, records);
  for (const auto& [id, record] : running) {
    records.push_back(record);
  }
  // A statement is there twice if it ended just now, or if a rotation was cut short.
  std::set<std::string> seen;
  std::erase_if(records, [&](const QueryRecord& record) { return !seen.insert(record.id).second; });
  return records;
}

}  // namespace varve::session
