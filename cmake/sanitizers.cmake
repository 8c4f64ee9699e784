# The target `sanitized`: the layers below the engine once more, under ASan and UBSan, with their unit tests and the
# fuzzers.
set(sanitizers address,undefined,float-cast-overflow)

add_library(sanitizers INTERFACE)
target_compile_options(sanitizers INTERFACE -fsanitize=${sanitizers} -fno-sanitize-recover=all -gline-tables-only)
target_compile_definitions(sanitizers INTERFACE _GLIBCXX_ASSERTIONS)
target_link_options(sanitizers INTERFACE -fsanitize=${sanitizers})

# Makes sanitized_<layer> for each layer. They share the first one's precompiled header.
function(varve_sanitized_layers)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "LAYERS;OPTIONS")
  list(GET arg_LAYERS 0 first)
  foreach(layer ${arg_LAYERS})
    get_target_property(sources varve_${layer} SOURCES)
    get_target_property(libraries varve_${layer} LINK_LIBRARIES)
    list(TRANSFORM libraries REPLACE "^varve_" "sanitized_")
    add_library(sanitized_${layer} STATIC EXCLUDE_FROM_ALL ${sources})
    set_target_properties(sanitized_${layer} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    target_include_directories(sanitized_${layer} PUBLIC ${PROJECT_BINARY_DIR}/include/${layer})
    target_link_libraries(sanitized_${layer} PUBLIC sanitizers ${libraries})
    target_compile_options(sanitized_${layer} PRIVATE ${arg_OPTIONS})
    if(layer STREQUAL first)
      target_precompile_headers(sanitized_${layer} PRIVATE ${VARVE_STANDARD_HEADERS})
    else()
      target_precompile_headers(sanitized_${layer} REUSE_FROM sanitized_${first})
    endif()
  endforeach()
endfunction()

set(fuzzed base avro iceberg parquet catalog sql)
set(fuzzed_options -O1 -fsanitize=fuzzer-no-link)
varve_sanitized_layers(LAYERS ${fuzzed} OPTIONS ${fuzzed_options})
varve_sanitized_layers(LAYERS http storage table OPTIONS -O0)

add_custom_target(sanitized)

# The tests themselves are not compiled again.
foreach(layer ${layers})
  if(TARGET sanitized_${layer})
    add_executable(${layer}_sanitized_test EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${layer}_test>)
    target_link_libraries(${layer}_sanitized_test PRIVATE sanitized_${layer} GTest::gmock_main rapidcheck)
    add_dependencies(sanitized ${layer}_sanitized_test)
  endif()
endforeach()

add_library(fuzzer_harness OBJECT EXCLUDE_FROM_ALL tests/fuzz/harness.cpp)
target_include_directories(fuzzer_harness PUBLIC tests)
target_link_libraries(fuzzer_harness PUBLIC sanitized_base)

function(varve_fuzzer name)
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL tests/fuzz/${name}_fuzzer.cpp)
  target_compile_options(${name}_fuzzer PRIVATE ${fuzzed_options})
  target_compile_definitions(${name}_fuzzer PRIVATE VARVE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_fuzzer PRIVATE fuzzer_harness ${ARGN})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  target_precompile_headers(${name}_fuzzer REUSE_FROM sanitized_base)
  # As the precompiled header was built.
  set_target_properties(${name}_fuzzer PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name}_fuzzer PRIVATE -fPIC)
  add_dependencies(sanitized ${name}_fuzzer)
endfunction()

varve_fuzzer(sql sanitized_sql)
varve_fuzzer(avro sanitized_iceberg)
varve_fuzzer(metadata sanitized_iceberg)
varve_fuzzer(puffin sanitized_iceberg)
varve_fuzzer(rest sanitized_catalog)
varve_fuzzer(parquet sanitized_parquet)
