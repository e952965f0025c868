// saved_answers write FOLDER   saves each structure there, beside the answers that it gives.
// saved_answers check FOLDER   opens each file there, and fails unless it gives those answers.
//
// The folder ../frozen was written by released versions, in each version of the format. Files may
// be added to it, but never changed.

#include <fstream>
#include <iostream>
#include <sstream>

#include "tests/structures/all_structures.h"
#include "tests/structures/keys.h"

namespace memberbench::test {
namespace {

namespace fs = std::filesystem;

// The frozen files hold the first of these keys, so the list must never change.
Strings keys(std::size_t count) {
  Strings all{""};
  for (std::size_t i = 1; i < count; ++i) {
    const std::string number = std::to_string(i * 7919 % 100'003);
    all.push_back(i % 4 != 0 ? number
                             : "\xc3\xa9" + std::string(i % 83, static_cast<char>(i)) + number);
  }
  return all;
}

// Returns its size, and a hash of its single answers, its batch answers and its keys.
template <class S>
std::string answers_of(const S& set) {
  const Strings queries = keys(50'000);
  const auto found = std::make_unique<bool[]>(queries.size());
  set.contains_batch(queries, {found.get(), queries.size()});
  std::string answers(found.get(), found.get() + queries.size());
  for (const std::string& key : queries) answers += set.contains(key);
  if constexpr (S::exact) {
    for (const std::string& key : sorted_keys_of(set))
      answers += key + (set.contains(key) ? '\n' : '?');
  }
  return std::to_string(set.size()) + " " + std::to_string(xxh3(answers)) + "\n";
}

template <class S>
void write(const fs::path& folder, const std::string& suffix, std::size_t count,
           const Options& options, const std::string& stem = "") {
  const fs::path path = folder / (S::kind() + suffix + ".mbs");
  if (fs::exists(path)) return;
  Strings held = keys(count);
  if (!stem.empty()) {
    std::erase_if(held, [](const std::string& key) { return key.size() > 5; });
    for (std::size_t i = 0; i < count; ++i) held.push_back(stem + std::to_string(i * i));
  }
  const S set(held, options);
  set.save(path);
  std::ofstream(fs::path(path).replace_extension(".answers")) << answers_of(set);
}

void write_all(const fs::path& folder) {
  SaveableStructures<EachType>::visit([&]<class S>() {
    write<S>(folder, "", 400, {.fpr = 0.01, .seed = 1});
    // Low rates take other paths through the filters.
    if constexpr (!S::exact) write<S>(folder, "-low-rate", 400, {.fpr = 0.00005, .seed = 2});
  });
  // Each range of lengths has its own hash in a table of one length.
  for (const std::size_t stem : {20, 40, 90})
    write<PackedSet>(folder, "-table-" + std::to_string(stem), 320, {.seed = 3},
                     std::string(stem, 's'));
  if (const fs::path path = folder / "blocked_bloom-grown.mbs"; !fs::exists(path)) {
    BlockedBloom grown({}, {.seed = 5});
    for (const std::string& key : keys(10'000)) grown.insert(key);
    grown.save(path);
    std::ofstream(fs::path(path).replace_extension(".answers")) << answers_of(grown);
  }
  // With more keys, long ones have tables too, and single bytes or pairs of them have codes.
  write<CompactSet>(folder, "-large", 12'000, {.seed = 4});
  write<CompactSet>(folder, "-tags", 320, {.seed = 4}, "a stem that makes the keys long");
  write<CompressedTree>(folder, "-large", 5000, {});
  write<CompressedTree>(folder, "-pairs", 3000, {}, "a stem that makes the text long");
}

bool check_all(const fs::path& folder) {
  std::set<fs::path> unchecked;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".mbs") unchecked.insert(entry.path());
  }
  bool is_right = true;
  SaveableStructures<EachType>::visit([&]<class S>() {
    const auto is_answered_alike = [](fs::path path) {
      const SavedFile file = SavedFile::map(path);
      std::ostringstream expected;
      expected << std::ifstream(path.replace_extension(".answers")).rdbuf();
      return file.kind() == S::kind() && answers_of(S::open(file)) == expected.str();
    };
    if (std::erase_if(unchecked, is_answered_alike) > 0) return;
    std::cerr << "No file of " << S::kind() << " passes.\n";
    is_right = false;
  });
  for (const fs::path& path : unchecked) std::cerr << path << " gives other answers.\n";
  return is_right && unchecked.empty();
}

}  // namespace
}  // namespace memberbench::test

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  if (argv[1] == std::string_view("write")) memberbench::test::write_all(argv[2]);
  return memberbench::test::check_all(argv[2]) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
