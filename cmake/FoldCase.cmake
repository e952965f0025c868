# Where ICU is found, this defines memberbench::fold_case, for the users of structures/fold_case.h.
# It is installed, not exported, because what counts is whether the user's machine has ICU.

find_package(ICU QUIET COMPONENTS uc)
if(ICU_FOUND AND NOT TARGET memberbench::fold_case)
  add_library(memberbench::fold_case INTERFACE IMPORTED GLOBAL)
  target_link_libraries(memberbench::fold_case INTERFACE memberbench::structures ICU::uc)
endif()
