#include "benchmarks/worker/saving.h"

#include <fmt/format.h>

#include <csignal>

#include "benchmarks/results/output/text.h"
#include "benchmarks/system/standard_streams.h"
#include "benchmarks/worker/checks.h"

namespace memberbench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostOpens = 5;
// No further open starts after this long, since opening may mean building the structure anew.
constexpr double kPatienceSeconds = 0.5;

std::uint64_t bytes_in(const fs::path& folder) {
  std::uint64_t bytes = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  return bytes;
}

// The contender's own message may hold a path, so it must stay out of the result file.
std::unique_ptr<Subject> open_saved(const Subject& built, const Contender& contender,
                                    const fs::path& file) {
  try {
    return built.open(file);
  } catch (const std::exception& error) {
    say(fmt::format("run_bench: {}: {}", contender.name, printable(error.what())));
    throw std::runtime_error("it could not open the file that it saved");
  }
}

}  // namespace

SaveOutcome save_and_open(const Subject& built, const Contender& contender, const fs::path& folder,
                          KeySpan present, KeySpan absent) {
  const fs::path file = folder / "saved";
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails, as on a full disk.
  try {
    built.save(file);
  } catch (const std::exception& error) {
    return {.error = error.what()};
  }
  const std::uint64_t file_bytes = bytes_in(folder);

  // The first query is a present key, so that it reaches both tiers of a pair.
  const std::string query(present[present.size() / 2]);
  std::unique_ptr<Subject> opened;
  std::vector<double> seconds;
  bool found = true;
  const auto first_start = Clock::now();
  do {
    opened.reset();
    const auto start = Clock::now();
    opened = open_saved(built, contender, file);
    found &= opened->contains(query);
    seconds.push_back(seconds_since(start));
  } while (seconds.size() < kMostOpens && seconds_since(first_start) < kPatienceSeconds);

  if (!found || !answer_alike(built, *opened, contender, present) ||
      !answer_alike(built, *opened, contender, absent))
    throw std::runtime_error("it answered differently after it was saved and opened");
  return {Saved{file_bytes, median(seconds).value}};
}

}  // namespace memberbench
