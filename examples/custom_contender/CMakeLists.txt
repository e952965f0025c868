cmake_minimum_required(VERSION 3.22)
project(my_bench CXX)

find_package(memberbench REQUIRED COMPONENTS harness)

add_executable(my_bench my_bench.cpp)
target_link_libraries(my_bench PRIVATE memberbench::harness)
