#include "memberbench/harness/context.h"

#include <benchmark/benchmark.h>
#include <fmt/chrono.h>
#include <sys/utsname.h>

#include "build_info.h"
#include "memberbench/harness/system_files.h"
#include "memberbench/structures/detail/simd.h"

namespace memberbench {
namespace {

const char* program_commit = "";

}  // namespace

void set_program_commit(const char* commit) { program_commit = commit; }

std::string_view version() { return MEMBERBENCH_VERSION; }

Context describe_context(bool huge_pages) {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  utsname system{};
  uname(&system);
  const std::string policy = read_field("/sys/kernel/mm/transparent_hugepage/enabled");
  const bool offered = !policy.empty() && policy.find("[never]") == std::string::npos;
  Context context{.date = fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr))),
                  .num_cpus = cpu.num_cpus,
                  .mhz_per_cpu = static_cast<int>(cpu.cycles_per_second / 1e6),
                  .cpu_scaling_enabled = cpu.scaling == benchmark::CPUInfo::ENABLED,
                  .load_avg = cpu.load_avg,
                  .library_build_type = MEMBERBENCH_BUILD_TYPE,
                  .cpu = read_field("/proc/cpuinfo", "model name"),
                  .architecture = system.machine,
                  .compiler = MEMBERBENCH_COMPILER,
                  .flags = MEMBERBENCH_FLAGS,
                  .simd_target = std::string(detail::kSimdTarget),
                  .huge_pages = !huge_pages ? "off" : (offered ? "on" : "unavailable"),
                  .version = MEMBERBENCH_VERSION,
                  .commit = program_commit,
                  .libraries = {MEMBERBENCH_LIBRARIES}};
  for (const auto& cache : cpu.caches) {
    context.caches.push_back({cache.type, cache.level, cache.size, cache.num_sharing});
  }
  return context;
}

}  // namespace memberbench
