# One set of flags for everything compiled here: our structures, the peers and the harness.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(code_flags "")
if(NOT MEMBERBENCH_PORTABLE AND NOT MEMBERBENCH_PACKAGE)
  list(APPEND code_flags -march=${MEMBERBENCH_ARCH})
endif()
if(MEMBERBENCH_FUZZ)
  list(APPEND code_flags -fsanitize=fuzzer-no-link)
endif()
if(MEMBERBENCH_SANITIZE OR MEMBERBENCH_FUZZ)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  list(APPEND code_flags ${sanitizers} -O1 -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()
add_compile_options(${code_flags} -Wall -Wextra -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)  # false alarms inside std::string
