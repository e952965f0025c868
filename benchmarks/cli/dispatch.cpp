// The grammar of the command line. No other file includes CLI11, which is slow to compile.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <regex>
#include <sstream>

#include "memberbench/cli/commands.h"
#include "memberbench/cli/quantities.h"
#include "memberbench/datasets/generate.h"
#include "memberbench/datasets/input_error.h"
#include "memberbench/harness/context.h"
#include "memberbench/harness/messages.h"
#include "memberbench/harness/standard_streams.h"
#include "memberbench/results/export.h"

namespace memberbench {
namespace {

constexpr const char* kExamples = R"(Examples:
  run_bench --dataset 10m
  run_bench --keys names.txt --structures filters,packed_set --fpr 0.001
  run_bench --dataset 1m --structures memory --workloads all --threads 1,2
  run_bench --dataset 1k,100k,10m --kind urls
  run_bench --keys users.csv --column email --fold-case
  run_bench recommend run.json --max-memory 200MB --needs insert,prefix
  run_bench report run.json --out plots
  run_bench compare base.json new.json
  run_bench fpr --capacity 1000 --fpr 0.01 --examples 3

Exit status: 0 success, 1 a failed contender or a regression, 2 bad usage or input.)";

// CLI11's own conversions let NaN through a range, read 010 as eight and wrap -1 around.
template <class Number>
CLI::Validator between(Number low, Number high, const std::string& wanted) {
  const auto check = [=](std::string& text) -> std::string {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc() && end == text.data() + text.size() && value >= low && value <= high) {
      text = fmt::format("{}", value);
      return "";
    }
    return fmt::format("'{}' is not {}", text, wanted);
  };
  return {check, ""};
}

CLI::Validator named_file() {
  return {[](const std::string& text) { return text.empty() ? "the file name is empty" : ""; }, ""};
}

template <class Item>
CLI::Option* add_list(CLI::App& app, const char* flag, std::vector<Item>& items,
                      const std::string& help) {
  return app.add_option(flag, items, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LIST");
}

void add_seed(CLI::App& app, std::uint64_t& seed) {
  app.add_option("--seed", seed, "For the keys, the queries and the hashes")
      ->transform(between<std::uint64_t>(0, UINT64_MAX, "a whole number from 0 up"))
      ->type_name("N")
      ->capture_default_str();
}

void add_generator(CLI::App& app, DatasetArguments& dataset, std::uint64_t& seed) {
  add_list(app, "--dataset", dataset.sizes, "Generate this many keys: 500, 100k, 10m")
      ->type_name("SIZES");
  app.add_option("--kind", dataset.kind, "What the generated keys are")
      ->check(CLI::IsMember(key_kinds()))
      ->type_name("")
      ->capture_default_str();
  add_seed(app, seed);
}

void add_output(CLI::App& app, OutputArguments& output) {
  app.add_option("--out", output.file, "Write the result here, instead of a new file in results/")
      ->check(named_file())
      ->type_name("FILE");
  app.add_option("--paths-to", output.paths_to, "Append the path of each result to this file")
      ->envname("MEMBERBENCH_PATHS_TO")
      ->type_name("FILE");
}

void add_fpr(CLI::App& app, double& fpr) {
  app.add_option("--fpr", fpr, "The filters' target false-positive rate")
      ->check(between(kMinFpr, std::nextafter(1.0, 0.0),
                      "a rate from 1e-9 to below 1, such as 0.01 for 1%"))
      ->type_name("P")
      ->capture_default_str();
}

// Workers learn these from the environment, which keeps passwords out of their command lines.
void add_servers(CLI::App& app) {
  for (const auto& [flag, variable] : {std::pair{"--postgres-url", "MEMBERBENCH_POSTGRES_URL"},
                                       {"--redis-url", "MEMBERBENCH_REDIS_URL"},
                                       {"--redis-cluster-url", "MEMBERBENCH_REDIS_CLUSTER_URL"},
                                       {"--memcached-url", "MEMBERBENCH_MEMCACHED_URL"},
                                       {"--mongodb-url", "MEMBERBENCH_MONGODB_URL"}}) {
    const auto pass_on = [variable = variable](const std::string& url) {
      setenv(variable, url.c_str(), 1);
    };
    app.add_option_function<std::string>(flag, pass_on)
        ->envname(variable)
        ->type_name("URL")
        ->take_last()
        ->group("Servers to use instead of private ones");
  }
  app.add_option_function<std::string>(
         "--server-room",
         [](const std::string& size) {
           setenv("MEMBERBENCH_SERVER_ROOM", std::to_string(parse_byte_size(size)).c_str(), 1);
         },
         "What each store may put on such a server, where its limit cannot be read")
      ->type_name("SIZE")
      ->group("Servers to use instead of private ones");
}

void add_key_file(CLI::App& app, KeyFile& file) {
  app.add_option("--column", file.column,
                 "A table's column or a JSON field: its name, or its number if there is no header")
      ->type_name("NAME");
  const auto set_separator = [&file](const std::string& text) {
    const std::string byte = text == "space" ? " " : text == "tab" || text == "\\t" ? "\t" : text;
    if (byte.size() != 1 || byte.find_first_of("\"\r\n") == 0) {
      throw InputError(fmt::format(
          "--separator: '{}' is not space, tab or one ASCII character other than a quote", text));
    }
    file.separator = byte[0];
  };
  app.add_option_function<std::string>("--separator", set_separator,
                                       "What splits a table's lines into fields")
      ->type_name("CHAR|space|tab");
  app.add_option_function<std::string>(
         "--comment", [&file](const std::string& prefix) { file.comment = prefix; },
         "Skip the comments that start with this")
      ->type_name("PREFIX");
  app.add_flag_callback(
      "--no-quotes", [&file] { file.quotes = false; }, "Quotes in a table are plain text");
  app.add_flag_callback(
         "--quotes", [&file] { file.quotes = true; }, "Quotes in a table enclose fields")
      ->excludes("--no-quotes");
  app.add_flag("--whole-lines", file.whole_lines, "Each line is a key, whatever it looks like");
  app.add_flag("--fold-case", file.fold_case, "Normalise Unicode and ignore letter case");
}

void add_bench(CLI::App& app, BenchArguments& bench) {
  Settings& settings = bench.settings;
  add_generator(app, bench.dataset, settings.seed);
  app.add_option("--keys", bench.dataset.file.path,
                 "Read the keys from this list, table or JSON; - is standard input")
      ->check(named_file())
      ->type_name("FILE")
      ->excludes("--dataset", "--kind");
  app.add_option("--queries", bench.queries_file, "Replay the queries in this list or table")
      ->check(named_file())
      ->type_name("FILE");
  add_key_file(app, bench.dataset.file);
  app.add_option("--queries-column", bench.queries_column, "If the queries' differs")
      ->type_name("NAME")
      ->needs("--queries");
  add_list(app, "--structures", bench.structures,
           "Names, FILTER+EXACT pairs, or default, filters, memory, stores, all");
  add_list(app, "--workloads", bench.workloads,
           fmt::format("{}, or all; the first three by default", fmt::join(kWorkloadNames, ", ")));
  add_list(app, "--modes", bench.modes, "serial, loop, batch; all by default");
  add_list(app, "--threads", bench.threads, "Numbers of concurrent readers")
      ->transform(between(1, 1024, "a number of threads from 1 to 1024"));
  add_fpr(app, settings.fpr);
  app.add_option("--hit-rate", settings.hit_rate,
                 "The share of present keys in mixed, zipf and churn")
      ->check(between(0.0, 1.0, "a share from 0 to 1"))
      ->type_name("P")
      ->capture_default_str();
  app.add_option("--repetitions", settings.repetitions, "Rounds of timing")
      ->transform(between(1, 10000, "a number from 1 to 10000"))
      ->type_name("N")
      ->capture_default_str();
  app.add_option("--pass-seconds", settings.pass_seconds,
                 "The length of a timed pass; 0.008 to 0.04 by dataset size")
      ->check(between(1e-4, 60.0, "a time from 0.0001 to 60"))
      ->type_name("S");
  app.add_option("--huge-pages", bench.huge_pages,
                 "Transparent huge pages, for all contenders alike")
      ->check(CLI::IsMember({"on", "off"}))
      ->type_name("")
      ->capture_default_str();
  app.add_option("--timeout", bench.timeout_seconds,
                 "Fail a contender whose build, check or pass takes longer")
      ->check(between(1.0, 1e6, "a number of seconds from 1 to 1000000"))
      ->type_name("S");
  app.add_option("--memory-limit", bench.memory_limit,
                 "For the contenders together, such as 4GB; by default what is free")
      ->type_name("SIZE");
  app.add_option("--rate", settings.rate,
                 "In serial mode, send this many requests a second, answered or not")
      ->check(between(10.0, 1e6, "a rate from 10 to 1000000"))
      ->type_name("N");
  app.add_flag("--instructions", bench.instructions,
               "Also count the instructions of a lookup, with Valgrind");
  add_output(app, bench.output);
  add_servers(app);
}

void add_curves(CLI::App& app, FprArguments& curves) {
  app.add_option("--capacity", curves.capacity, "How many keys the filters are sized for")
      ->type_name("N")
      ->capture_default_str();
  add_fpr(app, curves.fpr);
  add_list(app, "--structures", curves.structures, "Which filters; all by default");
  app.add_option("--examples", curves.examples,
                 "Show this many absent keys that each filter claims")
      ->transform(between(0, 1000, "a number from 0 to 1000"))
      ->type_name("N");
  add_seed(app, curves.seed);
  add_output(app, curves.output);
}

void add_results(CLI::App& app, const char* name, std::string& path) {
  app.add_option(name, path, "A result file")->required()->check(named_file())->type_name("");
}

template <class Names>
CLI::Option* add_choice(CLI::App& app, const char* flag, std::string& choice, const Names& names,
                        const std::string& help) {
  return app.add_option(flag, choice, help)
      ->check(CLI::IsMember(std::vector<std::string>(names.begin(), names.end())))
      ->type_name("")
      ->capture_default_str();
}

void add_recommend(CLI::App& app, RecommendArguments& recommend) {
  Limits& limits = recommend.limits;
  add_results(app, "RESULTS", recommend.results);
  app.add_option("--max-memory", recommend.max_memory, "Such as 200MB")->type_name("SIZE");
  app.add_option("--max-fpr", limits.max_fpr,
                 "Allow this false-positive rate; without it, answers must be exact")
      ->check(
          between(1e-15, std::nextafter(1.0, 0.0), "a rate between 0 and 1, such as 0.01 for 1%"))
      ->type_name("P");
  app.add_option("--max-p99", recommend.max_p99, "For one lookup at a time, such as 500ns or 1ms")
      ->type_name("TIME");
  add_list(app, "--needs", limits.needs, "What it must be able to do")
      ->check(CLI::IsMember({"exact", "insert", "erase", "prefix", "batch", "threads"}));
  app.add_option("--hit-rate", limits.hit_rate, "The share of your queries that are present")
      ->check(between(0.0, 1.0, "a share from 0 to 1"))
      ->type_name("P");
  add_choice(app, "--workload", limits.workload, kWorkloadNames, "Rank by this one, not mixed")
      ->excludes("--hit-rate");
  add_choice(app, "--mode", limits.mode, kModeNames, "Rank by this one, not loop");
}

void add_judging(CLI::App& app, CompareArguments& compare) {
  app.add_option("--threshold", compare.threshold, "The smallest change in time worth reporting")
      ->check(between(0.001, 1.0, "a share from 0.001 to 1, such as 0.08 for 8%"))
      ->type_name("P")
      ->capture_default_str();
  add_choice(app, "--format", compare.format, std::array{"text", "markdown"}, "Of the table");
}

void add_compare(CLI::App& app, CompareArguments& compare) {
  add_results(app, "BASE", compare.base);
  add_results(app, "NEW", compare.next);
  add_judging(app, compare);
  app.add_flag("--no-time", compare.no_time, "Leave out the wall times");
}

void add_pair(CLI::App& app, PairArguments& pair) {
  app.add_option("BASE", pair.programs.base, "One build's run_bench")->required()->type_name("");
  app.add_option("NEW", pair.programs.next, "Another's")->required()->type_name("");
  add_judging(app, pair.programs);
  app.add_option("--seconds", pair.seconds, "Start no further pair of runs after this long")
      ->check(between(1.0, 1e6, "a number of seconds from 1 to 1000000"))
      ->type_name("S")
      ->capture_default_str();
  add_list(app, "--structures", pair.structures, "As for a run")->default_str("default");
  add_list(app, "--workloads", pair.workloads, "As for a run")->default_str("mixed");
  add_list(app, "--modes", pair.modes, "As for a run")->default_str("loop,batch");
  for (const std::string flag : {"--dataset", "--kind", "--keys", "--column", "--separator",
                                 "--comment", "--seed", "--fpr", "--hit-rate"}) {
    const auto pass_on = [&pair, flag](const std::string& value) {
      pair.passed_on.insert(pair.passed_on.end(), {flag, value});
    };
    app.add_option_function<std::string>(flag, pass_on, "As for a run")->type_name("");
  }
  for (const std::string flag : {"--whole-lines", "--no-quotes", "--quotes", "--fold-case"})
    app.add_flag_callback(
        flag, [&pair, flag] { pair.passed_on.push_back(flag); }, "As for a run");
  app.get_option("--dataset")->description("One size; 100k unless --keys is given");
  app.callback([&] {
    if (app.count("--dataset") + app.count("--keys") == 0)
      pair.passed_on.insert(pair.passed_on.end(), {"--dataset", "100k"});
  });
}

}  // namespace

int dispatch(int argc, char** argv, const Contenders& contenders) {
  CLI::App app(
      "Which structure should hold my keys? Measures lookup time, memory and false positives.",
      "run_bench");
  app.set_version_flag("--version", fmt::format("memberbench {}", version()));
  app.require_subcommand(0, 1);

  BenchArguments bench;
  add_bench(app, bench);

  bool as_json = false;
  CLI::App* list = app.add_subcommand("list", "List the contenders");
  list->add_flag("--json", as_json, "As JSON");

  CLI::App* generate = app.add_subcommand("generate", "Print a generated dataset, one key a line");
  add_generator(*generate, bench.dataset, bench.settings.seed);

  FprArguments curves;
  CLI::App* fpr = app.add_subcommand("fpr", "Measure the filters' false-positive curves");
  add_curves(*fpr, curves);

  RecommendArguments wishes;
  CLI::App* recommend = app.add_subcommand("recommend", "Name the winner within your limits");
  add_recommend(*recommend, wishes);

  CompareArguments files;
  CLI::App* compare = app.add_subcommand("compare", "Judge what changed between two results");
  add_compare(*compare, files);

  PairArguments builds;
  CLI::App* pair = app.add_subcommand("pair", "Compare two builds by alternating short runs");
  add_pair(*pair, builds);

  std::string results;
  std::string format;
  CLI::App* exporter = app.add_subcommand("export", "Print a result in another format");
  add_results(*exporter, "RESULTS", results);
  add_choice(*exporter, "--format", format, kExportFormats, "")->required();

  // Here for the help alone: the script that draws has a grammar of its own.
  app.add_subcommand("report", "Draw results as figures and a page: RESULTS... --out DIR");
  if (argc > 1 && std::string_view(argv[1]) == "report")
    return report_command({argv + 2, argv + argc});

  app.footer(kExamples);  // last, so that the subcommands do not inherit it
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    std::ostringstream text;
    app.exit(done, text);
    print(text.str());
    return 0;
  } catch (const CLI::ParseError& error) {
    // A mistyped flag is quoted back with its value.
    throw InputError(
        std::regex_replace(error.what(), std::regex(R"(\S*(://\S*@|password=)\S*)"), "URL"));
  }

  const bool flags_too_early =
      !app.get_subcommands().empty() && std::string_view(argv[1]).starts_with('-');
  if (flags_too_early) throw InputError("the name of a command comes before its options");
  if (fpr->parsed()) return fpr_command(curves, contenders);
  if (recommend->parsed()) return recommend_command(wishes);
  if (compare->parsed()) return compare_command(files);
  if (pair->parsed()) return pair_command(builds);
  if (exporter->parsed()) return export_command(results, format);
  if (list->parsed()) return list_command(as_json, contenders);
  if (generate->parsed()) return generate_command(bench.dataset, bench.settings.seed);
  return bench_command(bench, contenders);
}

}  // namespace memberbench
