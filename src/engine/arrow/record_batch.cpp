#include "engine/arrow/record_batch.h"

#include <sys/mman.h>

#include <duckdb/common/arrow/arrow_appender.hpp>
#include <memory_resource>

#include "base/error.h"
#include "engine/arrow/carrier.h"
#include "engine/types.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using duckdb::PhysicalType;
using Format = duckdb::UnifiedVectorFormat;
using ExtensionTypes = duckdb::unordered_map<duckdb::idx_t, const duckdb::shared_ptr<duckdb::ArrowTypeExtensionData>>;

constexpr size_t kRowsPerBatch = size_t{1} << 17;
/// Well within the reach of Arrow's 32-bit offsets.
constexpr size_t kBytesPerBatch = size_t{32} << 20;
/// As Arrow recommends.
constexpr size_t kAlignment = 64;

/// A large result goes to memory that was never touched, where small pages cost more to map than to fill.
class HugePages final : public std::pmr::memory_resource {
  static constexpr size_t kPageBytes = size_t{2} << 20;

  static std::align_val_t AlignmentOf(size_t bytes) {
    return std::align_val_t{bytes < kPageBytes ? kAlignment : kPageBytes};
  }

  void* do_allocate(size_t bytes, size_t /*alignment*/) override {
    void* const block = ::operator new(bytes, AlignmentOf(bytes));
    if (bytes >= kPageBytes) {
      madvise(block, bytes, MADV_HUGEPAGE);
    }
    return block;
  }
  void do_deallocate(void* block, size_t bytes, size_t /*alignment*/) override {
    ::operator delete(block, AlignmentOf(bytes));
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

/// The room to set aside for what took `bytes` in the record batch before.
size_t WithSpare(size_t bytes) { return bytes + (bytes / 32) + kAlignment; }

/// Bytes in an arena, which expects each record batch to be much like the last.
class Buffer {
 public:
  /// Adds room for `count` values, which the caller fills. It may write up to kAlignment bytes past them.
  template <typename T>
  T* Extend(size_t count, std::pmr::memory_resource& arena) {
    const size_t start = std::exchange(size_, size_ + (count * sizeof(T)));
    if (size_ + kAlignment > capacity_) {
      capacity_ = std::max({size_ + kAlignment, capacity_ * 2, WithSpare(last_size_)});
      auto* const grown = static_cast<char*>(arena.allocate(capacity_, kAlignment));
      std::copy_n(data_, start, grown);
      data_ = grown;
    }
    return reinterpret_cast<T*>(data_ + start);
  }

  char* data() const { return data_; }
  size_t size() const { return size_; }

  const void* Finish() {
    last_size_ = std::exchange(size_, 0);
    capacity_ = 0;
    return std::exchange(data_, nullptr);
  }

 private:
  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
  size_t last_size_ = 0;
};

/// Owns what an ArrowArray points to. The consumer may move a child out.
struct Parts {
  std::shared_ptr<void> memory;
  std::vector<const void*> buffers;
  std::vector<duckdb::ArrowArrayWrapper> children;
  std::vector<ArrowArray*> pointers;
};

duckdb::ArrowArrayWrapper Assemble(size_t rows, size_t nulls, Parts given) {
  auto parts = std::make_unique<Parts>(std::move(given));
  for (duckdb::ArrowArrayWrapper& child : parts->children) {
    parts->pointers.push_back(&child.arrow_array);
  }
  duckdb::ArrowArrayWrapper array;
  array.arrow_array = {.length = static_cast<int64_t>(rows),
                       .null_count = static_cast<int64_t>(nulls),
                       .n_buffers = std::ssize(parts->buffers),
                       .n_children = std::ssize(parts->pointers),
                       .buffers = parts->buffers.data(),
                       .children = parts->pointers.data(),
                       .release =
                           [](ArrowArray* released) {
                             delete static_cast<Parts*>(released->private_data);
                             released->release = nullptr;
                           },
                       .private_data = parts.release()};
  return array;
}

/// Some rows of a vector of any form.
struct Rows {
  Format format;
  size_t first = 0;
  size_t count = 0;

  /// Calls `visit` with the place of each row among these, and its place in the vector's data.
  void ForEach(const auto& visit) const {
    const size_t start = first;
    const size_t end = count;
    if (const duckdb::sel_t* const places = format.sel->data()) {
      for (size_t row = 0; row < end; ++row) {
        visit(row, places[start + row]);
      }
    } else {
      for (size_t row = 0; row < end; ++row) {
        visit(row, start + row);
      }
    }
  }
};

}  // namespace

struct RecordBatchBuilder::Arena {
  explicit Arena(size_t bytes) : resource(bytes, &pages) {}

  HugePages pages;
  std::pmr::monotonic_buffer_resource resource;
};

/// Numbers and strings are the bulk of most results, and are copied here. DuckDB's slower appender takes the rest.
class RecordBatchBuilder::Column {
 public:
  explicit Column(const Type& type)
      : type_(type), is_carried_(Carrier(type) != type), held_(ToLogicalType(Carrier(type))) {}

  void Append(const duckdb::Vector& given, size_t first, size_t end, std::pmr::memory_resource& arena) {
    duckdb::Vector vector = is_carried_ ? Carry(given, end) : duckdb::Vector::Ref(given);
    if (held_.IsNested() || held_.InternalType() == PhysicalType::BOOL) {
      if (!appender_) {
        appender_ =
            std::make_unique<duckdb::ArrowAppender>(duckdb::vector<duckdb::LogicalType>{held_}, STANDARD_VECTOR_SIZE,
                                                    duckdb::ClientProperties(), ExtensionTypes());
      }
      duckdb::DataChunk chunk;
      chunk.data.push_back(std::move(vector));
      chunk.SetChildCardinality(end);
      appender_->Append(chunk, first, end, end);
      return;
    }
    Rows rows{.first = first, .count = end - first};
    vector.ToUnifiedFormat(rows.format);
    AppendValues(rows, arena);
    AppendValidity(rows, arena);
    rows_ += rows.count;
  }

  size_t bytes() const {
    return appender_ ? appender_->ByteSize() : validity_.size() + values_.size() + offsets_.size();
  }

  duckdb::ArrowArrayWrapper Finish(std::shared_ptr<Arena> arena) {
    if (const auto appender = std::move(appender_)) {
      duckdb::ArrowArrayWrapper whole;
      whole.arrow_array = appender->Finalize();
      duckdb::ArrowArrayWrapper only_column;
      std::swap(only_column.arrow_array, *whole.arrow_array.children[0]);
      return only_column;
    }
    Parts parts{std::move(arena), {validity_.Finish()}};
    if (offsets_.size() > 0) {
      parts.buffers.push_back(offsets_.Finish());
    }
    parts.buffers.push_back(values_.Finish());
    return Assemble(std::exchange(rows_, 0), std::exchange(nulls_, 0), std::move(parts));
  }

 private:
  duckdb::Vector Carry(const duckdb::Vector& vector, size_t count) const {
    duckdb::Vector carried(held_, count);
    for (size_t row = 0; row < count; ++row) {
      WriteValue(Carried(type_, ReadValue(vector, row)), carried, row);
    }
    duckdb::FlatVector::SetSize(carried, count);
    return carried;
  }

  void AppendValues(const Rows& rows, std::pmr::memory_resource& arena) {
    const auto copy = [&]<typename From>(From /*tag*/) {
      const From* const from = Format::GetDataUnsafe<From>(rows.format);
      if (held_.id() == duckdb::LogicalTypeId::DECIMAL && sizeof(From) < sizeof(Int128)) {
        rows.ForEach([from, to = values_.Extend<Int128>(rows.count, arena)](size_t row, size_t at) {
          to[row] = from[at];  // NOLINT(bugprone-signed-char-misuse): these are numbers.
        });
      } else {
        rows.ForEach(
            [from, to = values_.Extend<From>(rows.count, arena)](size_t row, size_t at) { to[row] = from[at]; });
      }
    };
    switch (held_.InternalType()) {
      case PhysicalType::VARCHAR:
        return AppendStrings(rows, arena);
      case PhysicalType::INT8:
        return copy(int8_t{});
      case PhysicalType::INT16:
        return copy(int16_t{});
      case PhysicalType::INT32:
      case PhysicalType::FLOAT:
        return copy(int32_t{});
      case PhysicalType::INT64:
      case PhysicalType::DOUBLE:
        return copy(int64_t{});
      default:
        Check(held_.InternalType() == PhysicalType::INT128, "every type has a form in Arrow");
        rows.ForEach(
            [from = Format::GetDataUnsafe<duckdb::hugeint_t>(rows.format),
             to = values_.Extend<duckdb::hugeint_t>(rows.count, arena)](size_t row, size_t at) { to[row] = from[at]; });
    }
  }

  void AppendStrings(const Rows& rows, std::pmr::memory_resource& arena) {
    using duckdb::string_t;
    if (offsets_.size() == 0) {
      *offsets_.Extend<int32_t>(1, arena) = 0;
    }
    const string_t* const strings = Format::GetDataUnsafe<string_t>(rows.format);
    const bool all_valid = rows.format.validity.CannotHaveNull();
    const auto is_valid = [&, all_valid](size_t at) { return all_valid || rows.format.validity.RowIsValidUnsafe(at); };
    size_t end = values_.size();
    rows.ForEach([&, ends = offsets_.Extend<int32_t>(rows.count, arena)](size_t row, size_t at) {
      end += is_valid(at) ? strings[at].GetSize() : 0;
      ends[row] = static_cast<int32_t>(end);
    });
    if (!std::in_range<int32_t>(end)) {
      Fail(ErrorKind::kNotSupported, "Arrow cannot hold over 2 GiB of strings in {} rows", rows_ + rows.count);
    }
    char* to = values_.Extend<char>(end - values_.size(), arena);
    rows.ForEach([&](size_t /*row*/, size_t at) {
      if (const string_t& text = strings[at]; is_valid(at)) {
        const size_t size = text.GetSize();
        // A copy of a fixed size needs no call.
        if (text.IsInlined()) {
          std::memcpy(to, text.GetPrefix(), string_t::INLINE_LENGTH);
        } else {
          std::memcpy(to, text.GetData(), size);
        }
        to += size;
      }
    });
  }

  /// There is no bitmap before the first NULL.
  void AppendValidity(const Rows& rows, std::pmr::memory_resource& arena) {
    const auto cover_rows = [&] {
      const size_t missing = ((rows_ + rows.count + 7) / 8) - validity_.size();
      std::memset(validity_.Extend<char>(missing, arena), 0xFF, missing);
    };
    if (nulls_ > 0) {
      cover_rows();
    }
    if (rows.format.validity.CannotHaveNull()) {
      return;
    }
    rows.ForEach([&](size_t row, size_t at) {
      if (!rows.format.validity.RowIsValidUnsafe(at)) {
        if (nulls_++ == 0) {
          cover_rows();
        }
        reinterpret_cast<uint8_t*>(validity_.data())[(rows_ + row) / 8] &= ~(1U << ((rows_ + row) % 8));
      }
    });
  }

  Type type_;
  bool is_carried_;
  duckdb::LogicalType held_;
  std::unique_ptr<duckdb::ArrowAppender> appender_;
  size_t rows_ = 0;
  size_t nulls_ = 0;
  Buffer validity_;
  Buffer offsets_;
  Buffer values_;
};

RecordBatchBuilder::RecordBatchBuilder(std::span<const Type> types) : columns_(types.begin(), types.end()) {}

RecordBatchBuilder::~RecordBatchBuilder() = default;

void RecordBatchBuilder::Append(const duckdb::DataChunk& chunk, size_t first) {
  if (!arena_) {
    constexpr size_t kBuffersPerColumn = 3;
    arena_ = std::make_shared<Arena>(WithSpare(last_bytes_) + (columns_.size() * kBuffersPerColumn * kAlignment * 2));
  }
  for (size_t i = 0; i < columns_.size(); ++i) {
    columns_[i].Append(chunk.data[i], first, chunk.size(), arena_->resource);
  }
  rows_ += chunk.size() - first;
}

size_t RecordBatchBuilder::bytes() const {
  return std::ranges::fold_left(columns_ | std::views::transform(&Column::bytes), size_t{0}, std::plus());
}

bool RecordBatchBuilder::is_full() const { return rows_ >= kRowsPerBatch || bytes() >= kBytesPerBatch; }

duckdb::ArrowArrayWrapper RecordBatchBuilder::Finish() {
  last_bytes_ = bytes();
  Parts parts{.buffers = {nullptr}};
  parts.children.reserve(columns_.size());
  for (Column& column : columns_) {
    parts.children.push_back(column.Finish(arena_));
  }
  arena_.reset();
  return Assemble(std::exchange(rows_, 0), 0, std::move(parts));
}

}  // namespace varve::engine
