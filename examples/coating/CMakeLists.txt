cmake_minimum_required(VERSION 3.25)
project(coating LANGUAGES CXX)

if(NOT TARGET weft::weft)
  find_package(weft REQUIRED)
endif()

add_executable(coating main.cpp)
target_link_libraries(coating PRIVATE weft::fdtd)
