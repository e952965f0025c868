#pragma once

#include <string>
#include <string_view>

namespace memberbench {

// Writes to standard output at once, and throws std::system_error if it cannot.
void write_output(std::string_view text);

// Writes a line to standard error, after the program's name.
void write_message(std::string message);

}  // namespace memberbench
