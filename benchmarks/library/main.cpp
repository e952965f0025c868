// Times the library as a user's program gets it, outside the suite. scripts/time_library.sh builds
// it.
//
//   time_library KEY_FILE FOLDER
//
// It builds each structure from every other line of the file, saves it in the folder, and opens it.
// Half of the queries are present. The things that it compares take turns, and each ratio is the
// median over the rounds.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <random>
#include <sstream>
#include <utility>

#include "benchmarks/library/timed_structure.h"
#include "structures/keys.h"

namespace {

using Clock = std::chrono::steady_clock;
using Keys = TimedStructure::Keys;
using LookUp = TimedStructure::LookUp;

constexpr std::size_t kRounds = 15;
constexpr std::size_t kChunk = 4096;
constexpr std::size_t kPass = 64 * kChunk;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Hands out passes of queries that lie end to end, and comes back to the first only after millions.
class Queries {
 public:
  explicit Queries(Keys lines) {
    std::vector<std::size_t> offsets{0};
    for (std::mt19937_64 random(1); offsets.size() <= 32 * kPass;)
      offsets.push_back((bytes_ += lines[random() % lines.size()]).size());
    all_ = memberbench::KeyColumn{bytes_.data(), offsets}.views();
  }

  // The first half of a pass warms the caches, and is not timed.
  double nanoseconds_each(const LookUp& look_up, bool in_batches) {
    const Keys pass =
        Keys(all_).subspan(std::exchange(next_, (next_ + kPass) % all_.size()), kPass);
    std::array<bool, kChunk> found{};
    Clock::time_point start;
    for (std::size_t first = 0; first < kPass; first += kChunk) {
      if (first == kPass / 2) start = Clock::now();
      look_up(pass.subspan(first, kChunk), in_batches, found);
    }
    return seconds_since(start) * 2e9 / kPass;
  }

  // Returns the time that the first takes over that of the second.
  double ratio(const LookUp& first, const LookUp& second, bool in_batches) {
    std::vector<double> ratios;
    for (std::size_t round = 0; round < kRounds; ++round) {
      const double time = nanoseconds_each(first, in_batches);
      ratios.push_back(time / nanoseconds_each(second, in_batches));
    }
    return median(ratios);
  }

 private:
  std::string bytes_;
  std::vector<std::string_view> all_;
  std::size_t next_ = 0;
};

void print_row(const TimedStructure& plain, const TimedStructure& native, Keys keys,
               Queries& queries, const std::filesystem::path& path) {
  double build_seconds = 0;
  const auto start = Clock::now();
  const LookUp built = plain.build_and_save(
      keys, [&] { build_seconds = seconds_since(start); }, path);
  std::vector<double> open_seconds;
  for (int round = 0; round < 5; ++round) {
    const auto before = Clock::now();
    const LookUp kept = plain.open(path);
    open_seconds.push_back(seconds_since(before));
  }
  // Both map the same pages, so neither is luckier in where its memory lies.
  const LookUp opened = plain.open(path);
  const LookUp opened_natively = native.open(path);
  std::printf("| `%s` | %.1f | %.0f | %.1f |", plain.kind.c_str(),
              static_cast<double>(file_size(path)) / 1e6, 1e3 * build_seconds,
              1e3 * median(open_seconds));
  for (const auto& [first, second] : {std::pair(&opened, &built), {&opened, &opened_natively}}) {
    const double in_a_loop = queries.ratio(*first, *second, false);
    std::printf(" %.2f / %.2f |", in_a_loop, queries.ratio(*first, *second, true));
  }
  std::printf("\n");
  std::fflush(stdout);
  remove(path);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("give a key file and a folder");
  const std::string text = (std::ostringstream() << std::ifstream(argv[1]).rdbuf()).str();
  std::vector<std::string_view> lines;
  for (std::string_view rest = text; !rest.empty();) {
    lines.push_back(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(rest.size(), lines.back().size() + 1));
  }
  if (lines.empty()) throw std::invalid_argument("the key file has no lines");
  std::vector<std::string_view> keys;
  for (std::size_t i = 0; i < lines.size(); i += 2) keys.push_back(lines[i]);

  Queries queries(lines);
  const std::vector<TimedStructure> plain = memberbench::timed_structures();
  const std::vector<TimedStructure> native = memberbench_native::timed_structures();
  std::printf(
      "| Structure | File, MB | Build, ms | Open, ms | Opened over built | Plain over native "
      "|\n|---|--:|--:|--:|--:|--:|\n");
  for (std::size_t i = 0; i < plain.size(); ++i)
    print_row(plain[i], native[i], keys, queries, std::filesystem::path(argv[2]) / "timed.mbs");
} catch (const std::exception& error) {
  std::fprintf(stderr, "time_library: %s\n", error.what());
  return 2;
}
