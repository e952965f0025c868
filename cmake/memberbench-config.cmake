# For find_package(memberbench): memberbench::structures, memberbench::fold_case where ICU is found,
# and memberbench::harness where the suite was installed. The harness is a shared library, so its own
# libraries need no finding.

find_path(memberbench_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT memberbench_XXHASH_INCLUDE_DIR)
  set(memberbench_FOUND FALSE)
  set(memberbench_NOT_FOUND_MESSAGE "It needs xxHash's header (Debian: libxxhash-dev).")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
target_include_directories(memberbench::structures INTERFACE ${memberbench_XXHASH_INCLUDE_DIR})
include(${CMAKE_CURRENT_LIST_DIR}/FoldCase.cmake)
if(TARGET memberbench::harness)
  include(${CMAKE_CURRENT_LIST_DIR}/ProjectCommit.cmake)
  memberbench_record_commit(memberbench::harness)
  if(MEMBERBENCH_ARCH)  # It comes after the library's own -march, and so prevails.
    target_compile_options(memberbench::harness INTERFACE -march=${MEMBERBENCH_ARCH})
  endif()
endif()

foreach(memberbench_part ${memberbench_FIND_COMPONENTS})
  if(memberbench_FIND_REQUIRED_${memberbench_part} AND NOT TARGET memberbench::${memberbench_part})
    set(memberbench_FOUND FALSE)
    set(memberbench_NOT_FOUND_MESSAGE "This installation has no '${memberbench_part}'.")
    if(memberbench_part STREQUAL fold_case)
      set(memberbench_NOT_FOUND_MESSAGE "Its fold_case needs ICU (Debian: libicu-dev).")
    endif()
  endif()
endforeach()
