maybeset_require(python3-dev Python 3.10 COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 3.1 CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "maybeset's Python package needs nanobind, which was not found:\n"
    "  ${Python_EXECUTABLE} -m pip install 'nanobind>=3.1,<4'")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(maybeset_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_include_directories(maybeset_python PRIVATE src)
target_compile_definitions(maybeset_python PRIVATE MAYBESET_VERSION="${PROJECT_VERSION}")
target_link_libraries(maybeset_python PRIVATE maybeset::maybeset)
# Keeps the library and zlib out of the way of other modules' copies.
target_link_options(maybeset_python PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS maybeset_python DESTINATION maybeset COMPONENT python EXCLUDE_FROM_ALL)
if(SKBUILD)
  include(${PROJECT_SOURCE_DIR}/cmake/notices.cmake)
endif()

# The build folder holds the whole package, for PYTHONPATH=build/python.
set(package ${CMAKE_CURRENT_BINARY_DIR}/maybeset)
set_target_properties(maybeset_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS maybeset/*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
