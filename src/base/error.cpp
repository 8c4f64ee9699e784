#include "base/error.h"

#include <array>
#include <filesystem>
#include <new>

namespace varve {

std::string_view NameOf(Fault fault) {
  static constexpr std::array kNames = {"USER_ERROR", "INTERNAL_ERROR", "INSUFFICIENT_RESOURCES", "EXTERNAL"};
  return kNames.at(std::to_underlying(fault));
}

const ErrorInfo& InfoOf(ErrorKind kind) {
  static constexpr std::array kInfos = {
#define VARVE_ERROR(kind, name, code, fault) ErrorInfo{name, code, Fault::fault},
#include "base/error_kinds.inc"
#undef VARVE_ERROR
  };
  return kInfos.at(std::to_underlying(kind));
}

void ThrowError(ErrorKind kind, std::optional<Position> position, fmt::string_view format, fmt::format_args arguments) {
  throw Error(kind, fmt::vformat(format, arguments), position);
}

void Bug(std::string_view what, std::source_location where) {
  Fail(ErrorKind::kInternal, "Internal error at {}:{}: {}",
       std::filesystem::path(where.file_name()).filename().string(), where.line(), what);
}

Error CurrentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::kExceededLocalMemoryLimit, "Out of memory"};
  } catch (const std::filesystem::filesystem_error& error) {
    return {ErrorKind::kIcebergFilesystemError,
            fmt::format("Cannot use '{}': {}", error.path1().string(), error.code().message())};
  } catch (const std::exception& error) {
    return {ErrorKind::kInternal, fmt::format("Internal error: {}", error.what())};
  }
}

}  // namespace varve
