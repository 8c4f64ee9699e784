#include "engine/files/reader.h"

#include <duckdb/main/extension_helper.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/statement/select_statement.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>

#include "base/error.h"
#include "base/text.h"
#include "engine/errors.h"
#include "engine/files/files.h"
#include "engine/files/s3_files.h"
#include "engine/lower/sources.h"
#include "engine/types.h"
#include "storage/s3/location.h"

namespace varve::engine {

duckdb::unique_ptr<duckdb::TableRef> ReaderCall::ToTableRef() const {
  duckdb::vector<duckdb::Value> files;
  for (const std::string& path : paths) {
    files.emplace_back(path);
  }
  duckdb::vector<duckdb::FunctionArgument> arguments;
  arguments.emplace_back(duckdb::ConstantExpression::FromValue(duckdb::Value::LIST(std::move(files))));
  for (const auto& [name, value] : options) {
    // A table function takes an alias for the name of an option.
    arguments.emplace_back(duckdb::ConstantExpression::FromValue(value))
        .GetExpressionMutable()
        ->SetAlias(duckdb::Identifier(name));
  }
  auto ref = duckdb::make_uniq<duckdb::TableFunctionRef>();
  ref->function = duckdb::make_uniq<duckdb::FunctionExpression>(duckdb::Identifier(function), std::move(arguments));
  return ref;
}

std::vector<std::string> FindFiles(Connection::State& connection, const analyzer::FileRequest& request) {
  std::vector<std::string> found;
  for (const std::string& path : request.paths) {
    const size_t before = found.size();
    if (storage::s3::IsLocation(path)) {
      std::ranges::move(FindS3Files(connection, path, request.format == analyzer::FileFormat::kParquet),
                        std::back_inserter(found));
    } else if (path.contains("://") && !path.starts_with("file://")) {
      Fail(ErrorKind::kNotSupported, "Cannot read '{}': only local files and S3 are supported", path);
    } else {
      for (const duckdb::OpenFileInfo& file : duckdb::FileSystem::GetFileSystem(connection.client()).Glob(path)) {
        found.push_back(file.path);
      }
    }
    if (found.size() == before || path.contains('\0')) {
      Fail(ErrorKind::kNotFound, "No file matches '{}'", path);
    }
    std::sort(found.begin() + before, found.end());
  }
  if (found.empty()) {
    Fail(ErrorKind::kInvalidFunctionArgument, "The list of files is empty");
  }
  return found;
}

std::vector<std::string> ColumnNames(const std::vector<std::string>& written, const std::string& path) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const std::string& name : written) {
    names.push_back(Trim(name).empty() ? fmt::format("_col{}", names.size()) : Lower(Trim(name)));
    if (!seen.insert(names.back()).second) {
      Fail(ErrorKind::kDuplicateColumnName, "'{}' has two columns named '{}'", path, names.back());
    }
  }
  return names;
}

duckdb::LogicalType NamedLogicalType(const analyzer::Type& type) {
  using analyzer::TypeKind;
  switch (type.kind) {
    case TypeKind::kJson:
      return duckdb::LogicalType::JSON();
    case TypeKind::kArray:
      return duckdb::LogicalType::LIST(NamedLogicalType(type.children[0]));
    case TypeKind::kMap:
      return duckdb::LogicalType::MAP(NamedLogicalType(type.children[0]), NamedLogicalType(type.children[1]));
    case TypeKind::kRow: {
      duckdb::child_list_t<duckdb::LogicalType> fields;
      for (const std::string& name : type.names) {
        const size_t i = fields.size();
        fields.emplace_back(duckdb::Identifier(name.empty() ? fmt::format("field{}", i) : name),
                            NamedLogicalType(type.children[i]));
      }
      return duckdb::LogicalType::STRUCT(std::move(fields));
    }
    default:
      return ToLogicalType(type);
  }
}

duckdb::unique_ptr<duckdb::QueryNode> SelectFrom(ParsedExpressions columns, duckdb::unique_ptr<duckdb::TableRef> from) {
  auto select = duckdb::make_uniq<duckdb::SelectNode>();
  select->select_list = std::move(columns);
  select->from_table = std::move(from);
  return select;
}

duckdb::unique_ptr<duckdb::TableRef> AsTable(duckdb::unique_ptr<duckdb::QueryNode> query) {
  auto statement = duckdb::make_uniq<duckdb::SelectStatement>();
  statement->node = std::move(query);
  return duckdb::make_uniq<duckdb::SubqueryRef>(std::move(statement));
}

void LoadJson(Connection::State& connection) {
  connection.engine.RegisterOnce("json", [](duckdb::DatabaseInstance& instance) {
    duckdb::DuckDB database(instance);
    duckdb::ExtensionHelper::LoadExtension(database, "json");
  });
}

std::shared_ptr<const analyzer::FileSource> InspectFiles(Connection& connection, const analyzer::FileRequest& request) {
  try {
    if (request.format == analyzer::FileFormat::kCsv) {
      return InspectCsv(connection, request);
    }
    return request.format == analyzer::FileFormat::kJson ? InspectJson(connection, request)
                                                         : InspectParquet(connection, request);
  } catch (const duckdb::Exception& error) {
    throw ToError(duckdb::ErrorData(error));
  }
}

duckdb::unique_ptr<duckdb::TableRef> LowerFileScan(Connection::State& connection, const analyzer::FileScan& scan) {
  return static_cast<const InspectedFiles&>(*scan.source).Lower(connection);
}

}  // namespace varve::engine
