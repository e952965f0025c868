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

part(benchmarks/api)
part(datasets USES key_files LIBRARIES absl::flat_hash_set absl::strings)
part(benchmarks/results USES datasets LIBRARIES Boost::headers nlohmann_json::nlohmann_json)
part(benchmarks/system USES datasets)
part(benchmarks/catalog USES api results system)
part(benchmarks/worker USES catalog LIBRARIES Threads::Threads)
part(benchmarks/driver USES worker LIBRARIES benchmark::benchmark)
part(benchmarks/contenders USES catalog LIBRARIES absl::btree tsl::robin_map)
part(benchmarks/cli USES driver contenders command_line)
target_include_directories(memberbench_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_subdirectory(contenders)

# All parts end up in this one library, which is what an outside program links to.
add_library(memberbench_harness SHARED $<TARGET_OBJECTS:memberbench_cli>)
add_library(memberbench::harness ALIAS memberbench_harness)
target_link_libraries(memberbench_harness PUBLIC memberbench_structures PRIVATE memberbench_cli)
get_property(store_modules GLOBAL PROPERTY memberbench_store_modules)
add_dependencies(memberbench_harness memberbench_cli ${store_modules})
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
target_include_directories(run_bench PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(run_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
