#include "table/activity.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/ids.h"
#include "catalog/metadata_files.h"

namespace varve::table {
namespace {

constexpr std::string_view kSignaturePrefix = "-w";
constexpr size_t kSignatureLength = 12;

/// A place in a queue is the table's number, and then a ticket: the time of arrival by the machine's steady clock.
using Ticks = std::chrono::duration<int64_t, std::ratio<1, 10'000>>;
constexpr uint64_t kTickets = uint64_t{1} << 40;

/// An older ticket is passed over, for its process may have been stopped.
constexpr uint64_t kTicketLife = Ticks(std::chrono::minutes(1)).count();
constexpr Ticks kLongestPause{50};

uint64_t TicketNow() {
  return std::chrono::floor<Ticks>(std::chrono::steady_clock::now().time_since_epoch()).count() % kTickets;
}

std::string NewSignature() { return fmt::format("{:016x}", RandomId()).substr(16 - kSignatureLength); }

uint64_t NumberFor(const iceberg::TableMetadata& table, int64_t part) {
  return table::NumberFor(table.uuid, std::to_string(part));
}

}  // namespace

Activity::Activity() : signature_(NewSignature()) {}

Activity::Activity(const std::filesystem::path& warehouse)
    : file_(warehouse / ".running"), signature_(NewSignature()) {}

void Activity::Hold(const TableVersion& version) {
  if (version.snapshot) {
    file_.Raise(Flag::kReading, NumberFor(*version.metadata, version.snapshot->id));
  }
}

bool Activity::OthersHold(const iceberg::TableMetadata& table, int64_t snapshot_id) const {
  return file_.IsRaised(Flag::kReading, NumberFor(table, snapshot_id));
}

std::string Activity::Sign(std::string_view name) {
  file_.Raise(Flag::kWriting, table::NumberFor(signature_));
  const size_t dot = std::min(name.rfind('.'), name.size());
  return fmt::format("{}{}{}{}", name.substr(0, dot), kSignaturePrefix, signature_, name.substr(dot));
}

std::optional<std::string_view> Activity::SignatureOf(std::string_view location) {
  const std::string_view stem = location.substr(0, location.rfind('.'));
  const size_t start = stem.size() - std::min(stem.size(), kSignatureLength);
  const std::string_view signature = stem.substr(start);
  if (!stem.substr(0, start).ends_with(kSignaturePrefix) ||
      signature.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    return std::nullopt;
  }
  return signature;
}

void Activity::AnnounceCommit(const iceberg::TableMetadata& table) {
  file_.Raise(Flag::kCommitting, NumberFor(table, catalog::VersionAfter(table.metadata_location)));
}

bool Activity::OthersMayCommit(const iceberg::TableMetadata& table, std::string_view location) const {
  if (const std::optional<std::string_view> signature = SignatureOf(location)) {
    return file_.IsRaised(Flag::kWriting, table::NumberFor(*signature));
  }
  return location.ends_with(".metadata.json") &&
         file_.IsRaised(Flag::kCommitting, NumberFor(table, catalog::VersionAfter(location) - 1));
}

Turn::Turn(Activity& activity, const std::vector<std::string>& table_uuids) : file_(activity.file_) {
  queues_.reserve(table_uuids.size());
  for (const std::string& uuid : table_uuids) {
    queues_.push_back(table::NumberFor(uuid) * kTickets % LockFile::kNumbers);
  }
}

bool Turn::OthersWait() const { return OthersWaitSince(kTickets); }

void Turn::Await(const std::function<void()>& check_canceled) {
  // One that has lost a race in its turn keeps its place, as long as that counts.
  if (!ticket_ || TicketNow() - *ticket_ > kTicketLife / 2) {
    Leave();
    ticket_ = TicketNow();
    for (const uint64_t queue : queues_) {
      file_.Raise(Flag::kQueued, queue + *ticket_);
    }
  }
  while (OthersWaitSince(*ticket_)) {
    if (check_canceled) {
      check_canceled();
    }
    std::this_thread::sleep_for(std::clamp(Ticks((TicketNow() - *ticket_) / 16), Ticks(2), kLongestPause));
  }
}

bool Turn::OthersWaitSince(uint64_t ticket) const {
  const uint64_t oldest = std::max(TicketNow(), kTicketLife) - kTicketLife;
  return std::ranges::any_of(queues_, [&](uint64_t queue) {
    return file_.LowestRaised(Flag::kQueued, queue + oldest, queue + ticket).has_value();
  });
}

void Turn::Leave() noexcept {
  if (const std::optional<uint64_t> ticket = std::exchange(ticket_, std::nullopt)) {
    for (const uint64_t queue : queues_) {
      file_.Lower(Flag::kQueued, queue + *ticket);
    }
  }
}

}  // namespace varve::table
