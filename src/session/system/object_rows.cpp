#include "session/system/object_rows.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <mutex>

namespace varve::session {
namespace {

using RowsAbout = std::vector<Row> (*)(const ObjectFacts&);

class ObjectRows final : public analyzer::RowSource {
 public:
  ObjectRows(std::vector<analyzer::NamedType> columns, std::vector<ObjectFacts> objects, RowsAbout rows_about)
      : columns_(std::move(columns)), objects_(std::move(objects)), rows_about_(rows_about) {}

  const std::vector<analyzer::NamedType>& columns() const override { return columns_; }
  size_t size() const override { return Rows().size(); }

  Value Get(size_t row, size_t column) const override {
    const Row& values = Rows()[row];
    return column < values.size() ? values[column] : Value();
  }

  std::shared_ptr<const RowSource> Narrow(size_t column,
                                          const std::function<bool(const Value&)>& may_pass) const override {
    constexpr std::array kNames{&ObjectFacts::catalog, &ObjectFacts::schema, &ObjectFacts::name};
    if (column >= kNames.size()) {
      return nullptr;
    }
    std::vector<ObjectFacts> wanted;
    std::ranges::copy_if(objects_, std::back_inserter(wanted),
                         [&](const ObjectFacts& object) { return may_pass(object.*kNames[column]); });
    return std::make_shared<const ObjectRows>(columns_, std::move(wanted), rows_about_);
  }

 private:
  const std::vector<Row>& Rows() const {
    std::call_once(read_, [this] {
      std::vector<Row> rows;
      for (ObjectFacts object : objects_) {
        AddDetails(object);
        std::ranges::move(rows_about_(object), std::back_inserter(rows));
      }
      rows_ = std::move(rows);
    });
    return rows_;
  }

  std::vector<analyzer::NamedType> columns_;
  std::vector<ObjectFacts> objects_;
  RowsAbout rows_about_;
  mutable std::once_flag read_;
  mutable std::vector<Row> rows_;
};

}  // namespace

std::shared_ptr<const analyzer::RowSource> RowsAboutObjects(std::vector<analyzer::NamedType> columns,
                                                            std::vector<ObjectFacts> objects, RowsAbout rows_about) {
  return std::make_shared<const ObjectRows>(std::move(columns), std::move(objects), rows_about);
}

}  // namespace varve::session
