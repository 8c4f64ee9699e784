#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <typeindex>
#include <unordered_map>

namespace varve::table {

/// A value for the cache, and the memory that it takes.
template <typename T>
struct Weighed {
  std::shared_ptr<const T> value;
  size_t bytes = 0;
};

/// Keeps what was decoded from files, under one memory budget, and drops the least recently used first.
///
/// Iceberg files never change, so nothing is ever invalidated. A key is a file's path, followed by whatever tells
/// apart several values of one type from that file. Values of different types never collide. Thread-safe.
class FileCache {
 public:
  explicit FileCache(size_t capacity_bytes) : capacity_(capacity_bytes) {}

  /// Keeps its values in `whole`, apart from all others: for the files of a copied table, which go by the same paths
  /// as those of the original and of other copies.
  FileCache(std::shared_ptr<FileCache> whole, std::string_view scope)
      : capacity_(whole->capacity_), whole_(std::move(whole)), scope_(std::string(scope) + '\0') {}

  /// Null if the value is not here.
  template <typename T>
  std::shared_ptr<const T> Find(std::string_view key) {
    return std::static_pointer_cast<const T>(FindAny({typeid(T), key}));
  }

  /// Replaces any earlier value. One that is larger than the whole budget is not kept.
  template <typename T>
  void Put(std::string_view key, Weighed<T> item) {
    PutAny({typeid(T), key}, {std::move(item.value), item.bytes});
  }

  /// Finds the value, or else keeps what `load` returns, a Weighed<T>. While one thread loads a value, others that
  /// want it wait.
  template <typename T, typename Load>
  std::shared_ptr<const T> Get(std::string_view key, const Load& load) {
    return std::static_pointer_cast<const T>(GetAny({typeid(T), key}, [&load] {
      Weighed<T> item = load();
      return Weighed<void>{std::move(item.value), item.bytes};
    }));
  }

  /// Keeps at most `bytes` until it is next called, if that is less than the capacity. Returns how many it dropped.
  size_t SetRoom(size_t bytes);

  /// Drops the values whose keys start with `prefix`.
  void Forget(std::string_view prefix);

  size_t capacity() const { return capacity_; }
  size_t size() const;

 private:
  struct Key {
    std::type_index type;
    std::string_view text;

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    size_t operator()(const Key& key) const { return std::hash<std::string_view>()(key.text); }
  };
  struct Entry {
    std::type_index type;
    std::string text;
    Weighed<void> item;
  };
  using Entries = std::list<Entry>;

  std::shared_ptr<const void> FindAny(Key key);
  void PutAny(Key key, Weighed<void> item);
  std::shared_ptr<const void> GetAny(Key key, const std::function<Weighed<void>()>& load);

  // These three need the mutex. What is dropped moves to `dropped`, to be freed once the mutex is released.
  std::shared_ptr<const void> Touch(Key key);
  void Drop(Entries::iterator entry, Entries& dropped);
  void DropOldest(size_t bytes_to_keep, Entries& dropped);

  const size_t capacity_;
  const std::shared_ptr<FileCache> whole_;
  const std::string scope_;
  mutable std::mutex mutex_;
  std::condition_variable load_ended_;
  size_t room_ = capacity_;
  size_t size_ = 0;
  Entries entries_;                                            // Most recently used first.
  std::unordered_map<Key, Entries::iterator, KeyHash> index_;  // Its keys view the entries' text.
  std::list<Key> loading_;
};

}  // namespace varve::table
