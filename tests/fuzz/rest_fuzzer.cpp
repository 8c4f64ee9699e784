// The bodies of REST requests: parsed, applied to tables, and spelled again as a client sends them.

#include "catalog/rest/change_json.h"
#include "catalog/rest/commit.h"
#include "fuzz/harness.h"
#include "fuzz/round_trip.h"
#include "iceberg/json_parts.h"

namespace varve::fuzz {
namespace {

using namespace catalog::rest;
using namespace iceberg;

TableMetadata SeedTable(std::string_view name) {
  return ParseTableMetadata(ReadWhole(fmt::format(VARVE_SOURCE_DIR "/tests/fuzz/seeds/metadata/{}.json", name)), "old");
}

void TryCommit(const Json& body) {
  static const TableMetadata version2 = SeedTable("table_v2");
  static const TableMetadata version3 = SeedTable("table_v3");
  const TableChange change = ChangeOf(body);
  const TableMetadata* base = Creates(change) ? nullptr : (body.contains("identifier") ? &version3 : &version2);
  const TableMetadata table = ApplyChange(base, change, NextCommitTime(base, change));
  CheckRoundTrip(table, ParseTableMetadata);
  Check(Accepts([&] { ChangeOf(StandardRequestOf(base, change, table)); }), "a request of ours can be read");
}

void TryCreation(const Json& body) {
  const Schema schema = ParseSchema(body.at("schema").dump());
  const TableChange change = CreateTableChange(
      body.at("location"), schema,
      BuildPartitionSpec(nullptr, schema, ParsePartitionSpec(body.at("partition-spec").dump()).fields),
      ParseSortOrder(body.at("write-order").dump()), PropertiesOf(body, "properties"));
  CheckRoundTrip(ApplyChange(nullptr, change, 1), ParseTableMetadata);
}

}  // namespace

void Try(std::string_view input) {
  try {
    Accepts([&] {
      const Json body = ParseJson(input);
      if (const Json* identifier = Optional(body, "identifier")) {
        IdentifierOf(NameOf(*identifier));
      }
      (body.contains("schema") ? TryCreation : TryCommit)(body);
    });
  } catch (const Json::exception& error) {
    // The server answers with this message.
    Dump(error.what());
  }
}

std::vector<std::string> Seeds() { return {}; }

std::vector<std::string> Words() { return JsonWords(); }

}  // namespace varve::fuzz
