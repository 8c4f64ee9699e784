#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/type.h"

namespace varve::engine {

/// What the values at one place in the records of JSON files are like, and so the type that holds them all unchanged.
class JsonShape {
 public:
  /// Takes in one record of the file with this number. It must be JSON, but for NaN, Infinity and trailing commas.
  void Observe(std::string_view record, size_t file, const std::string& path);

  /// Whether the records are objects whose keys can be columns.
  bool has_columns() const { return kinds_ == kObject && !fields_.empty(); }

  /// Rows have their fields' names as that file spells them.
  analyzer::Type TypeIn(size_t file) const;

 private:
  class Scanner;
  struct Field;

  enum Kind : uint16_t {
    kBoolean = 1,
    kNumber = 2,
    /// "NaN" or "Infinity" in quotes, which is a number only among numbers.
    kNumberName = 4,
    kDate = 8,
    kTime = 16,
    kTimestamp = 32,
    kUuid = 64,
    kText = 128,
    kArray = 256,
    kObject = 512,
  };

  void AddNumber(std::string_view text);
  void AddString(std::string_view text);
  analyzer::Type NumberType() const;
  JsonShape& element();
  Field& FieldFor(std::string_view key);
  void Merge(const JsonShape& other);
  void BecomeMap();

  int kinds_ = 0;

  bool fits_bigint_ = true;
  bool fits_double_ = true;
  /// Whether any has an exponent, a name or a long fraction.
  bool is_floating_ = false;
  int whole_digits_ = 0;
  /// Of the numbers with a short fraction, the most digits before the point and after it.
  int digits_before_point_ = 0;
  int fraction_digits_ = 0;

  /// None or one: the items of arrays, and the values of objects that are maps.
  std::vector<JsonShape> element_;
  /// Whether the keys are data rather than names.
  bool is_map_ = false;
  std::vector<Field> fields_;
  /// By their names in lower case.
  std::map<std::string, size_t> places_;
  uint64_t objects_ = 0;
};

struct JsonShape::Field {
  /// By the number of the file.
  std::map<size_t, std::string> spellings;
  JsonShape shape;
  /// The last of its parent's objects to have it.
  uint64_t object = 0;
};

}  // namespace varve::engine
