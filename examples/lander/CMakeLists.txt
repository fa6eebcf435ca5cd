# A whole project: copy this folder, and configure it with -DCMAKE_PREFIX_PATH=<where Weft is installed>.
cmake_minimum_required(VERSION 3.25)
project(lander LANGUAGES CXX)

if(NOT TARGET weft::weft)
  find_package(weft REQUIRED)
endif()

add_executable(lander main.cpp)
target_link_libraries(lander PRIVATE weft::window)
