cmake_minimum_required(VERSION 3.22)
project(signup CXX)

set(MEMBERBENCH_GIT "" CACHE STRING "A git URL of memberbench; leave it empty if it is installed")
if(MEMBERBENCH_GIT)
  include(FetchContent)
  FetchContent_Declare(memberbench GIT_REPOSITORY ${MEMBERBENCH_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(memberbench)
else()
  find_package(memberbench REQUIRED)
endif()

add_executable(signup signup.cpp)
target_link_libraries(signup PRIVATE memberbench::structures)
