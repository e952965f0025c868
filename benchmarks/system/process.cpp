#include "benchmarks/system/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "benchmarks/system/posix.h"

namespace memberbench {

pid_t start_process(const Command& command, const std::function<void()>& prepare, int death_signal,
                    const char* program) {
  const pid_t parent = getpid();
  if (const pid_t child = checked(fork(), "fork"); child != 0) return child;
  prepare();
  prctl(PR_SET_PDEATHSIG, death_signal);  // This comes last, because setuid() would clear it.
  if (getppid() != parent) _exit(1);
  execvp(program == nullptr ? command[0].c_str() : program, c_strings(command).data());
  std::perror("it could not be started");
  _exit(127);
}

void redirect_output(int descriptor) {
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(descriptor, STDOUT_FILENO);
  dup2(descriptor, STDERR_FILENO);
}

int wait_for(pid_t child) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status;
}

}  // namespace memberbench
