#include "server/session_headers.h"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "base/time_zone.h"
#include "http/url.h"
#include "session/open_transaction.h"

namespace varve::server {
namespace {

using Pairs = std::map<std::string, std::string>;

// SET TIME ZONE reaches the client as this session property, which then overrides its time zone header.
const std::string kTimeZoneProperty = "time_zone_id";
// Roles belong to the whole warehouse, which the protocol calls the system catalog.
const std::string kRoleScope = "system";

std::optional<std::string> NonEmptyHeader(const HttpRequest& request, std::string_view name) {
  std::optional<std::string> value = request.Header(HeaderPrefix(request).append(name));
  return value == "" ? std::nullopt : value;
}

/// Reads `name=value, name=value` from every header of this name.
Pairs ReadPairs(const HttpRequest& request, std::string_view name) {
  Pairs pairs;
  const std::string header = HeaderPrefix(request).append(name);
  const auto [first, last] = request.headers.equal_range(Lower(header));
  for (auto entry = first; entry != last; ++entry) {
    for (const auto part : std::views::split(entry->second, ',')) {
      const std::string pair(Trim(std::string_view(part)));
      const size_t equals = pair.find('=');
      if (equals != std::string::npos) {
        pairs[http::FormDecode(pair.substr(0, equals))] = http::FormDecode(pair.substr(equals + 1));
      } else if (!pair.empty()) {
        Fail(ErrorKind::kInvalidArguments, "Header {} must be a list of name=value", header);
      }
    }
  }
  return pairs;
}

std::string WritePair(const std::string& name, const std::string& value) {
  return http::PercentEncode(name) + "=" + http::PercentEncode(value);
}

void WriteDifference(const Pairs& before, const Pairs& after, const std::string& set, const std::string& clear,
                     std::multimap<std::string, std::string>& headers) {
  for (const auto& [name, value] : after) {
    if (const auto old = before.find(name); old == before.end() || old->second != value) {
      headers.emplace(set, WritePair(name, value));
    }
  }
  for (const auto& [name, value] : before) {
    if (!after.contains(name)) {
      headers.emplace(clear, http::PercentEncode(name));
    }
  }
}

}  // namespace

std::string HeaderPrefix(const HttpRequest& request) {
  const auto next = request.headers.lower_bound("x-presto-");
  const bool presto = next != request.headers.end() && next->first.starts_with("x-presto-");
  return presto && !request.Header("X-Trino-User") ? "X-Presto-" : "X-Trino-";
}

std::optional<std::string> ClaimedUser(const HttpRequest& request) { return NonEmptyHeader(request, "User"); }

std::optional<std::string> TransactionId(const HttpRequest& request) {
  std::optional<std::string> id = NonEmptyHeader(request, "Transaction-Id");
  return id == "NONE" ? std::nullopt : id;
}

SessionOptions ReadSession(const HttpRequest& request) {
  SessionOptions session;
  if (std::optional<std::string> catalog = NonEmptyHeader(request, "Catalog")) {
    session.catalog = Lower(*catalog);
  }
  if (std::optional<std::string> schema = NonEmptyHeader(request, "Schema")) {
    session.schema = Lower(*schema);
  }
  session.properties = ReadPairs(request, "Session");
  const auto zone = session.properties.extract(kTimeZoneProperty);
  session.local_time_zone = TimeZone::Named(NonEmptyHeader(request, "Time-Zone").value_or(session.time_zone)).name();
  session.time_zone = zone ? TimeZone::Named(zone.mapped()).name() : *session.local_time_zone;
  session.prepared_statements = ReadPairs(request, "Prepared-Statement");
  // A role that a client sets for a catalog narrows the session all the same.
  if (const Pairs roles = ReadPairs(request, "Role"); !roles.empty()) {
    session.role = roles.contains(kRoleScope) ? roles.at(kRoleScope) : roles.begin()->second;
  }
  session.results_in_milliseconds =
      !NonEmptyHeader(request, "Client-Capabilities").value_or("").contains("PARAMETRIC_DATETIME");
  session.keeps_transactions = NonEmptyHeader(request, "Transaction-Id").has_value();
  return session;
}

void CheckFitsHeaders(const SessionOptions& session) {
  for (const std::string& name : {session.catalog.value_or(""), session.schema.value_or("")}) {
    if (Trim(name) != name || std::ranges::any_of(name, [](unsigned char c) { return std::iscntrl(c) && c != '\t'; })) {
      Fail(ErrorKind::kNotSupported,
           "Cannot USE '{}': the protocol's headers cannot hold a control character, or a space at either end. Name "
           "its tables in full",
           name);
    }
  }
}

std::multimap<std::string, std::string> SessionChanges(const std::string& prefix, const SessionOptions& before,
                                                       const SessionOptions& after) {
  std::multimap<std::string, std::string> headers;
  if (after.catalog && after.schema && (after.catalog != before.catalog || after.schema != before.schema)) {
    headers.emplace(prefix + "Set-Catalog", *after.catalog);
    headers.emplace(prefix + "Set-Schema", *after.schema);
  }
  if (after.time_zone != before.time_zone && after.time_zone == before.local_time_zone) {
    headers.emplace(prefix + "Clear-Session", kTimeZoneProperty);
  } else if (after.time_zone != before.time_zone) {
    headers.emplace(prefix + "Set-Session", WritePair(kTimeZoneProperty, after.time_zone));
  }
  if (after.role != before.role) {
    headers.emplace(prefix + "Set-Role", WritePair(kRoleScope, after.role));
  }
  if (after.transaction && !before.transaction) {
    headers.emplace(prefix + "Started-Transaction-Id", after.transaction->id);
  } else if (before.transaction && !after.transaction) {
    headers.emplace(prefix + "Clear-Transaction-Id", "true");
  }
  WriteDifference(before.properties, after.properties, prefix + "Set-Session", prefix + "Clear-Session", headers);
  WriteDifference(before.prepared_statements, after.prepared_statements, prefix + "Added-Prepare",
                  prefix + "Deallocated-Prepare", headers);
  return headers;
}

}  // namespace varve::server
