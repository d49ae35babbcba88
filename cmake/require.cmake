# maybeset_require(<Debian packages> <arguments of find_package>...)
#
# find_package(... REQUIRED), with an error that says what to install.
macro(maybeset_require debian_packages name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    string(JOIN " " maybeset_wanted ${name} ${ARGN})
    message(FATAL_ERROR
      "maybeset needs ${maybeset_wanted}, which was not found. On Debian or Ubuntu:\n"
      "  sudo apt install ${debian_packages}\n"
      "Elsewhere, install its development package or add its folder to CMAKE_PREFIX_PATH.")
  endif()
endmacro()
