// duckdb_start SQL: the least that a program does to run one query on the DuckDB library that Varve embeds.

#include <duckdb.h>

#include <cstdlib>

int main(int argc, char** argv) {
  duckdb_database database = nullptr;
  duckdb_connection connection = nullptr;
  duckdb_result result;
  const bool ran = argc == 2 && duckdb_open(nullptr, &database) == DuckDBSuccess &&
                   duckdb_connect(database, &connection) == DuckDBSuccess &&
                   duckdb_query(connection, argv[1], &result) == DuckDBSuccess;
  std::_Exit(ran ? EXIT_SUCCESS : EXIT_FAILURE);
}
