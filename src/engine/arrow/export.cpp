#include "engine/arrow/export.h"

#include "base/error.h"
#include "engine/arrow/carrier.h"
#include "engine/arrow/record_batch.h"
#include "engine/batch_state.h"
#include "engine/batch_stream.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;

/// As Arrow's C data interface spells it.
std::string FormatOf(const Type& type) {
  const char unit = IsInNanoseconds(type) ? 'n' : 'u';
  switch (type.kind) {
    case TypeKind::kUnknown:
    case TypeKind::kBoolean:
      return "b";
    case TypeKind::kTinyint:
      return "c";
    case TypeKind::kSmallint:
      return "s";
    case TypeKind::kInteger:
      return "i";
    case TypeKind::kBigint:
      return "l";
    case TypeKind::kReal:
      return "f";
    case TypeKind::kDouble:
      return "g";
    case TypeKind::kDecimal:
      return fmt::format("d:{},{}", type.precision, type.scale);
    case TypeKind::kVarbinary:
      return "z";
    case TypeKind::kDate:
      return "tdD";
    case TypeKind::kTime:
      return fmt::format("tt{}", unit);
    case TypeKind::kTimestamp:
      return fmt::format("ts{}:", unit);
    case TypeKind::kTimestampWithZone:
      return fmt::format("ts{}:UTC", unit);
    case TypeKind::kIntervalDaySecond:
      return "tDm";
    case TypeKind::kArray:
      return "+l";
    case TypeKind::kMap:
      return "+m";
    case TypeKind::kRow:
      return "+s";
    default:
      return "u";
  }
}

/// Owns what an ArrowSchema points to. The consumer may move a child out.
struct Field {
  ~Field() {
    for (ArrowSchema& child : children) {
      if (child.release != nullptr) {
        child.release(&child);
      }
    }
  }

  std::string name;
  std::string format;
  std::deque<ArrowSchema> children;
  std::vector<ArrowSchema*> pointers;
};

ArrowSchema Describe(std::string name, const Type& type) {
  auto field = std::make_unique<Field>(std::move(name), FormatOf(type));
  const auto add = [&](std::string child_name, const Type& child) {
    return field->pointers.emplace_back(&field->children.emplace_back(Describe(std::move(child_name), child)));
  };
  if (type.kind == TypeKind::kMap) {
    ArrowSchema* const entries = add("entries", Type::Row(type.children, {"key", "value"}));
    entries->flags = entries->children[0]->flags = 0;
  } else if (type.kind == TypeKind::kArray) {
    add("item", type.children[0]);
  } else {
    for (size_t i = 0; i < type.children.size(); ++i) {
      add(type.names[i].empty() ? fmt::format("field{}", i) : type.names[i], type.children[i]);
    }
  }
  return {.format = field->format.c_str(),
          .name = field->name.c_str(),
          .flags = ARROW_FLAG_NULLABLE,
          .n_children = std::ssize(field->pointers),
          .children = field->pointers.data(),
          .release =
              [](ArrowSchema* schema) {
                delete static_cast<Field*>(schema->private_data);
                schema->release = nullptr;
              },
          .private_data = field.release()};
}

/// Owns what an ArrowArrayStream points to.
struct Stream {
  static Stream& Of(ArrowArrayStream* stream) { return *static_cast<Stream*>(stream->private_data); }

  /// No exception may pass through Arrow's C interface.
  int Try(const auto& body) {
    try {
      body();
      return 0;
    } catch (const std::exception&) {
      error = CurrentError().what();
      return EIO;
    }
  }

  Type row;
  std::function<bool(ArrowArray&)> next;
  std::string error;
};

}  // namespace

void ExportStream(const std::vector<analyzer::NamedType>& columns, std::function<bool(ArrowArray&)> next,
                  ArrowArrayStream& out) {
  Type row{TypeKind::kRow};
  for (const auto& [name, type] : columns) {
    row.names.push_back(name);
    row.children.push_back(type);
  }
  out.private_data = new Stream{std::move(row), std::move(next)};
  out.get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
    return Stream::Of(stream).Try([&] { *schema = Describe("", Stream::Of(stream).row); });
  };
  out.get_next = [](ArrowArrayStream* stream, ArrowArray* array) {
    return Stream::Of(stream).Try([&] {
      if (!Stream::Of(stream).next(*array)) {
        array->release = nullptr;
      }
    });
  };
  out.get_last_error = [](ArrowArrayStream* stream) { return Stream::Of(stream).error.c_str(); };
  out.release = [](ArrowArrayStream* stream) {
    delete &Stream::Of(stream);
    stream->release = nullptr;
  };
}

struct ArrowBuilder::State {
  std::optional<RecordBatchBuilder> builder;
  std::optional<Batch> whole;
};

ArrowBuilder::ArrowBuilder() : state_(std::make_unique<State>()) {}

ArrowBuilder::~ArrowBuilder() = default;

bool ArrowBuilder::Add(const Batch& batch, size_t first) {
  const Batch::State& rows = batch.state();
  if (state_->whole || (!is_empty() && (rows.array || state_->builder->is_full()))) {
    return false;
  }
  if (rows.array) {
    state_->whole = batch;
    return true;
  }
  if (!state_->builder) {
    state_->builder.emplace(*rows.types);
    if (rows.request) {
      rows.request->AskForArrow(rows.types);
    }
  }
  state_->builder->Append(*rows.chunk, first);
  return true;
}

bool ArrowBuilder::is_empty() const { return !state_->whole && (!state_->builder || state_->builder->rows() == 0); }

void ArrowBuilder::Finish(ArrowArray& out) {
  if (const std::optional<Batch> whole = std::exchange(state_->whole, std::nullopt)) {
    whole->state().array->MoveTo(out);
  } else {
    state_->builder.value().Finish().MoveTo(out);
  }
}

}  // namespace varve::engine
