cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(MAYBESET_CHECKOUT)
  add_subdirectory(${MAYBESET_CHECKOUT} maybeset)
else()
  find_package(maybeset 1.0 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE maybeset::maybeset)
