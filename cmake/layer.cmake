set(VARVE_STANDARD_HEADERS
    <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <condition_variable> <deque> <expected> <filesystem>
    <fstream> <functional> <future> <map> <memory> <mutex> <numeric> <optional> <random> <ranges> <set> <span> <string>
    <string_view> <thread> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)

# NDEBUG must match the prebuilt DuckDB in every build type; our own checks do not depend on it.
add_compile_definitions(NDEBUG)
# ./dev lint fails on any warning.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections)
# Without this, ccache cannot reuse a precompiled header.
add_compile_options("SHELL:-Xclang -fno-pch-timestamp")

# Makes the library varve_<name> from src/<name>.
#   USES        the layers that it may include; no other layer's headers are on its include path
#   PRECOMPILE  headers to precompile besides the standard ones
function(varve_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PUBLIC;PRIVATE;PRECOMPILE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(varve_${name} STATIC ${sources})

  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${name} ${include_root}/${name} SYMBOLIC)
  target_include_directories(varve_${name} PUBLIC ${include_root})

  list(TRANSFORM arg_USES PREPEND varve_)
  target_link_libraries(varve_${name} PUBLIC ${arg_USES} ${arg_PUBLIC} Threads::Threads PRIVATE ${arg_PRIVATE})
  if(name STREQUAL "base" OR arg_PRECOMPILE)
    target_precompile_headers(varve_${name} PRIVATE ${VARVE_STANDARD_HEADERS} ${arg_PRECOMPILE})
  else()
    target_precompile_headers(varve_${name} REUSE_FROM varve_base)
  endif()
endfunction()
