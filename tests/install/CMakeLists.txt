if(NOT MAYBESET_INSTALL)
  return()
endif()

foreach(case find_package pkg_config add_subdirectory missing_dependency mixed_instructions)
  add_test(NAME SlowInstall.${case}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${case} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(SlowInstall.${case} PROPERTIES
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endforeach()
# Both installations write the build's manifest.
set_tests_properties(SlowInstall.find_package SlowInstall.pkg_config PROPERTIES RESOURCE_LOCK install)
