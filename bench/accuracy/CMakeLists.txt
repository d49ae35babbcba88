add_executable(accuracy accuracy.cpp report.cpp)
target_link_libraries(accuracy PRIVATE maybeset::maybeset)
