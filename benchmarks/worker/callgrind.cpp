#include "benchmarks/worker/callgrind.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <array>
#include <cstdlib>
#include <fstream>

#include "datasets/input_error.h"

// Callgrind counts from its start to its end, and then writes the count out. It is found by name.
extern "C" [[gnu::noinline]] void memberbench_counted(const std::function<void()>& work) {
  work();
  asm volatile("");  // no tail call
}

namespace memberbench {

void check_can_count(const Program& program) {
  if (!program.valgrind_can_run || !MEMBERBENCH_VALGRIND_CAN_RUN) {
    throw InputError(
        "Valgrind cannot run AVX-512 or SVE code; to count instructions, build memberbench and "
        "your own program with -DMEMBERBENCH_ARCH=x86-64-v3, or armv8-a on Arm");
  }
  if (std::system("valgrind --version >/dev/null 2>&1") != 0)
    throw InputError("--instructions needs Valgrind: apt-get install valgrind");
}

Callgrind::Callgrind() : dumps_(checked(memfd_create("memberbench-counts", 0), "memfd_create")) {}

std::string Callgrind::path() const { return fmt::format("/proc/self/fd/{}", dumps_.get()); }

std::vector<std::string> Callgrind::command() const {
  return {"valgrind",
          "--command-line-only=yes",
          "--tool=callgrind",
          "--quiet",
          "--vgdb=no",
          "--collect-atstart=no",
          "--toggle-collect=memberbench_counted",
          "--dump-after=memberbench_counted",
          "--combine-dumps=yes",
          "--callgrind-out-file=" + path()};
}

std::uint64_t Callgrind::last_count() const {
  constexpr std::string_view kLabel = "totals: ";
  std::ifstream dumps(path());
  std::uint64_t count = 0;
  for (std::string line; std::getline(dumps, line);) {
    if (line.starts_with(kLabel)) count = std::stoull(line.substr(kLabel.size()));
  }
  if (count == 0) throw Exclusion{Status::failed, "callgrind counted none of its instructions"};
  return count;
}

std::uint64_t counted_lookups(const Subject& subject, KeySpan stream, Mode mode) {
  constexpr std::size_t kLookups = 16384;
  const std::vector<std::string_view> keys =
      stream.subspan(0, std::min(kLookups, stream.size())).views();
  std::array<bool, kLookups> answers{};
  const std::function<void()> work = [&] {
    if (mode == Mode::batch) return subject.look_up_batch(keys, answers);
    subject.look_up({.keys = keys, .answers = answers});
  };
  work();  // the first call of a library's function also binds it
  memberbench_counted(work);
  return keys.size();
}

}  // namespace memberbench
