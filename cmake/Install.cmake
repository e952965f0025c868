# cmake --install, the CMake package, and with MEMBERBENCH_PACKAGE the .deb.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/memberbench)
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/memberbench)

install(DIRECTORY structures DESTINATION ${headers})
install(TARGETS memberbench_structures EXPORT memberbench INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

if(MEMBERBENCH_SUITE)
  install(DIRECTORY benchmarks/api DESTINATION ${headers}/benchmarks)
  install(DIRECTORY ${include_root}/memberbench/cli DESTINATION ${headers})

  # A folder of its own, where the library finds the scripts.
  set(home ${CMAKE_INSTALL_LIBDIR}/memberbench)
  install(TARGETS memberbench_harness EXPORT memberbench LIBRARY DESTINATION ${home})
  get_property(store_modules GLOBAL PROPERTY memberbench_store_modules)
  install(TARGETS ${store_modules} DESTINATION ${home}/stores)
  install(PROGRAMS scripts/plot.py DESTINATION ${home}/drawing)
  install(DIRECTORY scripts/report DESTINATION ${home}/drawing 
          PATTERN __pycache__ EXCLUDE PATTERN schema.json EXCLUDE)
  install(FILES benchmarks/results/schema.json DESTINATION ${home}/drawing/report)
  install(FILES benchmarks/results/schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/memberbench)

  file(RELATIVE_PATH to_home ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/memberbench)
  # One search path for the build and the installation. CMake would otherwise pad the first with
  # empty entries, which make the loader look in the current folder.
  set_target_properties(run_bench PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;$ORIGIN/${to_home}")
  install(TARGETS run_bench)
endif()
if(MEMBERBENCH_MEMBERSET)
  install(TARGETS memberset)
endif()

install(EXPORT memberbench NAMESPACE memberbench:: FILE targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(memberbench-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/memberbench-config.cmake cmake/FoldCase.cmake cmake/ProjectCommit.cmake
              ${PROJECT_BINARY_DIR}/memberbench-config-version.cmake
        DESTINATION ${package_dir})

if(NOT MEMBERBENCH_PACKAGE)
  return()
endif()

# The whole library a second time, peers included. glibc's loader picks it on a CPU with AVX2.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(level x86-64-v3)
  include(ExternalProject)
  ExternalProject_Add(${level} SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${level}
    CMAKE_ARGS -DMEMBERBENCH_ARCH=${level} -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
               -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_SKIP_RPATH=ON -DMEMBERBENCH_MEMBERSET=OFF
    BUILD_ALWAYS ON INSTALL_COMMAND "" DEPENDS memberbench_harness USES_TERMINAL_BUILD ON)
  install(FILES ${PROJECT_BINARY_DIR}/${level}/$<TARGET_SONAME_FILE_NAME:memberbench_harness>
          DESTINATION ${home}/glibc-hwcaps/${level})
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The memberbench project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libxxhash-dev, python3-fastjsonschema, python3-jinja2, python3-matplotlib")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "memcached, postgresql, redis-server, valgrind")
include(CPack)
