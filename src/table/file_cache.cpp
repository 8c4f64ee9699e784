#include "table/file_cache.h"

#include <algorithm>

namespace varve::table {
namespace {

/// What an entry costs besides its key and value: a list node, a hash node and a control block.
constexpr size_t kEntryOverhead = 192;

}  // namespace

size_t FileCache::SetRoom(size_t bytes) {
  if (whole_) {
    return whole_->SetRoom(bytes);
  }
  Entries dropped;
  const std::scoped_lock lock(mutex_);
  const size_t before = size_;
  room_ = std::min(bytes, capacity_);
  DropOldest(room_, dropped);
  return before - size_;
}

void FileCache::Forget(std::string_view prefix) {
  if (whole_) {
    whole_->Forget(scope_ + std::string(prefix));
    return;
  }
  Entries dropped;
  const std::scoped_lock lock(mutex_);
  for (auto next = entries_.begin(); next != entries_.end();) {
    if (const auto entry = next++; entry->text.starts_with(prefix)) {
      Drop(entry, dropped);
    }
  }
}

size_t FileCache::size() const {
  if (whole_) {
    return whole_->size();
  }
  const std::scoped_lock lock(mutex_);
  return size_;
}

std::shared_ptr<const void> FileCache::FindAny(Key key) {
  if (whole_) {
    return whole_->FindAny({key.type, scope_ + std::string(key.text)});
  }
  const std::scoped_lock lock(mutex_);
  return Touch(key);
}

void FileCache::PutAny(Key key, Weighed<void> item) {
  if (whole_) {
    whole_->PutAny({key.type, scope_ + std::string(key.text)}, std::move(item));
    return;
  }
  item.bytes += key.text.size() + kEntryOverhead;
  Entries dropped;
  const std::scoped_lock lock(mutex_);
  if (const auto earlier = index_.find(key); earlier != index_.end()) {
    Drop(earlier->second, dropped);
  }
  if (item.bytes > room_) {
    return;
  }
  DropOldest(room_ - item.bytes, dropped);
  const Entry& entry = entries_.emplace_front(key.type, std::string(key.text), std::move(item));
  index_.emplace(Key{entry.type, entry.text}, entries_.begin());
  size_ += entry.item.bytes;
}

std::shared_ptr<const void> FileCache::GetAny(Key key, const std::function<Weighed<void>()>& load) {
  if (whole_) {
    return whole_->GetAny({key.type, scope_ + std::string(key.text)}, load);
  }
  std::unique_lock lock(mutex_);
  load_ended_.wait(lock, [&] { return !std::ranges::contains(loading_, key); });
  if (auto value = Touch(key)) {
    return value;
  }
  const auto claim = loading_.insert(loading_.end(), key);
  lock.unlock();

  const auto release_claim = [&] {
    lock.lock();
    loading_.erase(claim);
    load_ended_.notify_all();
  };
  Weighed<void> item;
  try {
    item = load();
    PutAny(key, item);
  } catch (...) {
    release_claim();
    throw;
  }
  release_claim();
  return item.value;
}

std::shared_ptr<const void> FileCache::Touch(Key key) {
  const auto found = index_.find(key);
  if (found == index_.end()) {
    return nullptr;
  }
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->item.value;
}

void FileCache::Drop(Entries::iterator entry, Entries& dropped) {
  size_ -= entry->item.bytes;
  index_.erase({entry->type, entry->text});
  dropped.splice(dropped.end(), entries_, entry);
}

void FileCache::DropOldest(size_t bytes_to_keep, Entries& dropped) {
  while (size_ > bytes_to_keep) {
    Drop(std::prev(entries_.end()), dropped);
  }
}

}  // namespace varve::table
