# memberbench_record_commit(TARGET) gives the users of TARGET the header memberbench_commit.h, with
# the commit of the top-level project: ours for run_bench, and an outside project's for its program.
# This file also runs as a script, at every build. The header's time changes only with its text.

if(CMAKE_SCRIPT_MODE_FILE)
  cmake_policy(VERSION 3.22)
  # A folder that merely lies inside somebody's repository has no commit.
  execute_process(COMMAND git -C ${SOURCE} ls-files --error-unmatch CMakeLists.txt
                  RESULT_VARIABLE is_untracked OUTPUT_QUIET ERROR_QUIET)
  if(NOT is_untracked)
    execute_process(COMMAND git -C ${SOURCE} describe --always --dirty --exclude=*
                    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
  file(CONFIGURE OUTPUT ${HEADER} CONTENT "#define MEMBERBENCH_COMMIT \"@commit@\"\n" @ONLY)
  return()
endif()

function(memberbench_record_commit target)
  set(folder ${CMAKE_BINARY_DIR}/memberbench_commit)
  if(NOT TARGET memberbench_update_commit)
    file(MAKE_DIRECTORY ${folder})
    add_custom_target(memberbench_update_commit BYPRODUCTS ${folder}/memberbench_commit.h
      COMMAND ${CMAKE_COMMAND} -DSOURCE=${CMAKE_SOURCE_DIR} -DHEADER=${folder}/memberbench_commit.h
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM)
  endif()
  add_dependencies(${target} memberbench_update_commit)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${folder}>)
endfunction()
