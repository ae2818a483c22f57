# Builds against an installed Mien: cmake -S examples -B out -DCMAKE_PREFIX_PATH=PREFIX && cmake --build out
cmake_minimum_required(VERSION 3.16)
project(mien_examples LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(mien 0.1 REQUIRED)

foreach(source classify.cpp robot.cpp game.c)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE mien::mien)
endforeach()
