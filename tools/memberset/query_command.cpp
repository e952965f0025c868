#include <fmt/format.h>

#include <array>
#include <csignal>

#include "datasets/input_error.h"
#include "datasets/key_files/key_reader.h"
#include "datasets/key_files/line_splitter.h"
#include "tools/memberset/block_folder.h"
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
      : set_(std::move(set)),
        folds_(form == KeyForm::folded),
        key_type_(key_type(form)),
        arguments_(arguments) {}

  // Answers every line that the block completes. An empty block ends the input.
  void answer(std::string_view block) {
    folder_.start(block);
    output_.resize(std::max(output_.size(), splitter_.unfinished_bytes() + block.size() + 1));
    output_size_ = 0;
    std::size_t pending = 0;
    splitter_.feed(block.empty() ? "\n" : block, [&](std::string_view line, std::size_t number) {
      const std::string_view key = key_in(line, number, decoded_[pending]);
      if (key.empty()) return;
      lines_[pending] = line;
      keys_[pending] = key;
      if (++pending == kBatch) look_up(std::exchange(pending, 0));
    });
    look_up(pending);
    write_output({output_.data(), output_size_});
    splitter_.shorten_unfinished(kLongestLine + 1);
  }

  std::size_t selected() const { return selected_; }
  std::size_t skipped() const { return skipped_; }

 private:
  static constexpr std::size_t kBatch = 1024;

  // Returns an empty key for a line that is blank, or that cannot be looked up. A key that is not
  // text is kept in `decoded`.
  std::string_view key_in(std::string_view line, std::size_t number, std::string& decoded) {
    const std::string_view key = trimmed(line);
    if (line.size() > kLongestLine || key.size() > kMaxKeyLength) return skip(number, kKeyTooLong);
    if (key_type_ != KeyType::text && !key.empty()) {
      const std::string_view cause = decode_key(key_type_, key, decoded);
      return cause.empty() ? decoded : skip(number, cause);
    }
    if (!folds_) return key;
    const auto folded = folder_.fold(key);
    return folded ? *folded
                  : skip(number, "is not UTF-8, which a set built with --fold-case needs");
  }

  [[gnu::cold]] std::string_view skip(std::size_t number, std::string_view cause) {
    if (skipped_++ == 0) write_message(fmt::format("standard input: line {} {}", number, cause));
    return {};
  }

  void look_up(std::size_t pending) {
    std::array<bool, kBatch> found;
    set_.contains_batch(Keys(keys_).first(pending), found);
    // The answers cannot be predicted, so the selected lines are gathered without a branch.
    const bool wanted = !arguments_.absent;
    std::size_t count = 0;
    for (std::size_t i = 0; i < pending; ++i) {
      lines_[count] = lines_[i];
      count += found[i] == wanted;
    }
    selected_ += count;
    if (arguments_.count) return;
    char* end = &output_[output_size_];
    for (const std::string_view line : std::span(lines_).first(count)) {
      end += line.copy(end, line.size());
      *end++ = '\n';
    }
    output_size_ = end - output_.data();
  }

  OpenedSet set_;
  bool folds_;
  KeyType key_type_;
  const QueryArguments& arguments_;
  LineSplitter splitter_;
  BlockFolder folder_;
  std::array<std::string_view, kBatch> lines_;
  std::array<std::string_view, kBatch> keys_;
  std::array<std::string, kBatch> decoded_;
  std::string output_;  // It has room for all the lines that a block completes.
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
  QueryInput input(arguments.whole_lines);
  std::string_view block;
  do {
    block = input.next();
    selector.answer(block);
  } while (!block.empty());

  if (arguments.count) write_output(fmt::format("{}\n", selector.selected()));
  if (selector.skipped() > 0)
    throw InputError(fmt::format("lines that were not looked up: {}", selector.skipped()));
  return selector.selected() > 0 ? 0 : kExitNoneSelected;
}

}  // namespace memberbench
