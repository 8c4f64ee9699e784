// Parquet files say what their values are, so DuckDB's reader finds their columns.

#include <duckdb/parser/result_modifier.hpp>
#include <duckdb/parser/statement/select_statement.hpp>

#include "base/error.h"
#include "engine/files/file_options.h"
#include "engine/files/reader.h"
#include "engine/types.h"

namespace varve::engine {
namespace {

using analyzer::Type;
using analyzer::TypeKind;
using duckdb::LogicalTypeId;

constexpr int kMicroseconds = 6;

/// The narrowest of our types that holds every value of `type`, but for nanoseconds.
Type TypeFor(const duckdb::LogicalType& type, const std::string& column, const std::string& path) {
  switch (type.id()) {
    case LogicalTypeId::BOOLEAN:
      return {TypeKind::kBoolean};
    case LogicalTypeId::TINYINT:
      return {TypeKind::kTinyint};
    case LogicalTypeId::UTINYINT:
    case LogicalTypeId::SMALLINT:
      return {TypeKind::kSmallint};
    case LogicalTypeId::USMALLINT:
    case LogicalTypeId::INTEGER:
      return {TypeKind::kInteger};
    case LogicalTypeId::UINTEGER:
    case LogicalTypeId::BIGINT:
      return {TypeKind::kBigint};
    case LogicalTypeId::UBIGINT:
    case LogicalTypeId::HUGEINT:
      return Type::Decimal(kMaxDecimalPrecision, 0);
    case LogicalTypeId::FLOAT:
      return {TypeKind::kReal};
    case LogicalTypeId::DOUBLE:
      return {TypeKind::kDouble};
    case LogicalTypeId::DECIMAL:
      return Type::Decimal(duckdb::DecimalType::GetWidth(type), duckdb::DecimalType::GetScale(type));
    case LogicalTypeId::SQLNULL:
    case LogicalTypeId::ENUM:
    case LogicalTypeId::VARCHAR:
      return Type::Varchar();
    case LogicalTypeId::BLOB:
      return {TypeKind::kVarbinary};
    case LogicalTypeId::UUID:
      return {TypeKind::kUuid};
    case LogicalTypeId::DATE:
      return {TypeKind::kDate};
    case LogicalTypeId::TIME:
    case LogicalTypeId::TIME_NS:
    case LogicalTypeId::TIME_TZ:
      return {TypeKind::kTime, kMicroseconds};
    case LogicalTypeId::TIMESTAMP_SEC:
    case LogicalTypeId::TIMESTAMP_MS:
    case LogicalTypeId::TIMESTAMP:
    case LogicalTypeId::TIMESTAMP_NS:
      return Type::Timestamp(kMicroseconds);
    case LogicalTypeId::TIMESTAMP_TZ:
    case LogicalTypeId::TIMESTAMP_TZ_NS:
      return Type::TimestampInUtc(kMicroseconds);
    case LogicalTypeId::LIST:
      return Type::Array(TypeFor(duckdb::ListType::GetChildType(type), column, path));
    case LogicalTypeId::MAP:
      return Type::Map(TypeFor(duckdb::MapType::KeyType(type), column, path),
                       TypeFor(duckdb::MapType::ValueType(type), column, path));
    case LogicalTypeId::STRUCT: {
      std::vector<Type> fields;
      std::vector<std::string> names;
      for (const auto& [name, field] : duckdb::StructType::GetChildTypes(type)) {
        fields.push_back(TypeFor(field, column, path));
        names.push_back(name.GetIdentifierName());
      }
      return Type::Row(std::move(fields), ColumnNames(names, path));
    }
    default:
      Fail(ErrorKind::kNotSupported, "Column {} of '{}' holds values of type {}, which is not supported", column, path,
           type.ToString());
  }
}

struct TypedFiles : InspectedFiles {
  ReaderCall call;

  duckdb::unique_ptr<duckdb::TableRef> Lower(Connection::State& /*connection*/) const override {
    return CastTo(columns, call.ToTableRef());
  }
};

duckdb::unique_ptr<duckdb::QueryResult> Describe(Connection::State& connection, const ReaderCall& call) {
  ParsedExpressions star;
  star.push_back(duckdb::make_uniq<duckdb::StarExpression>());
  auto no_rows = duckdb::make_uniq<duckdb::LimitModifier>();
  no_rows->limit = duckdb::ConstantExpression::Integer(0);
  auto statement = duckdb::make_uniq<duckdb::SelectStatement>();
  statement->node = SelectFrom(std::move(star), call.ToTableRef());
  statement->node->modifiers.push_back(std::move(no_rows));
  return connection.Execute(std::move(statement));
}

}  // namespace

std::vector<analyzer::NamedType> ColumnsFor(const std::vector<std::string>& names,
                                            const std::vector<duckdb::LogicalType>& types, const std::string& path) {
  std::vector<analyzer::NamedType> columns;
  for (const std::string& name : ColumnNames(names, path)) {
    columns.push_back({name, TypeFor(types[columns.size()], name, path)});
  }
  return columns;
}

duckdb::unique_ptr<duckdb::TableRef> CastTo(const std::vector<analyzer::NamedType>& columns,
                                            duckdb::unique_ptr<duckdb::TableRef> rows) {
  ParsedExpressions casts;
  for (const analyzer::NamedType& column : columns) {
    casts.push_back(duckdb::make_uniq<duckdb::CastExpression>(
        ToLogicalType(column.type), duckdb::make_uniq<duckdb::PositionalReferenceExpression>(casts.size() + 1)));
  }
  return AsTable(SelectFrom(std::move(casts), std::move(rows)));
}

std::shared_ptr<const InspectedFiles> InspectParquet(Connection& connection, const analyzer::FileRequest& request) {
  auto source = std::make_shared<TypedFiles>();
  ReaderCall& call = source->call;
  call.function = "read_parquet";
  const FileOptions none(call.function, request.options, {});
  call.paths = FindFiles(connection.state(), request);
  // Otherwise the first file's columns and types would be forced on the rest.
  call.options = {{"union_by_name", duckdb::Value::BOOLEAN(true)}};
  // Otherwise a folder named like `day=2024-05` would replace the values of the column `day`.
  call.options.emplace_back("hive_partitioning", duckdb::Value::BOOLEAN(false));
  const duckdb::unique_ptr<duckdb::QueryResult> described = Describe(connection.state(), call);

  std::vector<std::string> written;
  for (size_t i = 0; i < described->ColumnCount(); ++i) {
    written.push_back(described->GetNames()[i].GetIdentifierName());
  }
  source->columns = ColumnsFor(written, described->GetTypes(), call.paths[0]);
  return source;
}

}  // namespace varve::engine
