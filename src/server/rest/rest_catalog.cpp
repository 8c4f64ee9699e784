#include "server/rest/rest_catalog.h"

#include <array>
#include <ranges>
#include <span>

#include "base/error.h"
#include "http/url.h"
#include "server/rest/call.h"
#include "session/moves/relocation.h"

namespace varve::server {
namespace {

using catalog::EntryKind;
using rest::Call;
using rest::Json;

constexpr std::chrono::hours kStagedLife{24};

struct Route {
  std::string_view method;
  /// After /v1/{prefix}/, as the specification writes it.
  std::string_view path;
  HttpResponse (*handle)(const Call&);
};

template <HttpResponse (*kHandle)(const Call&, EntryKind), EntryKind kKind>
HttpResponse For(const Call& call) {
  return kHandle(call, kKind);
}

HttpResponse NamespaceExists(const Call& call) {
  rest::LoadNamespace(call);
  return rest::NoContent();
}

constexpr std::array kRoutes = {
    Route{"GET", "namespaces", rest::ListNamespaces},
    Route{"POST", "namespaces", rest::CreateNamespace},
    Route{"GET", "namespaces/{namespace}", rest::LoadNamespace},
    Route{"HEAD", "namespaces/{namespace}", NamespaceExists},
    Route{"DELETE", "namespaces/{namespace}", rest::DropNamespace},
    Route{"POST", "namespaces/{namespace}/properties", rest::UpdateNamespace},
    Route{"POST", "namespaces/{namespace}/register", rest::RegisterTable},
    Route{"GET", "namespaces/{namespace}/tables", For<rest::ListEntries, EntryKind::kTable>},
    Route{"POST", "namespaces/{namespace}/tables", rest::CreateTable},
    Route{"GET", "namespaces/{namespace}/tables/{table}", rest::LoadTable},
    Route{"HEAD", "namespaces/{namespace}/tables/{table}", For<rest::EntryExists, EntryKind::kTable>},
    Route{"POST", "namespaces/{namespace}/tables/{table}", rest::CommitTable},
    Route{"DELETE", "namespaces/{namespace}/tables/{table}", rest::DropTable},
    Route{"POST", "namespaces/{namespace}/tables/{table}/metrics", rest::ReportMetrics},
    Route{"POST", "namespaces/{namespace}/tables/{table}/unregister", rest::UnregisterTable},
    Route{"POST", "tables/rename", For<rest::RenameEntry, EntryKind::kTable>},
    Route{"POST", "transactions/commit", rest::CommitTransaction},
    Route{"GET", "namespaces/{namespace}/views", For<rest::ListEntries, EntryKind::kView>},
    Route{"POST", "namespaces/{namespace}/views", rest::CreateView},
    Route{"GET", "namespaces/{namespace}/views/{view}", rest::LoadView},
    Route{"HEAD", "namespaces/{namespace}/views/{view}", For<rest::EntryExists, EntryKind::kView>},
    Route{"POST", "namespaces/{namespace}/views/{view}", rest::ReplaceView},
    Route{"DELETE", "namespaces/{namespace}/views/{view}", rest::DropView},
    Route{"POST", "views/rename", For<rest::RenameEntry, EntryKind::kView>},
    Route{"GET", "varve/metadata-locations", rest::MetadataLocations},
    Route{"GET", "varve/dropped-tables", rest::ListDroppedTables},
    Route{"POST", "varve/dropped-tables/restore", rest::RestoreDroppedTable},
    Route{"POST", "varve/dropped-tables/forget", rest::ForgetDroppedTable}};

/// What the path names, if it is this route's.
std::optional<catalog::TableName> Match(const Route& route, std::span<const std::string> path) {
  catalog::TableName name;
  for (const auto part : std::views::split(route.path, '/')) {
    const std::string_view wanted(part);
    if (path.empty() || (!wanted.starts_with('{') && wanted != path.front())) {
      return std::nullopt;
    }
    if (wanted == "{namespace}") {
      name.schema = rest::SchemaOfSegment(path.front());
    } else if (wanted.starts_with('{')) {
      name.name = path.front();
    }
    path = path.subspan(1);
  }
  return path.empty() ? std::optional(name) : std::nullopt;
}

/// A REST catalog is not served again: its own server checks who may do what, and it may be this very one.
std::shared_ptr<catalog::Catalog> FindServed(Warehouse::State& warehouse, const std::string& name) {
  const std::optional<catalog::Definition> definition = warehouse.DefinitionOf(name);
  return definition && !catalog::IsRest(*definition) ? warehouse.FindCatalog(name) : nullptr;
}

/// `warehouse` chooses the catalog. Clients that were set up for another server may put a location there.
HttpResponse Config(const HttpRequest& request, Warehouse::State& warehouse) {
  std::string name = request.Parameter("warehouse").value_or("");
  name = name.empty() || name.contains('/') ? *SessionOptions().catalog : name;
  if (!FindServed(warehouse, name)) {
    return RestCatalog::ErrorResponse(404, "NoSuchWarehouseException",
                                      fmt::format("Catalog '{}' does not exist, or is itself a REST catalog", name));
  }
  Json endpoints = Json::array();
  for (const Route& route : kRoutes) {
    endpoints.push_back(fmt::format("{} /v1/{{prefix}}/{}", route.method, route.path));
  }
  return rest::Reply(
      {{"defaults", Json::object()}, {"overrides", {{"prefix", http::PercentEncode(name)}}}, {"endpoints", endpoints}});
}

Json ParseBody(const HttpRequest& request) {
  return request.method == "POST" && !request.body.empty() ? catalog::rest::ParseJson(request.body) : Json();
}

HttpResponse ResponseTo(const Error& error, bool about_view) {
  const auto answer = [&](int status, std::string_view type) {
    return RestCatalog::ErrorResponse(status, type, error.what());
  };
  switch (error.kind()) {
    case ErrorKind::kPermissionDenied:
      return answer(403, "ForbiddenException");
    case ErrorKind::kSchemaNotFound:
      return answer(404, "NoSuchNamespaceException");
    case ErrorKind::kTableNotFound:
      return answer(404, about_view ? "NoSuchViewException" : "NoSuchTableException");
    case ErrorKind::kSchemaAlreadyExists:
    case ErrorKind::kTableAlreadyExists:
      return answer(409, "AlreadyExistsException");
    case ErrorKind::kSchemaNotEmpty:
      return answer(409, "NamespaceNotEmptyException");
    case ErrorKind::kCommitLostRace:
      return answer(409, "CommitFailedException");
    case ErrorKind::kCommitStateUnknown:
      return answer(500, "CommitStateUnknownException");
    case ErrorKind::kNotSupported:
      return answer(406, "UnsupportedOperationException");
    case ErrorKind::kDuplicateProperty:
      return answer(422, "UnprocessableEntityException");
    // What was missing or malformed is what the client sent, and it must not think that its commit may have happened.
    case ErrorKind::kFileNotFound:
    case ErrorKind::kIcebergInvalidMetadata:
      return answer(400, "BadRequestException");
    default:
      return InfoOf(error.kind()).fault == Fault::kUser ? answer(400, "BadRequestException")
                                                        : answer(500, "InternalServerError");
  }
}

}  // namespace

void StagedTables::Add(const std::string& uuid, const std::string& user, const std::string& location) {
  const auto now = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  std::erase_if(by_uuid_, [&](const auto& entry) { return entry.second.expires < now; });
  by_uuid_[uuid] = {user, location, now + kStagedLife};
}

bool StagedTables::Take(const std::string& uuid, const std::string& user, const std::string& location) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_uuid_.find(uuid);
  return found != by_uuid_.end() && found->second.user == user && found->second.location == location &&
         by_uuid_.erase(uuid) > 0;
}

bool RestCatalog::Serves(const HttpRequest& request) {
  return request.path.size() > 2 && request.path[0] == "iceberg" && request.path[1] == "v1";
}

HttpResponse RestCatalog::ErrorResponse(int status, std::string_view type, std::string_view message) {
  HttpResponse response = rest::Reply({{"error", {{"message", message}, {"type", type}, {"code", status}}}});
  response.status = status;
  return response;
}

HttpResponse RestCatalog::Handle(const HttpRequest& request, const access::Identity& caller) {
  Warehouse::State& warehouse = warehouse_.state();
  if (request.Is("GET", {"iceberg", "v1", "config"})) {
    return Config(request, warehouse);
  }
  // With no prefix, it is the default catalog.
  std::shared_ptr<catalog::Catalog> catalog = FindServed(warehouse, request.path[2]);
  const std::span path = std::span(request.path).subspan(catalog ? 3 : 2);
  catalog = catalog ? catalog : FindServed(warehouse, *SessionOptions().catalog);
  for (const Route& route : kRoutes) {
    const std::optional<catalog::TableName> name = Match(route, path);
    if (!name || route.method != request.method || !catalog) {
      continue;
    }
    try {
      const access::Guard guard(warehouse.directory(), caller);
      // Other engines go wherever the metadata points.
      session::EnsureInPlace(warehouse);
      const std::shared_ptr<catalog::Catalog> in_place = warehouse.FindCatalog(catalog->name());
      return route.handle(
          {request, warehouse, staged_, guard, in_place ? in_place : catalog, *name, ParseBody(request)});
    } catch (const Json::exception& error) {
      return ErrorResponse(400, "BadRequestException",
                           fmt::format("The request's JSON is malformed: {}", error.what()));
    } catch (const std::exception&) {
      return ResponseTo(CurrentError(), route.path.contains("views"));
    }
  }
  return ErrorResponse(404, "NotFoundException", "There is no such catalog or endpoint");
}

}  // namespace varve::server
