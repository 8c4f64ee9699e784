#include "catalog/catalog.h"

#include "base/error.h"

namespace varve::catalog {

iceberg::TableMetadataPtr Catalog::LoadTable(const TableName& name) {
  iceberg::TableMetadataPtr table = FindTable(name);
  if (!table) {
    Fail(ErrorKind::kTableNotFound, "Table '{}.{}' does not exist", this->name(), name.ToString());
  }
  return table;
}

}  // namespace varve::catalog
