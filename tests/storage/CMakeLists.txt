add_executable(traced_writer traced/writer.cpp)
target_link_libraries(traced_writer PRIVATE maybeset::maybeset)

maybeset_test_program(storage_tests)
target_compile_definitions(storage_tests PRIVATE MAYBESET_WRITER="$<TARGET_FILE:traced_writer>")
add_dependencies(storage_tests traced_writer)
