# Each example checks its own result, so each is also a test.
function(maybeset_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE maybeset::maybeset ${ARGN})
  add_test(NAME example.${name} COMMAND ${name})
endfunction()

add_executable(demo demo.cpp)
target_link_libraries(demo PRIVATE maybeset::maybeset)

maybeset_example(textbook)
maybeset_require("libsqlite3-dev" SQLite3)
maybeset_example(sqlite_lookups SQLite::SQLite3)
