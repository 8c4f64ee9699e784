find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

add_custom_target(tests)

# One program for each folder of tests/unit, linked with the layer of the same name.
file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tests/unit tests/unit/*)
foreach(layer ${layers})
  file(GLOB sources CONFIGURE_DEPENDS tests/unit/${layer}/*.cpp)
  add_executable(${layer}_test EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${layer}_test PRIVATE tests)
  target_compile_options(${layer}_test PRIVATE -O0)
  target_link_libraries(${layer}_test PRIVATE varve_${layer} GTest::gmock_main rapidcheck)
  add_dependencies(tests ${layer}_test)
endforeach()
