#pragma once

// DuckDB keeps only the text of an exception that passes through it, so our errors travel inside its own.

#include <duckdb/common/error_data.hpp>
#include <utility>

#include "base/error.h"

namespace varve::engine {

/// Whether TRY turns an error of this kind into NULL.
bool TryCatches(ErrorKind kind);

/// Throws `error` as an exception that DuckDB carries to the end of the query, where ToError gives it back.
[[noreturn]] void ThrowThroughDuckDb(const Error& error);

/// Runs the body of a callback that DuckDB calls. Every callback that can throw an Error needs this around it.
template <typename Body>
decltype(auto) InCallback(Body&& body) {
  try {
    return std::forward<Body>(body)();
  } catch (const Error& error) {
    ThrowThroughDuckDb(error);
  }
}

/// Whether `error` is one of ours, rather than DuckDB's own.
bool CarriesError(const duckdb::ErrorData& error);

/// The Error that `error` carries, or else DuckDB's own in Trino's kinds and our words.
Error ToError(const duckdb::ErrorData& error);

}  // namespace varve::engine
