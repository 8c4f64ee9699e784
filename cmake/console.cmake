# Bundles web/ into a source file of the server.
find_program(NODE_PROGRAM node HINTS "$ENV{VARVE_DEPS}/web/bin" NO_CMAKE_PATH REQUIRED)
find_path(NODE_MODULES esbuild/package.json PATHS "$ENV{VARVE_DEPS}/web/node_modules" NO_DEFAULT_PATH REQUIRED)
file(GLOB_RECURSE console_sources CONFIGURE_DEPENDS web/src/*)

set(console_files ${PROJECT_BINARY_DIR}/console_files.cpp)
add_custom_command(
  OUTPUT ${console_files}
  BYPRODUCTS ${PROJECT_BINARY_DIR}/console_licences.txt
  COMMAND ${NODE_PROGRAM} ${PROJECT_SOURCE_DIR}/web/build.ts ${console_files} ${NODE_MODULES}
  DEPENDS ${console_sources} web/build.ts web/package-lock.json web/tsconfig.json src/sql/name.cpp
  COMMENT "Bundling the console"
  VERBATIM)
target_sources(varve_server PRIVATE ${console_files})
