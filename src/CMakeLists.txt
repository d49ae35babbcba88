find_package(Threads REQUIRED)
maybeset_require(libhwy-dev hwy 1.0.3)
maybeset_require(libxxhash-dev xxHash)
if(SKBUILD)
  # A wheel carries zlib, where the system has a static one.
  find_library(ZLIB_LIBRARY NAMES libz.a z)
endif()
maybeset_require(zlib1g-dev ZLIB)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(maybeset ${sources})
add_library(maybeset::maybeset ALIAS maybeset)
set_target_properties(maybeset PROPERTIES POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(maybeset PUBLIC cxx_std_20)
target_include_directories(maybeset
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Highway and xxHash are used as headers only, so nothing that links us needs them.
target_include_directories(maybeset SYSTEM PRIVATE
  ${xxHash_INCLUDE_DIR} $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
# Highway's own assertions would call into its library.
target_compile_definitions(maybeset PRIVATE XXH_INLINE_ALL HWY_IS_DEBUG_BUILD=0)
# Fused multiply-add would make sizes depend on the CPU.
target_compile_options(maybeset PRIVATE -ffp-contract=off -fno-semantic-interposition)
target_link_libraries(maybeset PRIVATE Threads::Threads ZLIB::ZLIB)
