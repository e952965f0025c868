# A script, run at every build: adds the commit to build_info.h. The file's time changes only with
# its text.
execute_process(COMMAND git --git-dir=${SOURCE}/.git --work-tree=${SOURCE} describe --always --dirty --exclude=*
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
configure_file(${FOLDER}/build_info.h.in ${FOLDER}/build_info.h @ONLY)
