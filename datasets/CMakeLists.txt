file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(memberbench_datasets STATIC ${sources})
target_include_directories(memberbench_datasets SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(memberbench_datasets
  PUBLIC memberbench_structures fmt::fmt
  PRIVATE absl::flat_hash_set absl::strings ICU::uc LibArchive::LibArchive simdjson::simdjson ${CSV_LIBRARY})
