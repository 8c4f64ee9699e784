#include <duckdb/parser/parsed_data/copy_info.hpp>
#include <duckdb/parser/statement/copy_statement.hpp>
#include <filesystem>

#include "analyzer/retype.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/text.h"
#include "engine/files/file_options.h"
#include "engine/files/files.h"
#include "engine/files/reader.h"
#include "engine/types.h"
#include "storage/catalog_storage.h"
#include "storage/s3/location.h"

namespace varve::engine {
namespace {

using analyzer::FileFormat;
using analyzer::Type;
using analyzer::TypeKind;

/// What is written for a type that the format lacks: its text, or in Parquet what a table would store.
Type WrittenType(const Type& type, FileFormat format) {
  constexpr int kMicroseconds = 6;
  switch (type.kind) {
    case TypeKind::kTimeWithZone:
    case TypeKind::kIntervalDaySecond:
    case TypeKind::kIntervalYearMonth:
    case TypeKind::kIpAddress:
    case TypeKind::kChar:
      return Type::Varchar();
    case TypeKind::kReal:
    case TypeKind::kDouble:
      // JSON has no NaN and no infinity, and the cast makes strings of them.
      return format == FileFormat::kJson ? Type{TypeKind::kJson} : type;
    case TypeKind::kDate:
      return format == FileFormat::kParquet ? type : Type::Varchar();
    case TypeKind::kTime:
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampWithZone:
      if (format != FileFormat::kParquet) {
        return Type::Varchar();
      }
      return {type.kind, std::min(type.precision, kMicroseconds), 0, type.kind == TypeKind::kTimestampWithZone};
    default:
      return type;
  }
}

duckdb::unique_ptr<duckdb::QueryNode> RowsToWrite(Connection::State& connection, const analyzer::Query& query,
                                                  const analyzer::FileRequest& target) {
  const analyzer::Query written = Retype(query, [&](const Type& type) { return WrittenType(type, target.format); });
  const analyzer::Relation& rows = *written.relation;
  ColumnNames(query.names, target.paths[0]);
  ParsedExpressions values;
  for (const analyzer::Column& column : rows.columns) {
    const size_t i = values.size();
    duckdb::unique_ptr<duckdb::ParsedExpression> value = duckdb::make_uniq<duckdb::CastExpression>(
        NamedLogicalType(column.type), duckdb::make_uniq<duckdb::PositionalReferenceExpression>(i + 1));
    const bool bytes = column.type.kind == TypeKind::kVarbinary && target.format != FileFormat::kParquet;
    if (bytes || (!column.type.children.empty() && target.format == FileFormat::kCsv)) {
      ParsedExpressions arguments;
      arguments.push_back(std::move(value));
      value = duckdb::make_uniq<duckdb::FunctionExpression>(duckdb::Identifier(bytes ? "to_base64" : "to_json"),
                                                            std::move(arguments));
    }
    value->SetAlias(duckdb::Identifier(query.names[i]));
    values.push_back(std::move(value));
  }
  return SelectFrom(std::move(values), AsTable(connection.Lower(rows)));
}

void SetFormat(const analyzer::FileRequest& target, duckdb::CopyInfo& info) {
  const auto set = [&info](const char* name, duckdb::Value value) {
    info.options[duckdb::Identifier(name)] = {std::move(value)};
  };
  info.is_format_auto_detected = false;
  if (target.format == FileFormat::kCsv) {
    const FileOptions options("COPY to CSV", target.options, {"format", "delimiter", "header"});
    const bool tabs = Lower(target.paths[0]).contains(".tsv");
    info.format = "csv";
    set("delimiter", duckdb::Value(std::string(1, options.Character("delimiter").value_or(tabs ? '\t' : ','))));
    set("header", duckdb::Value::BOOLEAN(options.Flag("header").value_or(true)));
  } else {
    info.format = target.format == FileFormat::kJson ? "json" : "parquet";
    const FileOptions options("COPY to " + info.format, target.options, {"format"});
  }
}

/// A hidden file beside the target, with the same ending, which decides the compression. Removed unless it was moved.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& target)
      : path_(target.parent_path() / fmt::format(".{}{}", RandomUuid(), target.extension().string())) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

int64_t WriteRows(Connection::State& connection, const analyzer::Query& query, const analyzer::FileRequest& target,
                  const std::filesystem::path& file) {
  LoadJson(connection);
  auto statement = duckdb::make_uniq<duckdb::CopyStatement>();
  duckdb::CopyInfo& info = *statement->info;
  SetFormat(target, info);
  info.is_from = false;
  info.file_path = file;
  info.select_statement = RowsToWrite(connection, query, target);
  return connection.Execute(std::move(statement))->Fetch()->GetValue(0, 0).GetValue<int64_t>();
}

/// A temporary folder that nobody else can look into.
class PrivateFolder {
 public:
  PrivateFolder() {
    std::error_code error;
    path_ = std::filesystem::temp_directory_path(error) / "varve-XXXXXX";
    if (error || mkdtemp(path_.data()) == nullptr) {
      Fail(ErrorKind::kIcebergFilesystemError,
           "COPY to S3 needs a temporary folder. Set TMPDIR to one that is writable");
    }
  }
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path path() const { return std::filesystem::absolute(path_); }

 private:
  std::string path_;
};

int64_t CopyToS3(Connection::State& connection, const analyzer::Query& query, const analyzer::FileRequest& target) {
  const std::string& location = target.paths[0];
  const std::shared_ptr<storage::FileSystem> files = storage::MakeCatalogStorage();
  const std::unique_ptr<storage::WritableFile> object = files->Create(location);
  const PrivateFolder folder;
  const std::filesystem::path draft = folder.path() / ("rows" + std::filesystem::path(location).extension().string());
  const int64_t rows = WriteRows(connection, query, target, draft);

  constexpr uint64_t kPieceBytes = 8 << 20;
  const std::unique_ptr<storage::ReadableFile> written = files->Open(draft.native());
  std::string piece;
  for (uint64_t offset = 0; offset < written->size(); offset += piece.size()) {
    connection.ThrowIfCanceled();
    piece.resize(std::min(kPieceBytes, written->size() - offset));
    written->Read(offset, piece);
    object->Append(piece);
  }
  object->Close();
  files->MakeDurable({&location, 1});
  return rows;
}

}  // namespace

FileFormat FormatOfTarget(const std::string& path, const std::map<std::string, Value>& options) {
  static const std::map<std::string, FileFormat> kFormats = {
      {"parquet", FileFormat::kParquet}, {"csv", FileFormat::kCsv},    {"tsv", FileFormat::kCsv},
      {"json", FileFormat::kJson},       {"jsonl", FileFormat::kJson}, {"ndjson", FileFormat::kJson}};
  std::filesystem::path name = Lower(path);
  name = name.extension() == ".gz" || name.extension() == ".zst" ? name.stem() : name;
  const std::string ending = name.has_extension() ? name.extension().string().substr(1) : "";
  const FileOptions given("COPY", options, {"format", "delimiter", "header"});
  const auto format = kFormats.find(given.OneOf("format", {"parquet", "csv", "json"}).value_or(ending));
  if (format == kFormats.end()) {
    Fail(ErrorKind::kInvalidFunctionArgument,
         "Cannot tell the format of '{}' from its name. Add WITH (format = 'parquet'), 'csv' or 'json'", path);
  }
  return format->second;
}

int64_t CopyTo(Connection& connection, const analyzer::Query& query, const analyzer::FileRequest& target) {
  const std::string& path = target.paths[0];
  if (storage::s3::IsLocation(path)) {
    return CopyToS3(connection.state(), query, target);
  }
  std::error_code error;
  const std::filesystem::path file = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  if (path.contains("://") || path.contains('\0') || !std::filesystem::is_directory(file.parent_path(), error) ||
      (std::filesystem::exists(file, error) && !std::filesystem::is_regular_file(file, error))) {
    Fail(ErrorKind::kInvalidFunctionArgument,
         "Cannot write '{}': COPY needs a file on S3, or in a local folder that exists", path);
  }
  const Draft draft(file);
  const int64_t rows = WriteRows(connection.state(), query, target, draft.path());
  // A file that is replaced keeps its permissions, and so stays private if it was.
  if (const std::filesystem::file_status old = std::filesystem::status(file, error); !error) {
    std::filesystem::permissions(draft.path(), old.permissions(), error);
  }
  std::filesystem::rename(draft.path(), file, error);
  if (error) {
    Fail(ErrorKind::kInvalidFunctionArgument, "Cannot write '{}': {}", path, error.message());
  }
  return rows;
}

}  // namespace varve::engine
