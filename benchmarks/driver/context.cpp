#include "benchmarks/driver/context.h"

#include <benchmark/benchmark.h>
#include <fmt/chrono.h>
#include <sys/utsname.h>

#include "benchmarks/system/system_files.h"
#include "build_info.h"
#include "structures/simd_target.h"

namespace memberbench {

std::string_view version() { return MEMBERBENCH_VERSION; }

Context describe_context(bool huge_pages, const char* commit) {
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
                  .simd_target = std::string(kSimdTarget),
                  .huge_pages = !huge_pages ? "off" : (offered ? "on" : "unavailable"),
                  .version = MEMBERBENCH_VERSION,
                  .commit = commit,
                  .libraries = {MEMBERBENCH_LIBRARIES}};
  for (const auto& cache : cpu.caches) {
    context.caches.push_back({cache.type, cache.level, cache.size, cache.num_sharing});
  }
  return context;
}

}  // namespace memberbench
