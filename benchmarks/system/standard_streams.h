#pragma once

// Standard output and standard error may be closed, full, or piped into a program that has quit.
// None of that may cost a run its result.

#include <string_view>

namespace memberbench {

// Opens /dev/null in place of a closed standard stream, whose number the next file would otherwise
// take, and makes a write to a broken pipe an error instead of a fatal signal. Call it first.
void prepare_standard_streams();

// Writes a line to standard error, if that can be done.
void say(std::string_view line);

// Writes to standard output. Returns false if this write or an earlier one failed.
bool print(std::string_view text);

// Throws InputError if output was lost. A reader that quit early, as head does, has lost nothing.
void check_output();

}  // namespace memberbench
