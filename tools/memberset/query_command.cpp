#include <fmt/format.h>

#include <array>
#include <csignal>
#include <cstring>
#include <vector>

#include "datasets/input_error.h"
#include "datasets/key_files/key_reader.h"
#include "datasets/key_files/line_splitter.h"
#include "structures/fold_case.h"
#include "tools/memberset/commands.h"
#include "tools/memberset/output.h"
#include "tools/memberset/query_input.h"
#include "tools/memberset/structure_types.h"

namespace memberbench {
namespace {

// Looks lines up a batch at a time, and prints those that are selected.
class LineSelector {
 public:
  LineSelector(OpenedSet set, KeyForm form, const QueryArguments& arguments)
      : set_(std::move(set)), folds_(form == KeyForm::folded), arguments_(arguments) {}

  // The line must stay valid until the next flush().
  void add(std::string_view line, std::size_t number) {
    std::string_view key = trimmed(line);
    if (line.size() > kLongestLine || key.size() > kMaxKeyLength) return skip(number, kKeyTooLong);
    if (folds_) {
      std::optional<std::string>& folded = folded_[pending_] = fold_case(key);
      if (!folded) return skip(number, "is not UTF-8, which a set built with --fold-case needs");
      key = *folded;
    }
    if (key.empty()) return;
    lines_[pending_] = line;
    keys_[pending_] = key;
    if (++pending_ == kBatch) look_up();
  }

  // Answers every line that has been added.
  void flush() {
    look_up();
    write_output({output_.data(), std::exchange(output_size_, 0)});
  }

  std::size_t selected() const { return selected_; }
  std::size_t skipped() const { return skipped_; }

 private:
  static constexpr std::size_t kBatch = 1024;

  void skip(std::size_t number, std::string_view cause) {
    if (skipped_++ == 0) write_message(fmt::format("standard input: line {} {}", number, cause));
  }

  void look_up() {
    std::array<bool, kBatch> found;
    set_.contains_batch(Keys(keys_).first(pending_), found);
    // The answers cannot be predicted, so the selected lines are gathered without a branch.
    std::size_t count = 0;
    for (std::size_t i = 0; i < pending_; ++i) {
      lines_[count] = lines_[i];
      count += found[i] != arguments_.absent;
    }
    pending_ = 0;
    selected_ += count;
    if (arguments_.count) return;
    for (const std::string_view line : std::span(lines_).first(count)) {
      if (output_size_ + line.size() >= output_.size())
        output_.resize(2 * (output_size_ + line.size()));
      output_size_ += line.copy(&output_[output_size_], line.size());
      output_[output_size_++] = '\n';
    }
  }

  OpenedSet set_;
  bool folds_;
  const QueryArguments& arguments_;
  std::array<std::string_view, kBatch> lines_;
  std::array<std::string_view, kBatch> keys_;
  std::array<std::optional<std::string>, kBatch> folded_;
  std::size_t pending_ = 0;
  std::string output_;
  std::size_t output_size_ = 0;
  std::size_t selected_ = 0;
  std::size_t skipped_ = 0;
};

}  // namespace

int query_command(const QueryArguments& arguments) {
  // A reader that quits early ends the query quietly, even if the parent ignores the signal.
  std::signal(SIGPIPE, SIG_DFL);
  const SavedFile file = SavedFile::map(arguments.file);
  const StructureType* type = find_structure_type(file.kind());
  if (type == nullptr) {
    throw InputError(fmt::format("cannot open {}: it holds a {}, which this memberset cannot query",
                                 arguments.file, file.kind()));
  }
  LineSelector selector(type->open(file), file.key_form(), arguments);
  const auto add = [&](std::string_view line, std::size_t number) { selector.add(line, number); };

  QueryInput input(arguments.whole_lines);
  LineSplitter lines;
  for (std::string_view block = input.next(); !block.empty(); block = input.next()) {
    lines.feed(block, add);
    selector.flush();  // The next read may wait for someone who waits for these answers.
    lines.shorten_unfinished(kLongestLine + 1);
  }
  lines.finish(add);
  selector.flush();

  if (arguments.count) write_output(fmt::format("{}\n", selector.selected()));
  if (selector.skipped() > 0)
    throw InputError(fmt::format("lines that were not looked up: {}", selector.skipped()));
  return selector.selected() > 0 ? 0 : kExitNoneSelected;
}

}  // namespace memberbench
