#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace varve::iceberg {

/// Takes a text in pieces, each of which is valid only during the call.
using TextSink = std::function<void(std::string_view)>;

/// A list that only grows, and costs little to copy or to spell however long it is: copies share all but its last few
/// items, and their text. Safe to read from several threads.
template <typename T>
class SharedList {
 public:
  class Iterator {
   public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = T;
    using difference_type = ptrdiff_t;

    Iterator() = default;
    Iterator(const SharedList* list, ptrdiff_t index) : list_(list), index_(index) {}

    const T& operator*() const { return (*list_)[index_]; }
    const T* operator->() const { return &**this; }
    const T& operator[](ptrdiff_t offset) const { return (*list_)[index_ + offset]; }
    Iterator& operator+=(ptrdiff_t offset) { return *this = *this + offset; }
    Iterator& operator-=(ptrdiff_t offset) { return *this += -offset; }
    Iterator& operator++() { return *this += 1; }
    Iterator& operator--() { return *this -= 1; }
    Iterator operator++(int) { return std::exchange(*this, *this + 1); }
    Iterator operator--(int) { return std::exchange(*this, *this - 1); }
    Iterator operator+(ptrdiff_t offset) const { return {list_, index_ + offset}; }
    Iterator operator-(ptrdiff_t offset) const { return {list_, index_ - offset}; }
    ptrdiff_t operator-(const Iterator& other) const { return index_ - other.index_; }
    friend Iterator operator+(ptrdiff_t offset, const Iterator& iterator) { return iterator + offset; }
    auto operator<=>(const Iterator&) const = default;

   private:
    const SharedList* list_ = nullptr;
    ptrdiff_t index_ = 0;
  };
  using value_type = T;
  using const_iterator = Iterator;

  SharedList() = default;
  explicit SharedList(std::vector<T> items) {
    for (T& item : items) {
      push_back(std::move(item));
    }
  }

  void push_back(T item) {
    if (last_.size() == kRunSize) {
      runs_.push_back(std::make_shared<Run>(std::exchange(last_, {})));
    }
    last_.push_back(std::move(item));
  }

  size_t size() const { return (runs_.size() * kRunSize) + last_.size(); }
  bool empty() const { return last_.empty(); }
  const T& operator[](size_t index) const {
    return (index / kRunSize < runs_.size() ? runs_[index / kRunSize]->items : last_)[index % kRunSize];
  }
  const T& front() const { return (*this)[0]; }
  const T& back() const { return last_.back(); }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, static_cast<ptrdiff_t>(size())}; }
  auto rbegin() const { return std::reverse_iterator(end()); }
  auto rend() const { return std::reverse_iterator(begin()); }

  /// Writes what `spell` gives for successive stretches of the items, with commas between. It keeps the text of shared
  /// stretches, so `spell` must be the same every time.
  void Spell(std::string (*spell)(std::span<const T>), const TextSink& write) const {
    for (const std::shared_ptr<Run>& run : runs_) {
      std::call_once(run->spelled, [&] { run->text = spell(run->items) + ','; });
      write(run->text);
    }
    write(spell(last_));
  }

 private:
  static constexpr size_t kRunSize = 512;

  struct Run {
    const std::vector<T> items;
    std::once_flag spelled;
    std::string text;
  };

  std::vector<std::shared_ptr<Run>> runs_;
  /// Empty only if the list is.
  std::vector<T> last_;
};

}  // namespace varve::iceberg
