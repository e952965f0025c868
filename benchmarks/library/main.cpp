// Times the library as a user's program gets it, outside the suite. scripts/time_library.sh
// compiles this with several flags.
//
//   time_library KEY_FILE FOLDER
//
// It builds each structure from every other line of the file, saves it in the folder and opens it.
// Half of the queries are present. Each output line is a structure, a figure, and its median.

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <map>
#include <random>
#include <sstream>

#include "structures/binary_fuse.h"
#include "structures/blocked_bloom.h"
#include "structures/bloom.h"
#include "structures/compact_set.h"
#include "structures/compressed_tree.h"
#include "structures/cuckoo_filter.h"
#include "structures/packed_set.h"
#include "structures/radix_trie.h"
#include "structures/static_tree.h"

namespace memberbench {
namespace {

constexpr std::size_t kRounds = 7;
constexpr std::size_t kChunk = 4096;

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Returns the nanoseconds that one query takes.
template <class S>
[[gnu::noinline]] double time_lookups(const S& set, Keys queries, bool in_batches) {
  std::array<bool, kChunk> found{};
  const double seconds = seconds_of([&] {
    for (std::size_t first = 0; first < queries.size(); first += kChunk) {
      const Keys chunk = queries.subspan(first, std::min(kChunk, queries.size() - first));
      if (in_batches) {
        set.contains_batch(chunk, found);
      } else {
        for (std::size_t i = 0; i < chunk.size(); ++i) found[i] = set.contains(chunk[i]);
      }
      asm volatile("" : : "r"(found.data()) : "memory");
    }
  });
  return seconds * 1e9 / static_cast<double>(queries.size());
}

template <class S>
void time_structure(Keys keys, Keys queries, const std::filesystem::path& path) {
  std::map<std::string, std::vector<double>> samples;
  S built;
  samples["build_ms"].push_back(1e3 * seconds_of([&] { built = S(keys); }));
  built.save(path);
  const std::size_t each = queries.size() / kRounds;
  for (std::size_t round = 0; round < kRounds; ++round) {
    S opened;
    samples["open_ms"].push_back(1e3 * seconds_of([&] { opened = S::open(path); }));
    const Keys some = queries.subspan(round * each, each);
    for (const bool in_batches : {true, false}) {
      const std::string mode = in_batches ? "batch_ns" : "loop_ns";
      samples[mode].push_back(time_lookups(built, some, in_batches));
      samples["opened_" + mode].push_back(time_lookups(opened, some, in_batches));
    }
  }
  for (auto& [figure, values] : samples) {
    std::ranges::sort(values);
    std::cout << S::kind() << ' ' << figure << ' ' << values[values.size() / 2] << std::endl;
  }
  remove(path);
}

template <class... Structures>
void time_all(const char* key_file, const std::filesystem::path& folder) {
  const std::string text = (std::ostringstream() << std::ifstream(key_file).rdbuf()).str();
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(text, '\n'))
    lines.emplace_back(line.begin(), line.end());
  if (lines.size() < 2) throw std::invalid_argument("the key file has no lines");
  std::vector<std::string_view> keys;
  for (std::size_t i = 0; i < lines.size(); i += 2) keys.push_back(lines[i]);

  // The queries lie end to end, as they would have arrived.
  std::string bytes;
  std::vector<std::size_t> offsets{0};
  for (std::mt19937_64 random(1); offsets.size() <= kRounds << 20;)
    offsets.push_back((bytes += lines[reduce(random(), lines.size())]).size());
  const std::vector<std::string_view> queries = KeyColumn{bytes.data(), offsets}.views();
  (time_structure<Structures>(keys, queries, folder / "timed.mbs"), ...);
}

}  // namespace
}  // namespace memberbench

int main(int argc, char** argv) try {
  using namespace memberbench;
  if (argc != 3) throw std::invalid_argument("give a key file and a folder");
  time_all<PackedSet, CompactSet, StaticTree, CompressedTree, RadixTrie, BlockedBloom, Bloom,
           CuckooFilter, BinaryFuse>(argv[1], argv[2]);
} catch (const std::exception& error) {
  std::cerr << "time_library: " << error.what() << '\n';
  return 2;
}
