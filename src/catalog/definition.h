#pragma once

#include <functional>
#include <memory>
#include <string>

#include "catalog/catalog.h"
#include "catalog/database.h"

namespace varve::catalog {

/// The properties of CREATE CATALOG, under Trino's names. Values may refer to the environment as `${ENV:NAME}`.
using Definition = iceberg::Properties;

/// Fails with kInvalidCatalogProperty unless some kind of catalog takes this property.
void CheckPropertyName(const std::string& name);

/// Whether the warehouse's own database keeps the catalog, and whether a REST server does.
bool IsEmbedded(const Definition& definition);
bool IsRest(const Definition& definition);

/// With `***` for each secret that is more than a reference to the environment.
Definition Masked(Definition definition);

/// What an embedded catalog gets from its warehouse.
struct Embedding {
  std::shared_ptr<Database> database;
  /// For new tables, unless the definition names another.
  std::string folder;
  /// If set, it gives the files that the catalog is to use in place of those of its definition.
  std::function<std::shared_ptr<storage::FileSystem>(std::shared_ptr<storage::FileSystem>)> wrap_files;
};

/// Contacts no server until the catalog is used. Fails with kInvalidCatalogProperty, quoting no secret.
std::shared_ptr<Catalog> OpenCatalog(const std::string& name, const Definition& definition, const Embedding& embedding);

}  // namespace varve::catalog
