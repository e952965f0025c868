cmake_minimum_required(VERSION 3.22)
project(memberbench VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Membership structures, and the benchmark that ranks them")

option(MEMBERBENCH_SUITE "Build run_bench, not only the structures" ${PROJECT_IS_TOP_LEVEL})
option(MEMBERBENCH_TESTS "Build the tests" OFF)
option(MEMBERBENCH_PORTABLE "Build for any CPU of this architecture, not for this one" OFF)
option(MEMBERBENCH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(MEMBERBENCH_ARCH native CACHE STRING "The -march of a build that is not portable")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
if(PROJECT_IS_TOP_LEVEL)
  include(Flags)
endif()

# Every header is included as memberbench/FOLDER/FILE.h.
set(include_root ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${include_root}/memberbench)
foreach(folder structures datasets benchmarks/results benchmarks/harness benchmarks/contenders benchmarks/cli)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${include_root}/memberbench/${name} SYMBOLIC)
endforeach()

add_library(memberbench_structures INTERFACE)
add_library(memberbench::structures ALIAS memberbench_structures)
target_compile_features(memberbench_structures INTERFACE cxx_std_20)
target_include_directories(memberbench_structures INTERFACE $<BUILD_INTERFACE:${include_root}>)
target_include_directories(memberbench_structures SYSTEM INTERFACE $<BUILD_INTERFACE:${XXHASH_INCLUDE_DIR}>)

if(MEMBERBENCH_SUITE)
  add_subdirectory(datasets)
  add_subdirectory(benchmarks)
endif()
if(MEMBERBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
