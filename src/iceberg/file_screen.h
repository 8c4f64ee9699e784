#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "iceberg/manifest.h"
#include "iceberg/predicate.h"

namespace varve::iceberg {

/// A key is a number that stands for a value: a greater value never has a lesser key, though many may share one.
struct KeyRange {
  int64_t least = INT64_MIN;
  int64_t greatest = INT64_MAX;
};

/// The bounds of one field in a data manifest, in a small part of the manifest's memory.
struct BoundKeys {
  static BoundKeys Of(const Manifest& manifest, int field_id, const Type& type);

  /// One for each entry, and one that takes them all in.
  std::vector<KeyRange> entries;
  KeyRange whole{INT64_MAX, INT64_MIN};
};

/// Rules out data files by the keys of their bounds, which is far quicker than FileFilter and needs no manifest. What
/// passes is left to that. Immutable, and safe to share between threads.
class FileScreen {
 public:
  /// Indexes of a manifest's entries, ascending; nothing stands for all.
  using Entries = std::optional<std::vector<uint32_t>>;
  /// May give null, which rules nothing out.
  using KeysOf = std::function<std::shared_ptr<const BoundKeys>(int field_id, const Type& type)>;

  explicit FileScreen(const Predicate& rows);

  /// The entries of a manifest that may hold a matching row.
  Entries Pass(const KeysOf& keys_of) const;

 private:
  std::vector<uint32_t> PassTest(const BoundKeys& keys) const;

  /// kAnd, kOr, kTrue for what rules nothing out, or kIn for a test that takes the keys in `wanted_`.
  Operator op_ = Operator::kTrue;
  int field_id_ = 0;
  Type type_;
  /// Both ends ascend.
  std::vector<KeyRange> wanted_;
  std::vector<FileScreen> children_;
};

}  // namespace varve::iceberg
