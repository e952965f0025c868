part(tools/memberset USES command_line)

add_executable(memberset main.cpp)
target_link_libraries(memberset PRIVATE memberbench_memberset)
target_compile_definitions(memberset PRIVATE MEMBERBENCH_VERSION="${PROJECT_VERSION}")
set_target_properties(memberset PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
