find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
foreach(package fmt simdjson nlohmann_json roaring Snappy CLI11)
  find_package(${package} CONFIG REQUIRED)
endforeach()
find_library(ICONV_LIBRARY iconv REQUIRED)
find_package(OpenSSL REQUIRED)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(edit REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

find_library(DUCKDB_LIBRARY duckdb REQUIRED)
find_path(DUCKDB_INCLUDE_DIR duckdb.hpp REQUIRED)
add_library(duckdb SHARED IMPORTED)
set_target_properties(duckdb PROPERTIES IMPORTED_LOCATION ${DUCKDB_LIBRARY}
                                        INTERFACE_INCLUDE_DIRECTORIES ${DUCKDB_INCLUDE_DIR})

set(VARVE_DUCKDB_HEADERS
    <duckdb.hpp>
    <duckdb/main/query_result.hpp>
    <duckdb/function/scalar_function.hpp>
    <duckdb/function/aggregate_function.hpp>
    <duckdb/function/table_function.hpp>
    <duckdb/common/vector/list_vector.hpp>
    <duckdb/common/vector/struct_vector.hpp>
    <duckdb/execution/expression_executor.hpp>
    <duckdb/main/extension/extension_loader.hpp>
    <duckdb/parser/expression/list.hpp>
    <duckdb/parser/query_node/select_node.hpp>
    <duckdb/parser/statement/select_statement.hpp>
    <duckdb/parser/tableref/table_function_ref.hpp>
    <duckdb/planner/expression/list.hpp>)
