#include "server/query_results.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace varve::server {
namespace {

using analyzer::Type;
using analyzer::TypeKind;
using Json = nlohmann::json;

/// The type's name without what it has in parentheses.
std::string RawName(const Type& type) {
  std::string name = type.ToString();
  if (const size_t open = name.find('('); open != std::string::npos) {
    name.erase(open, name.rfind(')') - open + 1);
  }
  return name;
}

/// The protocol spells a few types otherwise than `typeof` does.
std::string ClientName(const Type& type, bool time_precision) {
  if (type.kind == TypeKind::kDecimal) {
    return fmt::format("decimal({}, {})", type.precision, type.scale);
  }
  if (type.kind == TypeKind::kIntervalDaySecond || type.kind == TypeKind::kIntervalYearMonth) {
    return Upper(type.ToString());
  }
  if (type.children.empty()) {
    return type.HasTimeOfDay() && !time_precision ? RawName(type) : type.ToString();
  }
  std::vector<std::string> children;
  for (size_t i = 0; i < type.children.size(); ++i) {
    const bool named = type.kind == TypeKind::kRow && !type.names[i].empty();
    children.push_back((named ? type.names[i] + " " : "") + ClientName(type.children[i], time_precision));
  }
  return fmt::format("{}({})", RawName(type), fmt::join(children, ", "));
}

Json Signature(const Type& type, bool time_precision) {
  Json arguments = Json::array();
  const auto add = [&](const char* kind, Json value) {
    arguments.push_back({{"kind", kind}, {"value", std::move(value)}});
  };
  if (type.kind == TypeKind::kDecimal || type.kind == TypeKind::kVarchar || type.kind == TypeKind::kChar ||
      (type.HasTimeOfDay() && time_precision)) {
    add("LONG", type.precision);
  }
  if (type.kind == TypeKind::kDecimal) {
    add("LONG", type.scale);
  }
  for (size_t i = 0; i < type.children.size(); ++i) {
    Json child = Signature(type.children[i], time_precision);
    if (type.kind != TypeKind::kRow) {
      add("TYPE", std::move(child));
      continue;
    }
    Json field = {{"typeSignature", std::move(child)}};
    if (!type.names[i].empty()) {
      field["fieldName"] = {{"name", type.names[i]}};
    }
    add("NAMED_TYPE", std::move(field));
  }
  return {{"rawType", RawName(type)}, {"arguments", std::move(arguments)}};
}

Json ErrorJson(const Error& error) {
  const ErrorInfo& info = InfoOf(error.kind());
  Json result = {{"message", error.what()}};
  if (const std::optional<Position>& position = error.position()) {
    result["message"] = fmt::format("line {}:{}: {}", position->line, position->column, error.what());
    result["errorLocation"] = {{"lineNumber", position->line}, {"columnNumber", position->column}};
  }
  Json failure = result;
  failure.update({{"type", "varve.Error"}, {"suppressed", Json::array()}, {"stack", Json::array()}});
  result.update({{"errorCode", info.code},
                 {"errorName", info.name},
                 {"errorType", NameOf(info.fault)},
                 {"failureInfo", std::move(failure)}});
  return result;
}

Json Stats(const QueryEnvelope& envelope, const QueryPage& page) {
  const char* const end_state = page.error ? "FAILED" : "FINISHED";
  Json stats = {{"state", page.last() ? end_state : "RUNNING"},
                {"queued", false},
                {"scheduled", true},
                {"nodes", 1},
                {"elapsedTimeMillis", envelope.elapsed.count()}};
  if (page.progress || page.last()) {
    stats["progressPercentage"] = 100 * page.progress.value_or(1);
  }
  // Clients require these counters of Trino's, which Varve does not keep.
  for (const char* counter : {"totalSplits", "queuedSplits", "runningSplits", "completedSplits", "cpuTimeMillis",
                              "wallTimeMillis", "queuedTimeMillis", "processedRows", "processedBytes",
                              "physicalInputBytes", "physicalWrittenBytes", "peakMemoryBytes", "spilledBytes"}) {
    stats[counter] = 0;
  }
  return stats;
}

}  // namespace

std::string QueryResultsJson(const QueryEnvelope& envelope, const QueryPage& page) {
  Json results = {{"id", envelope.id},
                  {"infoUri", envelope.info_uri},
                  {"stats", Stats(envelope, page)},
                  {"warnings", Json::array()}};
  if (!envelope.next_uri.empty()) {
    results["nextUri"] = envelope.next_uri;
  }
  if (page.columns) {
    Json& columns = results["columns"] = Json::array();
    for (const auto& [name, type] : *page.columns) {
      columns.push_back({{"name", name},
                         {"type", ClientName(type, envelope.time_precision)},
                         {"typeSignature", Signature(type, envelope.time_precision)}});
    }
  }
  if (!page.update_type.empty()) {
    results["updateType"] = page.update_type;
  }
  if (page.update_count) {
    results["updateCount"] = *page.update_count;
  }
  if (page.error) {
    results["error"] = ErrorJson(*page.error);
  }
  std::string text = results.dump(-1, ' ', false, Json::error_handler_t::replace);
  if (!page.rows.empty()) {
    text.pop_back();
    text.append(",\"data\":[").append(page.rows).append("]}");
  }
  return text;
}

}  // namespace varve::server
