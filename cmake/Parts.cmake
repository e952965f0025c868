# part(FOLDER [USES part...] [LIBRARIES target...])
#
# Builds the sources under FOLDER as the library memberbench_NAME, where NAME is the folder's own.
# Dependencies point one way: configuring fails if a source includes a header of a part that USES
# does not lead to, or one of structures/detail.
function(part folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  cmake_path(GET folder FILENAME name)
  set(allowed structures ${name})
  foreach(used ${arg_USES})
    get_property(its_own GLOBAL PROPERTY memberbench_${used}_may_include)
    list(APPEND allowed ${its_own})
  endforeach()
  set_property(GLOBAL PROPERTY memberbench_${name}_may_include ${allowed})
  list(JOIN allowed | allowed)

  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.h ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  foreach(file ${files})
    file(STRINGS ${file} includes REGEX "^#include \".*/")
    foreach(line ${includes})
      if(NOT line MATCHES "\"(benchmarks/|\\.\\./\\.\\./)?(${allowed})/" OR line MATCHES /detail/)
        message(SEND_ERROR "${file} may not have ${line}")
      endif()
    endforeach()
  endforeach()

  list(FILTER files EXCLUDE REGEX "/main\\.cpp$|/contenders/(ours|peers|stores)/[^;]*$")
  list(TRANSFORM arg_USES PREPEND memberbench_)
  add_library(memberbench_${name} STATIC ${files})
  set_target_properties(memberbench_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(memberbench_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(memberbench_${name} PUBLIC memberbench_structures ${arg_USES} ${arg_LIBRARIES})
endfunction()
