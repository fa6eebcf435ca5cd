cmake_minimum_required(VERSION 3.25)
project(planet LANGUAGES CXX)

if(NOT TARGET weft::weft)
  find_package(weft REQUIRED)
endif()

add_executable(planet main.cpp)
target_link_libraries(planet PRIVATE weft::rigid)
weft_add_kernels(planet planet.hpp)
