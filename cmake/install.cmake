# Installs the library and its headers, for find_package and pkg-config. The tree can be moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/maybeset)
get_target_property(library_type maybeset TYPE)

install(TARGETS maybeset EXPORT maybeset-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/maybeset TYPE INCLUDE)
install(EXPORT maybeset-targets NAMESPACE maybeset:: DESTINATION ${package_folder})

configure_file(cmake/maybeset-config.cmake.in maybeset-config.cmake @ONLY)
write_basic_package_version_file(maybeset-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/maybeset-config.cmake
              ${PROJECT_BINARY_DIR}/maybeset-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH includes_from_pc
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(library_type STREQUAL STATIC_LIBRARY)
  set(static_dependencies "-lz -pthread")
endif()
configure_file(cmake/maybeset.pc.in maybeset.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/maybeset.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
