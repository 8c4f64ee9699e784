find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

add_custom_target(tests)

file(CONFIGURE OUTPUT test_headers.cpp CONTENT "")
add_library(test_headers OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/test_headers.cpp)
target_compile_options(test_headers PRIVATE -O0 -fPIE)
target_link_libraries(test_headers PRIVATE fmt::fmt GTest::gmock rapidcheck)
target_precompile_headers(test_headers PRIVATE ${VARVE_STANDARD_HEADERS} <gmock/gmock.h> <rapidcheck.h>)

# One program for each folder of tests/unit, linked with the layer of the same name.
file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tests/unit tests/unit/*)
foreach(layer ${layers})
  file(GLOB sources CONFIGURE_DEPENDS tests/unit/${layer}/*.cpp)
  add_executable(${layer}_test EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${layer}_test PRIVATE tests)
  target_compile_options(${layer}_test PRIVATE -O0)
  target_link_libraries(${layer}_test PRIVATE varve_${layer} GTest::gmock_main rapidcheck)
  target_precompile_headers(${layer}_test REUSE_FROM test_headers)
  add_dependencies(tests ${layer}_test)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS tests/runner/*.cpp)
add_executable(varve_sql_test EXCLUDE_FROM_ALL ${sources})
target_include_directories(varve_sql_test PRIVATE tests)
target_compile_options(varve_sql_test PRIVATE -O0)
set_source_files_properties(tests/runner/script_run.cpp PROPERTIES
                            COMPILE_DEFINITIONS VARVE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_precompile_headers(varve_sql_test REUSE_FROM test_headers)
target_link_libraries(varve_sql_test PRIVATE varve_session)
add_dependencies(tests varve_sql_test)
include(cmake/sanitizers.cmake)

add_library(faulty_disk MODULE EXCLUDE_FROM_ALL tests/support/faulty_disk.cpp)
target_link_libraries(faulty_disk PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(tests faulty_disk)
