// The grammar of memberset's command line.

#include <sstream>

#include "tools/command_line/key_file_options.h"
#include "tools/command_line/typed_options.h"
#include "tools/memberset/commands.h"
#include "tools/memberset/output.h"
#include "tools/memberset/structure_types.h"

namespace memberbench {
namespace {

constexpr const char* kExamples = R"(Examples:
  memberset build --keys users.csv --column email --fold-case --structure packed_set --out users.mbs
  memberset build --keys blocked.txt --structure binary_fuse --fpr 0.0001 --out blocked.mbs
  memberset build --keys ids.txt --key-type u64 --structure packed_set --out ids.mbs
  memberset query blocked.mbs --absent <domains.txt
  memberset info blocked.mbs

Exit status: 0 success, 1 a query that selected no line, 2 an error.)";

void add_build(CLI::App& app, BuildArguments& build) {
  add_key_file(app, build.keys)->required();
  add_value(app, "--structure", "NAME", build.structure,
            fmt::format("Exact: {}\nFilters: {}", structure_names(true), structure_names(false)))
      ->required();
  add_value(app, "--fpr", "P", build.options.fpr, "A filter's false-positive rate", target_rate())
      ->each([&build](const std::string&) { build.has_fpr = true; });
  add_value(app, "--seed", "N", build.options.seed,
            "For the hashes, so that the same keys give the same file", any_seed())
      ->default_str("random");
  add_file(app, "--out", build.out, "Save the set here")->required();
}

void add_query(CLI::App& app, QueryArguments& query) {
  add_file(app, "FILE", query.file, "A saved set");
  app.add_flag("--absent", query.absent, "Select the lines that are not in the set");
  app.add_flag("--count", query.count, "Print only how many lines were selected");
  app.add_flag("--whole-lines", query.whole_lines,
               "Take the input even if it does not look like text");
}

int dispatch(int argc, char** argv) {
  CLI::App app("Saves a set of keys in a file, and looks lines up in it.", "memberset");
  app.set_version_flag("--version", "memberset " MEMBERBENCH_VERSION);
  app.require_subcommand(0, 1);
  BuildArguments build;
  add_build(*app.add_subcommand("build", "Build a set from a key file, and save it"), build);
  QueryArguments query;
  add_query(*app.add_subcommand("query", "Print the lines of standard input that are in a set"),
            query);
  std::string described;
  add_file(*app.add_subcommand("info", "Describe a saved set"), "FILE", described, "A saved set");
  app.footer(kExamples);  // It comes last, so that the subcommands do not inherit it.
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    std::ostringstream text;
    app.exit(done, text);
    write_output(text.str());
    return 0;
  }
  if (app.got_subcommand("build")) return build_command(build);
  if (app.got_subcommand("query")) return query_command(query);
  if (app.got_subcommand("info")) return info_command(described);
  throw InputError("give a command: build, query or info; --help has the rest");
}

}  // namespace
}  // namespace memberbench

int main(int argc, char** argv) {
  try {
    return memberbench::dispatch(argc, argv);
  } catch (const std::bad_alloc&) {
    memberbench::write_message("out of memory");
  } catch (const std::exception& error) {
    memberbench::write_message(error.what());
  }
  return memberbench::kExitError;
}
