#include <fmt/ranges.h>
#include <unistd.h>

#include <set>

#include "benchmarks/cli/files.h"
#include "benchmarks/cli/quantities.h"
#include "benchmarks/driver/plan.h"
#include "benchmarks/results/json.h"
#include "benchmarks/results/output/table.h"
#include "benchmarks/results/output/text.h"
#include "benchmarks/system/interrupt.h"
#include "benchmarks/system/standard_streams.h"
#include "benchmarks/worker/callgrind.h"
#include "datasets/generators/generate.h"
#include "datasets/input_error.h"
#include "datasets/key_files/key_file.h"
#include "datasets/likely_key_type.h"

namespace memberbench {
namespace {

template <class Enum, std::size_t kCount>
std::vector<Enum> select(const std::vector<std::string>& wanted,
                         const std::array<std::string_view, kCount>& names, std::string_view what) {
  std::set<Enum> chosen;
  for (const std::string& name : wanted) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end() && name != "all") {
      throw InputError(
          fmt::format("unknown {} '{}'; choose from {}", what, name, fmt::join(names, ", ")));
    }
    for (std::size_t i = 0; i < kCount; ++i) {
      if (name == "all" || name == names[i]) chosen.insert(static_cast<Enum>(i));
    }
  }
  return {chosen.begin(), chosen.end()};
}

std::vector<Workload> select_workloads(const BenchArguments& arguments) {
  std::vector<std::string> names = arguments.workloads;
  if (names.empty()) names = {"hit", "miss", "mixed"};
  if (!arguments.queries_file.empty()) names.emplace_back("replay");
  auto workloads = select<Workload>(names, kWorkloadNames, "workload");
  if (arguments.queries_file.empty()) {
    if (std::ranges::count(names, "replay") > 0)
      throw InputError("the replay workload needs --queries FILE");
    std::erase(workloads, Workload::replay);
  }
  return workloads;
}

Plan make_plan(const BenchArguments& arguments, const Catalog& catalog, const Program& program) {
  const std::set<int> threads(arguments.threads.begin(), arguments.threads.end());
  Plan plan{.contenders = catalog.select(arguments.structures, arguments.rates,
                                         arguments.dataset.file.key_type),
            .reference = catalog.find("absl_flat_hash_set"),
            .workloads = select_workloads(arguments),
            .modes = select<Mode>(arguments.modes, kModeNames, "mode"),
            .threads = {threads.begin(), threads.end()},
            .settings = arguments.settings,
            .huge_pages = arguments.huge_pages == "on",
            .count_instructions = arguments.instructions,
            .timeout_seconds = arguments.timeout_seconds,
            .servers = catalog.servers,
            .commit = program.commit};
  if (!arguments.rates.empty()) plan.settings.fpr = arguments.rates.front();
  if (plan.count_instructions) check_can_count(program);
  if (!arguments.memory_limit.empty()) plan.memory_limit = parse_byte_size(arguments.memory_limit);

  for (const Contender& contender : plan.contenders) {
    for (const std::string& note : contender.notes) say(contender.name + ": " + note);
  }

  std::string first_obstacle;
  for (const Contender& contender : plan.contenders) {
    for (const Task& task : all_tasks(plan)) {
      const auto reason = obstacle(contender, task);
      if (!reason) return plan;
      if (first_obstacle.empty())
        first_obstacle = fmt::format("{}: {}", task.row(contender).name(), *reason);
    }
  }
  throw InputError(fmt::format("there is nothing to time ({})", first_obstacle));
}

std::string size_label(std::size_t size) {
  if (size % 1'000'000 == 0) return fmt::format("{}m", size / 1'000'000);
  return size % 1000 == 0 ? fmt::format("{}k", size / 1000) : std::to_string(size);
}

void say_what_was_read(const std::string& what, const Reading& reading) {
  say(fmt::format("read {}{}, of {} to {} bytes; {}", what,
                  reading.place.empty() ? "" : " from " + reading.place, grouped(reading.shortest),
                  grouped(reading.longest), rows_in_words(reading)));
  // Keys may be secrets, so they go to a person's eyes and never to a log.
  if (isatty(STDERR_FILENO) == 0) return;
  constexpr std::size_t kShownBytes = 60;
  for (const std::string& key : reading.first_keys)
    say(fmt::format("  {:?}{}", key.substr(0, kShownBytes), key.size() > kShownBytes ? "..." : ""));
}

KeySet load_keys(const KeyFile& file, std::uint64_t seed) {
  Reading reading;
  KeySet set = read_key_set(file, seed, reading);
  say_what_was_read(fmt::format("{} keys and {} duplicates", grouped(set.present.size()),
                                grouped(set.duplicates)),
                    reading);
  return set;
}

KeyList load_queries(const BenchArguments& arguments) {
  KeyFile file = arguments.dataset.file;
  file.column_is_optional = !file.path.empty() && arguments.queries_column.empty();
  file.path = arguments.queries_file;
  if (!arguments.queries_column.empty()) file.column = arguments.queries_column;
  Reading reading;
  KeyList queries = read_queries(file, reading);
  say_what_was_read(grouped(queries.size()) + " queries", reading);
  return queries;
}

void suggest_key_type(const KeySet& keys) {
  const KeyType type = likely_key_type(keys.present.span());
  if (type == KeyType::text) return;
  say(
      fmt::format("the keys are measured as text, but all look like the type {0}; "
                  "--key-type {0} measures them as {1} bytes each",
                  name(type), decode_key(type, keys.present[0])->size()));
}

void check_query_width(const KeyList& queries, const KeySet& keys) {
  if (queries.size() == 0 || queries[0].size() == keys.width()) return;
  throw InputError(fmt::format("the queries have {} hex digits, and the keys have {}",
                               2 * queries[0].size(), 2 * keys.width()));
}

int run_one(const Plan& plan, KeySet keys, const ResultFile& file) {
  if (keys.type == KeyType::text) {
    suggest_key_type(keys);
  } else {
    check_query_width(*plan.replay, keys);
  }
  const InterruptGuard guard;
  const Run run = measure(plan, std::move(keys));
  file.deliver(result_json(run), result_table(run));
  if (InterruptGuard::caught() != 0) return 128 + InterruptGuard::caught();
  return run.any_failed() ? kExitFailure : 0;
}

}  // namespace

int bench_command(const BenchArguments& arguments, const Catalog& catalog, const Program& program) {
  const DatasetArguments& dataset = arguments.dataset;
  const std::uint64_t seed = arguments.settings.seed;
  if (dataset.sizes.empty() && dataset.file.path.empty()) {
    throw InputError("give --dataset SIZE, such as 100k, or --keys FILE; --help has the rest");
  }
  if (dataset.file.path == "-" && arguments.queries_file == "-") {
    throw InputError("--keys and --queries cannot both read standard input");
  }
  if (dataset.file.path.empty() && arguments.queries_file.empty() &&
      (!dataset.file.column.empty() || dataset.file.fold_case || dataset.file.separator ||
       dataset.file.comment || dataset.file.quotes)) {
    throw InputError("--column, --fold-case and the like are for --keys FILE and --queries FILE");
  }
  const KeyType key_type = dataset.file.key_type;
  if (dataset.file.path.empty()) check_kind_has_type(dataset.kind, key_type);
  Plan plan = make_plan(arguments, catalog, program);
  const std::vector<std::size_t> sizes = dataset_sizes(dataset);
  const std::vector inputs{dataset.file.path, arguments.queries_file};
  KeyList replay;
  if (!arguments.queries_file.empty()) replay = load_queries(arguments);
  plan.replay = &replay;

  if (sizes.empty()) {
    const ResultFile file(arguments.output, "keys", false, inputs);
    return run_one(plan, load_keys(dataset.file, seed), file);
  }
  std::vector<ResultFile> files;
  files.reserve(sizes.size());
  for (const std::size_t size : sizes)
    files.emplace_back(arguments.output, size_label(size), sizes.size() > 1, inputs);
  int status = 0;
  for (std::size_t i = 0; i < sizes.size() && status <= kExitFailure; ++i) {
    say(fmt::format("generating {} {}", grouped(sizes[i]), dataset.kind));
    status =
        std::max(status, run_one(plan, generate(dataset.kind, sizes[i], seed, key_type), files[i]));
  }
  return status;
}

}  // namespace memberbench
