find_package(Threads REQUIRED)
maybeset_require(libcli11-dev CLI11 2.1)
maybeset_require(libfmt-dev fmt 8)
maybeset_require(nlohmann-json3-dev nlohmann_json 3.9)
maybeset_require(libsimdjson-dev simdjson)
maybeset_require(zlib1g-dev ZLIB)
maybeset_require(libbz2-dev BZip2)
maybeset_require(liblzma-dev LibLZMA)
maybeset_require(libzstd-dev zstd)
maybeset_require(liblz4-dev LZ4)

# From the bytes of a file to batches of keys. It is apart so that it can be fuzzed.
file(GLOB input_sources CONFIGURE_DEPENDS input/*.cpp system/*.cpp)
add_library(maybeset_input STATIC ${input_sources})
# Paired into vector moves, the fields of simdjson's iterators stall the CPU: lines take a third longer.
set_source_files_properties(input/json_lines.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
target_include_directories(maybeset_input PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(maybeset_input
  PUBLIC maybeset::maybeset fmt::fmt Threads::Threads
  PRIVATE simdjson::simdjson ZLIB::ZLIB BZip2::BZip2 LibLZMA::LibLZMA zstd::libzstd_shared
    ${LZ4_LIBRARY})
target_include_directories(maybeset_input SYSTEM PRIVATE ${LZ4_INCLUDE_DIR})

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp exact/*.cpp help/*.cpp)
add_executable(maybeset_cli ${sources})
set_target_properties(maybeset_cli PROPERTIES OUTPUT_NAME maybeset)
target_compile_definitions(maybeset_cli PRIVATE MAYBESET_VERSION="${PROJECT_VERSION}")
target_link_libraries(maybeset_cli PRIVATE maybeset_input CLI11::CLI11 nlohmann_json::nlohmann_json)

if(MAYBESET_INSTALL)
  install(TARGETS maybeset_cli)
endif()

# The tool writes its own man page and completions, so it must be able to run here.
if(MAYBESET_INSTALL AND NOT CMAKE_CROSSCOMPILING)
  function(maybeset_install_generated what name folder)
    add_custom_command(TARGET maybeset_cli POST_BUILD
      COMMAND maybeset_cli generate ${what} > ${name} BYPRODUCTS ${name})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder})
  endfunction()
  maybeset_install_generated(man maybeset.1 ${CMAKE_INSTALL_MANDIR}/man1)
  maybeset_install_generated(bash maybeset.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  maybeset_install_generated(zsh _maybeset ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  maybeset_install_generated(fish maybeset.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endif()
