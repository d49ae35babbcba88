# Puts the notices of the libraries that are compiled into the Python module into its wheel. They
# are taken from the installed packages, so they are those of the versions inside.

# maybeset_install_notice(<library> <header> [<pattern of licence files>...])
#
# The notice is the header's opening comment, and those of the files that this system has.
function(maybeset_install_notice library header)
  file(READ ${header} notice LIMIT 16384)
  string(REGEX MATCH "^(//[^\n]*\n)+|^/\\*([^*]|\\*+[^*/])*\\*+/" notice "${notice}")
  if(ARGN)
    file(GLOB licences ${ARGN})
  endif()
  foreach(licence IN LISTS licences)
    file(READ ${licence} text)
    string(APPEND notice "\n\n${text}")
  endforeach()
  set(file ${CMAKE_CURRENT_BINARY_DIR}/notices/${library}.txt)
  file(WRITE ${file} "${notice}\n")
  install(FILES ${file} DESTINATION ${SKBUILD_METADATA_DIR}/licenses COMPONENT python)
endfunction()

find_package(hwy QUIET)
get_target_property(hwy_includes hwy::hwy INTERFACE_INCLUDE_DIRECTORIES)
list(GET hwy_includes 0 hwy_include)
# Where Debian, Fedora and Arch keep it. Debian's file only refers to the licence's text.
maybeset_install_notice(highway ${hwy_include}/hwy/highway.h
  ${hwy_include}/../share/doc/libhwy-dev/copyright /usr/share/common-licenses/Apache-2.0
  ${hwy_include}/../share/licenses/highway/LICENSE*)
maybeset_install_notice(xxhash ${xxHash_INCLUDE_DIR}/xxhash.h)
maybeset_install_notice(nanobind ${NB_DIR}/include/nanobind/nanobind.h
  ${NB_DIR}/LICENSE ${NB_DIR}-*.dist-info/LICENSE ${NB_DIR}-*.dist-info/licenses/LICENSE)
if(EXISTS ${NB_DIR}/ext/robin_map)
  maybeset_install_notice(robin-map ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h)
endif()
if(ZLIB_LIBRARY MATCHES "\\.a$")
  maybeset_install_notice(zlib ${ZLIB_INCLUDE_DIR}/zlib.h)
endif()
