#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <string>
#include <vector>

namespace memberbench {

// A program, by its path or its name on PATH, and then its arguments.
using Command = std::vector<std::string>;

// Runs the command in a child process that gets `death_signal` if this process ends. The child
// first calls `prepare`, which may do anything as long as this process has only one thread.
// `program`, if given, is run in place of the command's first word.
pid_t start_process(const Command& command, const std::function<void()>& prepare,
                    int death_signal = SIGKILL, const char* program = nullptr);

// Gives this process no input, and sends both its outputs to the descriptor.
void redirect_output(int descriptor);

// Waits for a child to end, and returns its status as waitpid() gives it.
int wait_for(pid_t child);

}  // namespace memberbench
