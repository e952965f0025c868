# What result files record of this build. Flags that hold a path are left out.
string(TOUPPER "${CMAKE_BUILD_TYPE}" upper_type)
string(TOLOWER "${CMAKE_BUILD_TYPE}" lower_type)
separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${upper_type}}")
list(APPEND flags ${code_flags})
list(FILTER flags EXCLUDE REGEX "[/\"@]")
list(JOIN flags " " flags)
file(STRINGS ${XXHASH_INCLUDE_DIR}/xxhash.h xxHash_VERSION REGEX "define XXH_VERSION_(MAJOR|MINOR|RELEASE)")
string(REGEX MATCHALL "[0-9]+" xxHash_VERSION "${xxHash_VERSION}")
list(JOIN xxHash_VERSION . xxHash_VERSION)
foreach(library absl benchmark Boost tsl-robin-map xxHash)
  string(APPEND libraries "{\"${library}\", \"${${library}_VERSION}\"}, ")
endforeach()
file(GENERATE OUTPUT build_info.h CONTENT "\
#define MEMBERBENCH_VERSION \"${PROJECT_VERSION}\"
#define MEMBERBENCH_BUILD_TYPE \"${lower_type}\"
#define MEMBERBENCH_COMPILER \"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"
#define MEMBERBENCH_FLAGS \"${flags}\"
#define MEMBERBENCH_LIBRARIES ${libraries}
")

file(GLOB sources CONFIGURE_DEPENDS results/*.cpp harness/*.cpp)
add_library(memberbench_core STATIC ${sources})
target_include_directories(memberbench_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(memberbench_core
  PUBLIC memberbench_datasets Threads::Threads
  PRIVATE absl::strings benchmark::benchmark Boost::headers nlohmann_json::nlohmann_json)

add_subdirectory(contenders)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER sources EXCLUDE REGEX /main.cpp$)
add_library(memberbench_harness SHARED ${sources})
add_library(memberbench::harness ALIAS memberbench_harness)
target_link_libraries(memberbench_harness
  PUBLIC memberbench_structures
  PRIVATE memberbench_contenders memberbench_core absl::strings CLI11::CLI11
          nlohmann_json::nlohmann_json)
add_dependencies(memberbench_harness memberbench_stores)
include(ProjectCommit)
memberbench_record_commit(memberbench_harness)
# It keeps its own copies of inline functions, whatever a program's were compiled for.
target_link_options(memberbench_harness PRIVATE LINKER:-Bsymbolic-functions)
set_target_properties(memberbench_harness PROPERTIES
  EXPORT_NAME harness OUTPUT_NAME memberbench SOVERSION ${PROJECT_VERSION}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts ${PROJECT_BINARY_DIR}/drawing SYMBOLIC)

# An outside contender is compiled for the same CPU as its rivals, and optimised unless its project
# asks otherwise. The package's library suits itself to the CPU at hand.
if(MEMBERBENCH_PACKAGE)
  set(code_flags -march=native)
endif()
target_compile_options(memberbench_harness INTERFACE
  "$<INSTALL_INTERFACE:${code_flags}>" "$<$<CONFIG:>:-O3;-DNDEBUG>")

add_executable(run_bench cli/main.cpp)
target_link_libraries(run_bench PRIVATE memberbench::harness)
set_target_properties(run_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
