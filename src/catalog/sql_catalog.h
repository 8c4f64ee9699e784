#pragma once

#include <memory>
#include <string>

#include "catalog/catalog.h"
#include "catalog/sqlite.h"
#include "storage/file_system.h"

namespace varve::catalog {

/// The layout of a warehouse that this release writes, kept as the database's `user_version`.
inline constexpr int kWarehouseVersion = 1;

/// Opens a warehouse's database, in the layout of Iceberg's JDBC catalog, making it and its folder if need be. One of a
/// newer version is refused with kNotSupported. Others may keep tables of their own in it.
std::shared_ptr<Sqlite> OpenCatalogDatabase(const std::string& path);

/// The catalog called `name` in such a database. Any name will do: an unused one has no namespaces. New tables go
/// under the folder `location`, as `<schema>/<table>-<random>`. Keep the result, for it caches tables' metadata.
std::shared_ptr<Catalog> MakeSqlCatalog(std::shared_ptr<Sqlite> database, std::string name, const std::string& location,
                                        std::shared_ptr<storage::FileSystem> files);

}  // namespace varve::catalog
