# What a package holds of our own. tools/package.py builds the target `packaged`, and adds the libraries that it needs.
include(CMakePackageConfigHelpers)
include(cmake/runtime.cmake)

add_library(library SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:varve_api>)
target_link_libraries(library PRIVATE varve_session varve_runtime)
target_link_options(library PRIVATE -Wl,--no-undefined -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_include_directories(library INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_features(library INTERFACE cxx_std_17)
set_target_properties(library PROPERTIES OUTPUT_NAME varve EXPORT_NAME varve)

add_executable(packaged EXCLUDE_FROM_ALL $<TARGET_OBJECTS:main>)
target_link_libraries(packaged PRIVATE program varve_runtime)
add_dependencies(packaged library)

write_basic_package_version_file(VarveConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(PROGRAMS $<TARGET_FILE:packaged> DESTINATION bin RENAME varve)
install(TARGETS library EXPORT Varve DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
install(FILES ${PROJECT_BINARY_DIR}/console_licences.txt DESTINATION share/licenses/varve/console RENAME LICENSES)
install(EXPORT Varve NAMESPACE Varve:: FILE VarveConfig.cmake DESTINATION lib/cmake/Varve)
install(FILES ${PROJECT_BINARY_DIR}/VarveConfigVersion.cmake DESTINATION lib/cmake/Varve)

add_executable(example EXCLUDE_FROM_ALL examples/cpp/main.cpp)
target_link_libraries(example PRIVATE varve_api)
