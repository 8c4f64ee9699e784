// The schema system.jdbc, which JDBC's DatabaseMetaData calls read.

#include <array>

#include "session/system/inventory.h"
#include "session/system/system_tables.h"

namespace varve::session {
namespace {

using analyzer::Type;
using analyzer::TypeKind;
using Catalogs = std::vector<std::string>;

/// A type in the terms of java.sql.Types.
struct JdbcType {
  int64_t code = 2000;
  std::optional<int64_t> size;
  std::optional<int64_t> radix;
  std::optional<int64_t> digits;
  std::optional<int64_t> octets;
};

JdbcType JdbcTypeOf(const Type& type) {
  // A time's size is the length of its longest text.
  const int fraction = type.precision == 0 ? 0 : type.precision + 1;
  switch (type.kind) {
    case TypeKind::kBoolean:
      return {16};
    case TypeKind::kTinyint:
      return {-6, 3, 10};
    case TypeKind::kSmallint:
      return {5, 5, 10};
    case TypeKind::kInteger:
      return {4, 10, 10};
    case TypeKind::kBigint:
      return {-5, 19, 10};
    case TypeKind::kReal:
      return {7, 24, 2};
    case TypeKind::kDouble:
      return {8, 53, 2};
    case TypeKind::kDecimal:
      return {3, type.precision, 10, type.scale};
    case TypeKind::kVarchar:
      return {.code = 12, .size = type.precision, .octets = type.precision};
    case TypeKind::kVarbinary:
      return {.code = -3, .size = Type::kUnbounded, .octets = Type::kUnbounded};
    case TypeKind::kDate:
      return {91, 14};
    case TypeKind::kTime:
      return {.code = 92, .size = 8 + fraction, .digits = type.precision};
    case TypeKind::kTimestamp:
      return {.code = 93, .size = 21 + fraction, .digits = type.precision};
    case TypeKind::kTimestampWithZone:
      return {.code = 2014, .size = 55 + fraction, .digits = type.precision};
    case TypeKind::kArray:
      return {2003};
    default:
      return {};
  }
}

std::vector<Row> Schemas(const Context& context, const Catalogs& catalogs) {
  std::vector<Row> rows = SchemaRows(context, catalogs);
  for (Row& row : rows) {
    std::swap(row[0], row[1]);
  }
  return rows;
}

Row DescribeColumn(const ColumnFacts& column, int64_t position) {
  const JdbcType type = JdbcTypeOf(column.type);
  return {type.code,
          column.type.ToString(),
          ValueOrNull(type.size),
          int64_t{0},
          ValueOrNull(type.digits),
          ValueOrNull(type.radix),
          int64_t{column.nullable},
          ValueOrNull(column.comment),
          Value(),
          Value(),
          Value(),
          ValueOrNull(type.octets),
          position,
          std::string(column.nullable ? "YES" : "NO")};
}

std::vector<Row> Types(const Context& /*context*/, const Catalogs& /*catalogs*/) {
  constexpr int64_t kNullable = 1;
  constexpr int64_t kSearchable = 3;
  std::vector<Row> rows;
  for (const char* name :
       {"boolean", "tinyint", "smallint", "integer", "bigint", "real", "double", "decimal", "varchar", "varbinary",
        "date", "time", "timestamp", "timestamp with time zone", "uuid", "json"}) {
    const JdbcType type = JdbcTypeOf(TypeFromSql(name));
    rows.push_back({std::string(name), type.code, ValueOrNull(type.size), Value(), Value(), Value(), kNullable, false,
                    kSearchable, Value(), false, Value(), Value(), int64_t{0}, int64_t{0}, Value(), Value(),
                    ValueOrNull(type.radix)});
  }
  return rows;
}

std::vector<Row> TableTypes(const Context& /*context*/, const Catalogs& /*catalogs*/) {
  return OnePerRow({"TABLE", "VIEW"});
}

constexpr std::array kTables = {
    SystemTable{"jdbc", "attributes",
                "type_cat varchar, type_schem varchar, type_name varchar, attr_name varchar, data_type bigint, "
                "attr_type_name varchar, attr_size bigint, decimal_digits bigint, num_prec_radix bigint, "
                "nullable bigint, remarks varchar, attr_def varchar, sql_data_type bigint, sql_datetime_sub bigint, "
                "char_octet_length bigint, ordinal_position bigint, is_nullable varchar, scope_catalog varchar, "
                "scope_schema varchar, scope_table varchar, source_data_type bigint"},
    SystemTable{"jdbc", "catalogs", "table_cat varchar",
                [](const Context&, const Catalogs& catalogs) { return OnePerRow(catalogs); }},
    SystemTable{"jdbc", "columns",
                "table_cat varchar, table_schem varchar, table_name varchar, column_name varchar, data_type bigint, "
                "type_name varchar, column_size bigint, buffer_length bigint, decimal_digits bigint, "
                "num_prec_radix bigint, nullable bigint, remarks varchar, column_def varchar, sql_data_type bigint, "
                "sql_datetime_sub bigint, char_octet_length bigint, ordinal_position bigint, is_nullable varchar, "
                "scope_catalog varchar, scope_schema varchar, scope_table varchar, source_data_type bigint, "
                "is_autoincrement varchar, is_generatedcolumn varchar",
                nullptr, [](const ObjectFacts& object) { return ColumnRows(object, DescribeColumn); }},
    SystemTable{"jdbc", "procedure_columns",
                "procedure_cat varchar, procedure_schem varchar, procedure_name varchar, column_name varchar, "
                "column_type bigint, data_type bigint, type_name varchar, precision bigint, length bigint, "
                "scale bigint, radix bigint, nullable bigint, remarks varchar, column_def varchar, "
                "sql_data_type bigint, sql_datetime_sub bigint, char_octet_length bigint, ordinal_position bigint, "
                "is_nullable varchar, specific_name varchar"},
    SystemTable{"jdbc", "procedures",
                "procedure_cat varchar, procedure_schem varchar, procedure_name varchar, remarks varchar, "
                "procedure_type bigint, specific_name varchar"},
    SystemTable{"jdbc", "pseudo_columns",
                "table_cat varchar, table_schem varchar, table_name varchar, column_name varchar, data_type bigint, "
                "column_size bigint, decimal_digits bigint, num_prec_radix bigint, column_usage varchar, "
                "remarks varchar, char_octet_length bigint, is_nullable bigint"},
    SystemTable{"jdbc", "schemas", "table_schem varchar, table_catalog varchar", Schemas},
    SystemTable{"jdbc", "super_tables",
                "table_cat varchar, table_schem varchar, table_name varchar, supertable_name varchar"},
    SystemTable{"jdbc", "super_types",
                "type_cat varchar, type_schem varchar, type_name varchar, supertype_cat varchar, "
                "supertype_schem varchar, supertype_name varchar"},
    SystemTable{"jdbc", "table_types", "table_type varchar", TableTypes},
    SystemTable{"jdbc", "tables",
                "table_cat varchar, table_schem varchar, table_name varchar, table_type varchar, remarks varchar, "
                "type_cat varchar, type_schem varchar, type_name varchar, self_referencing_col_name varchar, "
                "ref_generation varchar",
                [](const Context& context, const Catalogs& catalogs) { return TableRows(context, catalogs, "TABLE"); }},
    SystemTable{"jdbc", "types",
                "type_name varchar, data_type bigint, precision bigint, literal_prefix varchar, "
                "literal_suffix varchar, create_params varchar, nullable bigint, case_sensitive boolean, "
                "searchable bigint, unsigned_attribute boolean, fixed_prec_scale boolean, auto_increment boolean, "
                "local_type_name varchar, minimum_scale bigint, maximum_scale bigint, sql_data_type bigint, "
                "sql_datetime_sub bigint, num_prec_radix bigint",
                Types},
    SystemTable{"jdbc", "udts",
                "type_cat varchar, type_schem varchar, type_name varchar, class_name varchar, data_type varchar, "
                "remarks varchar, base_type varchar"}};

}  // namespace

std::span<const SystemTable> JdbcTables() { return kTables; }

}  // namespace varve::session
