# Tests of the library need nothing of the suite, so they also build alone (MEMBERBENCH_SUITE=OFF).
include_directories(${PROJECT_SOURCE_DIR})
add_custom_target(unit_tests)
function(memberbench_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE memberbench::structures GTest::gtest_main rapidcheck)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=40")
endfunction()

memberbench_test(conformance_test structures/conformance_test.cpp)
memberbench_test(structures_test structures/filters_test.cpp structures/exact_test.cpp)
memberbench_test(threads_test structures/concurrent_test.cpp structures/shared_filter_test.cpp)
memberbench_test(layouts_test structures/compression_test.cpp structures/packed_set_test.cpp
                 structures/ribbon_test.cpp)
memberbench_test(container_test structures/container_test.cpp)
memberbench_test(saved_file_test structures/saved_file_test.cpp)
# A program of its own, because it replaces operator new.
memberbench_test(allocation_test structures/allocation_test.cpp)

# It has no test framework, so that tests/cli/test_library.py can build it for any CPU.
add_executable(saved_answers structures/programs/saved_answers.cpp)
target_link_libraries(saved_answers PRIVATE memberbench::structures)
add_dependencies(unit_tests saved_answers)
add_test(NAME frozen_files COMMAND saved_answers check ${CMAKE_CURRENT_SOURCE_DIR}/structures/frozen)

# These compile every member of every structure, which takes minutes at a higher level.
foreach(program container_test saved_file_test allocation_test saved_answers)
  target_compile_options(${program} PRIVATE -O1)
endforeach()

if(MEMBERBENCH_SUITE)
  file(GLOB sources CONFIGURE_DEPENDS suite/*_test.cpp)
  memberbench_test(suite_test ${sources})
  target_link_libraries(suite_test PRIVATE memberbench_cli)
  target_link_libraries(conformance_test PRIVATE memberbench::harness)

  # The readers of users' files need no contender, so the sanitizers' build can afford them.
  file(GLOB sources CONFIGURE_DEPENDS readers/*_test.cpp)
  memberbench_test(readers_test ${sources} ${PROJECT_SOURCE_DIR}/benchmarks/cli/quantities.cpp)
  target_link_libraries(readers_test PRIVATE memberbench_results)

  # For the tests in cli/: run_bench with contenders that misbehave.
  add_executable(faulty_bench cli/faulty_bench.cpp)
  target_link_libraries(faulty_bench PRIVATE memberbench::harness)
  add_executable(planted_bench cli/planted_bench.cpp)
  target_link_libraries(planted_bench PRIVATE memberbench::harness)

  # Never built. It puts the sources that other builds compile in front of clang-tidy.
  file(GLOB sources ${PROJECT_SOURCE_DIR}/examples/*/*.cpp ${PROJECT_SOURCE_DIR}/benchmarks/library/*.cpp
       fuzz/*.cpp structures/programs/*.cpp)
  list(FILTER sources EXCLUDE REGEX saved_answers)
  add_library(for_the_linter OBJECT EXCLUDE_FROM_ALL ${sources})
  target_compile_definitions(for_the_linter PRIVATE READER=keys)
  target_link_libraries(for_the_linter PRIVATE memberbench::harness)
else()
  # The conformance suite then runs over the contenders that are headers of the library.
  include(Contender)
  add_library(memberbench_contenders STATIC)
  target_link_libraries(memberbench_contenders PUBLIC memberbench_structures)
  file(STRINGS ${contender_folder}/CMakeLists.txt lines REGEX "^contender.* TYPE ")
  list(JOIN lines "\n" lines)
  cmake_language(EVAL CODE "${lines}")
  contender(bloom filter)
  finish_contenders()
  target_link_libraries(conformance_test PRIVATE memberbench_contenders)
endif()
