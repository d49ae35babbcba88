find_path(BOOST_BLOOM_INCLUDE_DIR boost/bloom.hpp REQUIRED)

add_executable(formats_lookups lookups.cpp)
target_include_directories(formats_lookups SYSTEM PRIVATE ${BOOST_BLOOM_INCLUDE_DIR})
target_compile_definitions(formats_lookups PRIVATE XXH_INLINE_ALL)
# For Boost, which picks its instructions when compiled. The library is built as it is shipped.
target_compile_options(formats_lookups PRIVATE -march=native)
target_link_libraries(formats_lookups PRIVATE maybeset::maybeset)
