maybeset_require("libboost-headers" Boost 1.91)

add_executable(bench_types types.cpp boost_classic.cpp)
target_link_libraries(bench_types PRIVATE maybeset::maybeset Boost::headers)
# The peer gets its best settings; our library stays a default build.
set_source_files_properties(boost_classic.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
