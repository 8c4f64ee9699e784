#include "analyzer/type.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"

namespace varve::analyzer {
namespace {

std::string ListChildren(const Type& type) {
  std::string text;
  for (size_t i = 0; i < type.children.size(); ++i) {
    text += i == 0 ? "" : ", ";
    if (type.kind == TypeKind::kRow && !type.names[i].empty()) {
      text += type.names[i] + " ";
    }
    text += type.children[i].ToString();
  }
  return text;
}

}  // namespace

std::string_view NameOf(TypeKind kind) {
  switch (kind) {
    case TypeKind::kUnknown:
      return "unknown";
    case TypeKind::kBoolean:
      return "boolean";
    case TypeKind::kTinyint:
      return "tinyint";
    case TypeKind::kSmallint:
      return "smallint";
    case TypeKind::kInteger:
      return "integer";
    case TypeKind::kBigint:
      return "bigint";
    case TypeKind::kReal:
      return "real";
    case TypeKind::kDouble:
      return "double";
    case TypeKind::kDecimal:
      return "decimal";
    case TypeKind::kVarchar:
      return "varchar";
    case TypeKind::kChar:
      return "char";
    case TypeKind::kVarbinary:
      return "varbinary";
    case TypeKind::kJson:
      return "json";
    case TypeKind::kUuid:
      return "uuid";
    case TypeKind::kIpAddress:
      return "ipaddress";
    case TypeKind::kDate:
      return "date";
    case TypeKind::kTime:
      return "time";
    case TypeKind::kTimeWithZone:
      return "time with time zone";
    case TypeKind::kTimestamp:
      return "timestamp";
    case TypeKind::kTimestampWithZone:
      return "timestamp with time zone";
    case TypeKind::kIntervalYearMonth:
      return "interval year to month";
    case TypeKind::kIntervalDaySecond:
      return "interval day to second";
    case TypeKind::kArray:
      return "array";
    case TypeKind::kMap:
      return "map";
    case TypeKind::kRow:
      return "row";
    case TypeKind::kFunction:
      return "function";
  }
  Bug("unknown kind of type");
}

std::optional<TypeKind> KindNamed(std::string_view name) {
  for (auto i = std::to_underlying(TypeKind::kBoolean); i <= std::to_underlying(TypeKind::kRow); ++i) {
    if (NameOf(TypeKind{i}) == name) {
      return TypeKind{i};
    }
  }
  return name == "int" ? std::optional(TypeKind::kInteger) : std::nullopt;
}

Type Type::Array(Type element) {
  Type type{TypeKind::kArray};
  type.children.push_back(std::move(element));
  return type;
}

Type Type::Map(Type key, Type value) {
  Type type{TypeKind::kMap};
  type.children.push_back(std::move(key));
  type.children.push_back(std::move(value));
  return type;
}

Type Type::Row(std::vector<Type> fields, std::vector<std::string> names) {
  names.resize(fields.size());
  return {.kind = TypeKind::kRow, .children = std::move(fields), .names = std::move(names)};
}

bool Type::IsWide() const {
  switch (kind) {
    case TypeKind::kTime:
    case TypeKind::kTimestamp:
      return precision > kMicrosecondPrecision;
    case TypeKind::kTimeWithZone:
      return true;
    case TypeKind::kTimestampWithZone:
      return !utc || precision > kMicrosecondPrecision;
    default:
      return false;
  }
}

std::string Type::ToString() const {
  const std::string_view name = NameOf(kind);
  switch (kind) {
    case TypeKind::kDecimal:
      return fmt::format("decimal({},{})", precision, scale);
    case TypeKind::kVarchar:
    case TypeKind::kChar:
    case TypeKind::kTime:
    case TypeKind::kTimestamp:
      return precision == kUnbounded ? std::string(name) : fmt::format("{}({})", name, precision);
    case TypeKind::kTimeWithZone:
      return fmt::format("time({}) with time zone", precision);
    case TypeKind::kTimestampWithZone:
      return fmt::format("timestamp({}) with time zone", precision);
    case TypeKind::kArray:
    case TypeKind::kMap:
    case TypeKind::kRow:
    case TypeKind::kFunction:
      return fmt::format("{}({})", name, ListChildren(*this));
    default:
      return std::string(name);
  }
}

}  // namespace varve::analyzer
