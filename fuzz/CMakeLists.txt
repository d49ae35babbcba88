# Needs clang++. The sanitizers and the coverage counters come from CMAKE_CXX_FLAGS: see `make fuzz`.
add_library(fuzz_support OBJECT support.cpp)
target_include_directories(fuzz_support PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_support PUBLIC maybeset::maybeset)
target_link_options(fuzz_support PUBLIC -fsanitize=fuzzer)

function(maybeset_fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support ${ARGN})
  file(GLOB corpus CONFIGURE_DEPENDS corpus/${name}/*)
  add_test(NAME Corpus.${name} COMMAND fuzz_${name} -runs=1 -timeout=20 ${corpus})
endfunction()

maybeset_fuzzer(native)
maybeset_fuzzer(foreign)
maybeset_fuzzer(parquet)
if(MAYBESET_CLI)
  maybeset_fuzzer(text maybeset_input)
endif()
