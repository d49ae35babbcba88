add_executable(traced_writer traced/writer.cpp)
target_link_libraries(traced_writer PRIVATE maybeset::maybeset)

maybeset_test_program(storage_test)
target_compile_definitions(storage_test PRIVATE MAYBESET_WRITER="$<TARGET_FILE:traced_writer>")
add_dependencies(storage_test traced_writer)
# For allocations_test.cpp. The linker can wrap only what it links, so the library must be static.
if(BUILD_SHARED_LIBS)
  set_source_files_properties(allocations_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
else()
  target_link_options(storage_test PRIVATE
    LINKER:--wrap=mmap,--wrap=calloc,--wrap=_Znwm,--wrap=_Znam)
endif()
