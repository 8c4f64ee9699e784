#include "catalog/definition.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>

#include "base/error.h"
#include "base/quantities.h"
#include "base/text.h"
#include "catalog/case_folding.h"
#include "catalog/postgres.h"
#include "catalog/rest/rest_catalog.h"
#include "catalog/sql_catalog.h"
#include "storage/catalog_storage.h"

namespace varve::catalog {
namespace {

constexpr ErrorKind kInvalid = ErrorKind::kInvalidCatalogProperty;
constexpr std::string_view kMask = "***";
constexpr std::string_view kReference = "${ENV:";

constexpr std::string_view kType = "iceberg.catalog.type";
constexpr std::string_view kJdbc = "iceberg.jdbc-catalog.";
constexpr std::string_view kRest = "iceberg.rest-catalog.";

constexpr auto kJdbcProperties = std::to_array<storage::StorageProperty>({
    {"catalog-name"},
    {"connection-password", true},
    {"connection-url"},
    {"connection-user"},
    {"default-warehouse-dir"},
    {"driver-class"},
    {"schema-version"},
});
constexpr auto kRestProperties = std::to_array<storage::StorageProperty>({
    {"case-insensitive-name-matching"},
    {"case-insensitive-name-matching.cache-ttl"},
    {"connection-timeout"},
    {"http-headers", true},
    {"nested-namespace-enabled"},
    {"oauth2.credential", true},
    {"oauth2.scope"},
    {"oauth2.server-uri"},
    {"oauth2.token", true},
    {"oauth2.token-exchange-enabled"},
    {"oauth2.token-refresh-enabled"},
    {"prefix"},
    {"security"},
    {"session"},
    {"socket-timeout"},
    {"uri"},
    {"vended-credentials-enabled"},
    {"view-endpoints-enabled"},
    {"warehouse"},
});

/// Each name, and whether its value is secret.
std::map<std::string, bool, std::less<>> KnownProperties() {
  std::map<std::string, bool, std::less<>> known = {{std::string(kType), false}};
  const auto add = [&known](std::string_view prefix, std::span<const storage::StorageProperty> properties) {
    for (const storage::StorageProperty& property : properties) {
      known.emplace(fmt::format("{}{}", prefix, property.name), property.secret);
    }
  };
  add("", storage::StorageProperties());
  add(kJdbc, kJdbcProperties);
  add(kRest, kRestProperties);
  return known;
}

/// `text` with each `${ENV:NAME}` replaced by what `value_of` gives for the name.
std::string Expand(std::string_view text, const std::function<std::string(const std::string&)>& value_of) {
  std::string result;
  while (true) {
    const size_t start = text.find(kReference);
    const size_t end = text.find('}', start);
    if (end == std::string_view::npos) {
      return result.append(text);
    }
    result += text.substr(0, start);
    result += value_of(std::string(text.substr(0, end).substr(start + kReference.size())));
    text.remove_prefix(end + 1);
  }
}

/// A definition, with the environment's values in it. It notes what is read, so that nothing is silently ignored.
class Settings {
 public:
  Settings(std::string catalog, const Definition& definition) : catalog_(std::move(catalog)) {
    for (const auto& [key, value] : definition) {
      CheckPropertyName(key);
      if (value == kMask) {
        Refuse(key, "is masked as SHOW CREATE CATALOG shows it; give its value");
      }
      unread_[key] = Expand(value, [&](const std::string& variable) {
        const char* found = std::getenv(variable.c_str());
        if (found == nullptr) {
          Refuse(key, fmt::format("needs the environment variable {}, which is not set", variable));
        }
        return std::string(found);
      });
    }
  }

  /// Later calls take names without this prefix.
  void Enter(std::string_view prefix) { prefix_ = prefix; }

  std::optional<std::string> Take(std::string_view name) {
    auto entry = unread_.extract(prefix_ + std::string(name));
    return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
  }

  std::string Require(std::string_view name) {
    std::string value = Take(name).value_or("");
    if (value.empty()) {
      Refuse(name, "is required");
    }
    return value;
  }

  /// One of `choices`, in any letter case, or `fallback` if it is not given.
  std::string_view Choice(std::string_view name, std::initializer_list<std::string_view> choices,
                          std::string_view fallback) {
    const std::optional<std::string> value = Take(name);
    if (!value) {
      return fallback;
    }
    const auto* choice = std::ranges::find_if(choices, [&](auto other) { return EqualsIgnoreCase(other, *value); });
    if (choice == choices.end()) {
      Refuse(name, fmt::format("can only be '{}'", fmt::join(choices.begin(), choices.end(), "' or '")));
    }
    return *choice;
  }

  bool Switch(std::string_view name, bool fallback) {
    return Choice(name, {"true", "false"}, fallback ? "true" : "false") == "true";
  }

  /// What `parse` makes of `text`, which is the value of the property `name`.
  template <typename Parse>
  auto Parsed(std::string_view name, const std::string& text, Parse parse) const {
    try {
      return parse(text);
    } catch (const Error& error) {
      Refuse(name, fmt::format("is not valid: {}", error.what()));
    }
  }

  std::chrono::seconds Duration(std::string_view name, std::chrono::seconds fallback) {
    const std::optional<std::string> text = Take(name);
    const auto parse = [](const std::string& given) { return std::chrono::milliseconds(ParseMillis(given, kInvalid)); };
    return text ? std::chrono::ceil<std::chrono::seconds>(Parsed(name, *text, parse)) : fallback;
  }

  [[noreturn]] void Refuse(std::string_view name, std::string_view problem) const {
    Fail(kInvalid, "Property '{}{}' of catalog '{}' {}", prefix_, name, catalog_, problem);
  }

  void RefuseUnread(std::string_view kind) {
    if (!unread_.empty()) {
      Enter("");
      Refuse(unread_.begin()->first, fmt::format("does not apply to {}", kind));
    }
  }

 private:
  std::string catalog_;
  std::string prefix_;
  std::map<std::string, std::string> unread_;
};

std::shared_ptr<storage::CatalogStorage> OpenStorage(Settings& settings) {
  storage::Properties properties;
  for (const storage::StorageProperty& property : storage::StorageProperties()) {
    if (std::optional<std::string> value = settings.Take(property.name)) {
      properties.emplace(property.name, *std::move(value));
    }
  }
  return storage::MakeCatalogStorage(properties);
}

std::string FolderOf(const Settings& settings, const std::string& text, const storage::FileSystem& files) {
  return settings.Parsed("default-warehouse-dir", text,
                         [&](const std::string& given) { return files.Normalize(given); });
}

std::shared_ptr<Catalog> OpenEmbedded(const std::string& name, Settings& settings, const Embedding& embedding,
                                      std::shared_ptr<storage::FileSystem> files) {
  settings.Enter(kJdbc);
  if (embedding.wrap_files) {
    files = embedding.wrap_files(std::move(files));
  }
  const std::string folder =
      FolderOf(settings, settings.Take("default-warehouse-dir").value_or(embedding.folder), *files);
  settings.RefuseUnread(fmt::format("an embedded catalog; set '{}'", kType));
  return MakeSqlCatalog(embedding.database, name, folder, std::move(files));
}

std::shared_ptr<Catalog> OpenJdbc(const std::string& name, Settings& settings,
                                  std::shared_ptr<storage::FileSystem> files) {
  settings.Enter(kJdbc);
  settings.Choice("driver-class", {"org.postgresql.Driver"}, "");
  const PostgresOptions database{settings.Require("connection-url"), settings.Take("connection-user"),
                                 settings.Take("connection-password")};
  const SqlCatalogOptions options{.stored_name = settings.Require("catalog-name"),
                                  .may_upgrade = settings.Choice("schema-version", {"V0", "V1"}, "V1") == "V1"};
  const std::string folder = FolderOf(settings, settings.Require("default-warehouse-dir"), *files);
  settings.RefuseUnread("a JDBC catalog");
  return MakeSqlCatalog(MakePostgres(name, database), name, folder, std::move(files), options);
}

rest::OAuthOptions OAuthOf(Settings& settings, const http::Url& uri) {
  const std::string_view security = settings.Choice("security", {"NONE", "OAUTH2"}, "");
  if (security == "NONE") {
    return {};
  }
  const std::string server = settings.Take("oauth2.server-uri").value_or(uri.Origin() + uri.path + "/v1/oauth/tokens");
  settings.Parsed("oauth2.server-uri", server, http::Url::Parse);
  rest::OAuthOptions options{.server_uri = server,
                             .credential = settings.Take("oauth2.credential").value_or(""),
                             .token = settings.Take("oauth2.token").value_or(""),
                             .scope = settings.Take("oauth2.scope").value_or("catalog"),
                             .refresh = settings.Switch("oauth2.token-refresh-enabled", true),
                             .exchange = settings.Switch("oauth2.token-exchange-enabled", true)};
  if (security == "OAUTH2" && options.credential.empty() && options.token.empty()) {
    settings.Refuse("security", "is OAUTH2, which needs oauth2.credential or oauth2.token");
  }
  return options;
}

http::Headers HeadersOf(Settings& settings) {
  http::Headers headers;
  const std::string list = settings.Take("http-headers").value_or("");
  for (const auto piece : std::views::split(list, ',')) {
    const std::string_view header(piece);
    const size_t colon = header.find(':');
    if (colon == std::string_view::npos || Trim(header.substr(0, colon)).empty()) {
      settings.Refuse("http-headers", "must have the form 'Name: value, Other-Name: value'");
    }
    headers.emplace(Trim(header.substr(0, colon)), Trim(header.substr(colon + 1)));
  }
  return headers;
}

std::shared_ptr<Catalog> OpenRest(const std::string& name, Settings& settings,
                                  std::shared_ptr<storage::CatalogStorage> files) {
  settings.Enter(kRest);
  settings.Choice("session", {"NONE"}, "");
  const bool folds_case = settings.Switch("case-insensitive-name-matching", false);
  const auto memory = settings.Duration("case-insensitive-name-matching.cache-ttl", std::chrono::minutes(1));
  rest::ConnectionOptions server{.uri = settings.Parsed("uri", settings.Require("uri"), http::Url::Parse),
                                 .prefix = settings.Take("prefix").value_or(""),
                                 .warehouse = settings.Take("warehouse").value_or(""),
                                 .headers = HeadersOf(settings),
                                 .assume_views = settings.Switch("view-endpoints-enabled", true)};
  if (!server.uri.query.empty()) {
    settings.Refuse("uri", "cannot have a query");
  }
  server.oauth = OAuthOf(settings, server.uri);
  server.client.connect_timeout = settings.Duration("connection-timeout", server.client.connect_timeout);
  server.client.stall_timeout = settings.Duration("socket-timeout", server.client.stall_timeout);
  rest::RestCatalogOptions options{.connection = std::move(server),
                                   .vended_credentials = settings.Switch("vended-credentials-enabled", false),
                                   .nested_namespaces = settings.Switch("nested-namespace-enabled", false)};
  settings.RefuseUnread("this REST catalog");
  std::shared_ptr<Catalog> catalog = rest::MakeRestCatalog(name, std::move(options), std::move(files));
  return folds_case ? FoldCase(catalog, memory) : catalog;
}

}  // namespace

void CheckPropertyName(const std::string& name) {
  const auto known = KnownProperties();
  if (!known.contains(name)) {
    const auto names = std::views::keys(known);
    Fail(kInvalid, "Catalog property '{}' does not exist{}", name.substr(0, name.find('=')),
         DidYouMean(name, std::vector(names.begin(), names.end())));
  }
}

bool IsEmbedded(const Definition& definition) { return !definition.contains(kType); }

bool IsRest(const Definition& definition) { return definition.contains(fmt::format("{}uri", kRest)); }

Definition Masked(Definition definition) {
  const auto known = KnownProperties();
  for (auto& [key, value] : definition) {
    const std::string literal = Lower(Expand(value, [](const std::string& /*variable*/) { return ""; }));
    const auto is_secret = known.find(key);
    // A colon alone joins the two halves of a credential.
    if ((is_secret == known.end() || is_secret->second) ? literal.find_first_not_of(':') != std::string::npos
                                                        : key.ends_with("-url") && literal.contains("password")) {
      value = kMask;
    }
  }
  return definition;
}

std::shared_ptr<Catalog> OpenCatalog(const std::string& name, const Definition& definition,
                                     const Embedding& embedding) {
  Settings settings(name, definition);
  const std::string_view type = settings.Choice(kType, {"jdbc", "rest"}, "");
  std::shared_ptr<storage::CatalogStorage> files = OpenStorage(settings);
  if (type == "rest") {
    return OpenRest(name, settings, std::move(files));
  }
  return type == "jdbc" ? OpenJdbc(name, settings, std::move(files))
                        : OpenEmbedded(name, settings, embedding, std::move(files));
}

}  // namespace varve::catalog
