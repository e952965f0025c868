# contender(NAME FAMILY [DEFAULT] [HEADER file [LIBRARY name] INSTALL what])
#
# Registers the ContenderMaker called NAME, which NAME.cpp defines. DEFAULT puts it in the default
# group. With HEADER it is optional: if that or LIBRARY is not found, it is listed as unavailable.
function(contender name family)
  cmake_parse_arguments(PARSE_ARGV 2 arg "DEFAULT" "HEADER;LIBRARY;INSTALL" "")
  set(found TRUE)
  if(arg_HEADER)
    find_path(${name}_INCLUDE_DIR ${arg_HEADER})
    if(arg_LIBRARY)
      find_library(${name}_LIBRARY ${arg_LIBRARY})
    endif()
    if(NOT ${name}_INCLUDE_DIR OR (arg_LIBRARY AND NOT ${name}_LIBRARY))
      set(found FALSE)
    endif()
  endif()

  if(found)
    target_sources(memberbench_contenders PRIVATE ${contender_folder}/${name}.cpp)
    target_link_libraries(memberbench_contenders PRIVATE ${${name}_LIBRARY})
    target_include_directories(memberbench_contenders SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
    string(APPEND declarations "extern const ContenderMaker ${name};\n")
    set(entry "contenders::${name}(\"${name}\", \"${family}\")")
  else()
    message(STATUS "Contender ${name} is left out: install ${arg_INSTALL}")
    set(entry "Contender{.name = \"${name}\", .family = \"${family}\", \
.exact = std::string_view(\"${family}\") != \"filter\", \
.missing = \"not in this build; install ${arg_INSTALL} and build again\"}")
  endif()
  string(TOLOWER ${arg_DEFAULT} by_default)
  string(APPEND registrations "  all.emplace_back(${entry}).by_default = ${by_default};\n")
  set(declarations "${declarations}" PARENT_SCOPE)
  set(registrations "${registrations}" PARENT_SCOPE)
endfunction()

function(finish_contenders)
  configure_file(${contender_folder}/builtin.cpp.in builtin.cpp @ONLY)
  target_sources(memberbench_contenders PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/builtin.cpp)
endfunction()

set(contender_folder ${PROJECT_SOURCE_DIR}/benchmarks/contenders)
add_library(memberbench_contenders STATIC)
target_link_libraries(memberbench_contenders PUBLIC memberbench_structures)
