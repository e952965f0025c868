cmake_minimum_required(VERSION 3.22)
project(blocklist CXX)

find_package(memberbench REQUIRED)

foreach(program build_blocklist check_hosts)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE memberbench::fold_case)
endforeach()
