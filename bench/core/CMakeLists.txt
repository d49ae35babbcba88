maybeset_require("libboost-headers" Boost 1.91)

add_custom_target(bench_core)

# The flags reach Boost and the calling code. Our library stays a default Release build.
function(maybeset_contest name)
  add_executable(${name} contest.cpp boost_filters.cpp)
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE bench_core_parts Boost::headers)
  add_dependencies(bench_core ${name})
endfunction()

add_library(bench_core_parts STATIC grid.cpp keys.cpp floor.cpp report.cpp chart.cpp)
target_link_libraries(bench_core_parts PUBLIC maybeset::maybeset)

maybeset_contest(contest_native -O3 -march=native)
maybeset_contest(contest_o2 -O2)
maybeset_contest(contest_o2_native -O2 -march=native)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  maybeset_contest(contest_avx2 -O3 -march=x86-64-v3 -mtune=native)
endif()

add_executable(bench_whole_filters whole_filters.cpp)
target_link_libraries(bench_whole_filters PRIVATE bench_core_parts)
add_dependencies(bench_core bench_whole_filters)
