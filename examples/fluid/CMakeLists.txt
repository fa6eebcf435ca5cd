cmake_minimum_required(VERSION 3.25)
project(fluid LANGUAGES CXX)

if(NOT TARGET weft::weft)
  find_package(weft REQUIRED)
endif()

add_executable(fluid main.cpp)
target_link_libraries(fluid PRIVATE weft::weft)
weft_add_kernels(fluid fluid.hpp)
