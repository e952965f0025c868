// The grammar of the command line. No other file of run_bench includes CLI11, which is slow to
// compile.

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <regex>
#include <sstream>

#include "benchmarks/cli/commands.h"
#include "benchmarks/cli/quantities.h"
#include "benchmarks/driver/context.h"
#include "benchmarks/results/output/export.h"
#include "benchmarks/system/standard_streams.h"
#include "benchmarks/worker/messages.h"
#include "datasets/generators/generate.h"
#include "datasets/input_error.h"
#include "tools/command_line/key_file_options.h"
#include "tools/command_line/typed_options.h"

namespace memberbench {
namespace {

constexpr const char* kExamples = R"(Examples:
  run_bench --dataset 10m
  run_bench --keys names.txt --structures filters,packed_set --fpr 0.001
  run_bench --dataset 1m --structures memory --workloads all --threads 1,2
  run_bench --dataset 1m --structures filters,tsl_robin_set:hash=ours --fpr 0.01,0.001
  run_bench --dataset 1k,100k,10m --kind urls
  run_bench --keys users.csv --column email --fold-case
  run_bench --keys ids.txt --key-type u64
  run_bench recommend run.json --max-memory 200MB --needs insert,prefix
  run_bench report run.json --out plots
  run_bench compare base.json new.json
  run_bench fpr --capacity 1000 --fpr 0.01 --examples 3

Exit status: 0 success, 1 a failed contender or a regression, 2 bad usage or input.)";

CLI::Validator share() { return between(0.0, 1.0, "a share from 0 to 1"); }
CLI::Validator seconds() { return between(1.0, 1e6, "a number of seconds from 1 to 1000000"); }

void add_seed(CLI::App& app, std::uint64_t& seed) {
  add_value(app, "--seed", "N", seed, "For the keys, the queries and the hashes", any_seed());
}

void add_generator(CLI::App& app, DatasetArguments& dataset, std::uint64_t& seed) {
  add_list(app, "--dataset", dataset.sizes, "Generate this many keys: 500, 100k, 10m")
      ->type_name("SIZES");
  add_choice(app, "--kind", dataset.kind, key_kinds(), "What the generated keys are");
  add_seed(app, seed);
}

void add_output(CLI::App& app, OutputArguments& output) {
  add_file(app, "--out", output.file, "Write the result here, instead of a new file in results/");
  add_value(app, "--paths-to", "FILE", output.paths_to,
            "Append the path of each result to this file")
      ->envname("MEMBERBENCH_PATHS_TO");
}

void add_servers(CLI::App& app, Catalog& catalog) {
  constexpr const char* kGroup = "Servers to use instead of private ones";
  for (const Listing& listing : catalog.listings()) {
    const std::string flag = fmt::format("--{}-url", listing.server);
    if (listing.server.empty() || app.get_option_no_throw(flag) != nullptr) continue;
    add_value(app, flag, "URL", catalog.servers.urls[listing.server], "")
        ->envname(url_variable(listing.server))
        ->take_last()
        ->group(kGroup);
  }
  add_handler(app, "--server-room", "SIZE",
              "What each store may put on a server whose limit cannot be read",
              [&catalog](const std::string& size) { catalog.servers.room = parse_byte_size(size); })
      ->group(kGroup);
}

// These options say what to measure, both for a run and for the gate.
void add_measurement(CLI::App& app, BenchArguments& bench) {
  add_generator(app, bench.dataset, bench.settings.seed);
  add_key_file(app, bench.dataset.file)->excludes("--dataset", "--kind");
  add_list(
      app, "--structures", bench.structures,
      "NAME[:PARAMETER=VALUE...], FILTER+EXACT, or default, filters, memory, ours, stores, all");
  add_list(app, "--fpr", bench.rates, "The filters' target false-positive rates; 0.01 by default",
           target_rate());
}

void add_bench(CLI::App& app, BenchArguments& bench) {
  Settings& settings = bench.settings;
  add_measurement(app, bench);
  add_file(app, "--queries", bench.queries_file, "Replay the queries in this list or table");
  add_value(app, "--queries-column", "NAME", bench.queries_column, "If the queries' differs")
      ->needs("--queries");
  add_list(app, "--workloads", bench.workloads,
           fmt::format("{}, or all; the first three by default", fmt::join(kWorkloadNames, ", ")));
  add_list(app, "--modes", bench.modes, "serial, loop, batch; all by default");
  add_list(app, "--threads", bench.threads,
           "Numbers of threads that read at once, or that write in signup",
           between(1, 1024, "a number of threads from 1 to 1024"));
  add_value(app, "--hit-rate", "P", settings.hit_rate,
            "The share of present keys in mixed, zipf, churn and signup", share());
  add_value(app, "--repetitions", "N", settings.repetitions, "Rounds of timing",
            between(1, 10000, "a number from 1 to 10000"));
  add_value(app, "--pass-seconds", "S", settings.pass_seconds,
            "The length of a timed pass; 0.008 to 0.04 by dataset size",
            between(1e-4, 60.0, "a time from 0.0001 to 60"));
  add_choice(app, "--huge-pages", bench.huge_pages, std::array{"on", "off"},
             "Transparent huge pages, for all contenders alike");
  add_value(app, "--timeout", "S", bench.timeout_seconds,
            "Fail a contender whose build, check or pass takes longer", seconds());
  add_value(app, "--memory-limit", "SIZE", bench.memory_limit,
            "For the contenders together, such as 4GB; by default what is free");
  add_value(app, "--rate", "N", settings.rate,
            "In serial mode, send this many requests a second, answered or not",
            between(10.0, 1e6, "a rate from 10 to 1000000"));
  app.add_flag("--instructions", bench.instructions,
               "Also count the instructions of a lookup, with Valgrind");
  add_output(app, bench.output);
}

void add_gate(CLI::App& app, GateArguments& gate, const Contenders& extra) {
  if (!extra.empty()) gate.run.structures.clear();
  for (const Contender& contender : extra) gate.run.structures.push_back(contender.name);
  add_file(app, "BASELINE", gate.baseline, "The result to compare with");
  app.add_flag("--refresh", gate.refresh, "Write the baseline anew");
  add_measurement(app, gate.run);
}

void add_curves(CLI::App& app, FprArguments& curves) {
  add_value(app, "--capacity", "N", curves.capacity, "How many keys the filters are sized for")
      ->capture_default_str();
  add_value(app, "--fpr", "P", curves.fpr, "The filters' target false-positive rate",
            target_rate());
  add_list(app, "--structures", curves.structures, "Which filters; all by default");
  add_value(app, "--examples", "N", curves.examples,
            "Show this many absent keys that each filter claims",
            between(0, 1000, "a number from 0 to 1000"));
  add_seed(app, curves.seed);
  add_output(app, curves.output);
}

void add_recommend(CLI::App& app, RecommendArguments& recommend) {
  Limits& limits = recommend.limits;
  std::vector<std::string> needs{"exact"};
  for (const Capability& each : kCapabilitiesOf<void*>) needs.emplace_back(each.name);
  std::erase(needs, "");
  add_file(app, "RESULTS", recommend.results, "A result file");
  add_value(app, "--max-memory", "SIZE", recommend.max_memory, "Such as 200MB");
  add_value(
      app, "--max-fpr", "P", limits.max_fpr,
      "Allow this false-positive rate; without it, answers must be exact",
      between(1e-15, std::nextafter(1.0, 0.0), "a rate between 0 and 1, such as 0.01 for 1%"));
  add_value(app, "--max-p99", "TIME", recommend.max_p99,
            "For one lookup at a time, such as 500ns or 1ms");
  add_list(app, "--needs", limits.needs, "What it must be able to do", CLI::IsMember(needs));
  add_value(app, "--hit-rate", "P", limits.hit_rate, "The share of your queries that are present",
            share());
  add_choice(app, "--workload", limits.workload, kWorkloadNames, "Rank by this one, not mixed")
      ->excludes("--hit-rate");
  add_choice(app, "--mode", limits.mode, kModeNames, "Rank by this one, not loop");
}

// `compared` says what BASE and NEW are.
void add_compare(CLI::App& app, CompareArguments& compare, const char* compared) {
  add_file(app, "BASE", compare.base, compared);
  add_file(app, "NEW", compare.next, compared);
  add_value(app, "--threshold", "P", compare.threshold,
            "The smallest change in time worth reporting",
            between(0.001, 1.0, "a share from 0.001 to 1, such as 0.08 for 8%"));
  add_choice(app, "--format", compare.format, std::array{"text", "markdown"}, "Of the table");
}

void add_pair(CLI::App& app, PairArguments& pair) {
  add_compare(app, pair.programs, "A build of run_bench");
  add_value(app, "--seconds", "S", pair.seconds, "Start no further pair of runs after this long",
            seconds());
  add_list(app, "--structures", pair.structures, "As for a run")->default_str("default");
  add_list(app, "--workloads", pair.workloads, "As for a run")->default_str("mixed");
  add_list(app, "--modes", pair.modes, "As for a run")->default_str("loop,batch");
  for (const std::string flag : {"--dataset", "--kind", "--keys", "--column", "--separator",
                                 "--comment", "--key-type", "--seed", "--fpr", "--hit-rate"}) {
    add_handler(app, flag, "", "As for a run", [&pair, flag](const std::string& value) {
      pair.passed_on.insert(pair.passed_on.end(), {flag, value});
    });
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

int dispatch(int argc, char** argv, const Contenders& extra, Catalog& catalog,
             const Program& program) {
  CLI::App app(
      "Which structure should hold my keys? Measures lookup time, memory and false positives.",
      "run_bench");
  app.set_version_flag("--version", fmt::format("memberbench {}", version()));
  app.require_subcommand(0, 1);

  BenchArguments bench;
  add_bench(app, bench);
  add_servers(app, catalog);

  bool as_json = false;
  CLI::App* list = app.add_subcommand("list", "List the contenders");
  list->add_flag("--json", as_json, "As JSON");
  add_generator(*app.add_subcommand("generate", "Print a generated dataset, one key a line"),
                bench.dataset, bench.settings.seed);
  FprArguments curves;
  add_curves(*app.add_subcommand("fpr", "Measure the filters' false-positive curves"), curves);
  RecommendArguments wishes;
  add_recommend(*app.add_subcommand("recommend", "Name the winner within your limits"), wishes);
  CompareArguments files;
  CLI::App* compare = app.add_subcommand("compare", "Judge what changed between two results");
  add_compare(*compare, files, "A result file");
  compare->add_flag("--no-time", files.no_time, "Leave out the wall times");
  GateArguments gate;
  add_gate(*app.add_subcommand("gate", "Check costs and answers against a baseline"), gate, extra);
  PairArguments builds;
  add_pair(*app.add_subcommand("pair", "Compare two builds by alternating short runs"), builds);
  std::string results;
  std::string format;
  CLI::App* exporter = app.add_subcommand("export", "Print a result in another format");
  add_file(*exporter, "RESULTS", results, "A result file");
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
  if (app.got_subcommand("fpr")) return fpr_command(curves, catalog, program);
  if (app.got_subcommand("gate")) return gate_command(gate, catalog, program);
  if (app.got_subcommand("recommend")) return recommend_command(wishes);
  if (compare->parsed()) return compare_command(files);
  if (app.got_subcommand("pair")) return pair_command(builds);
  if (exporter->parsed()) return export_command(results, format);
  if (list->parsed()) return list_command(as_json, catalog);
  if (app.got_subcommand("generate")) return generate_command(bench.dataset, bench.settings.seed);
  return bench_command(bench, catalog, program);
}

}  // namespace memberbench
