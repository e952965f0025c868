

#include "datasets/key_files/key_reader.h"
#include "datasets/key_files/line_kinds.h"
#include "structures/keys.h"
#include "structures/options.h"

namespace memberbench {
namespace {

// Finds the lines of a list that may be comments, where the user has not said what a comment is.
class CommentFinder {
 public:
  explicit CommentFinder(std::span<const Line> sample) {
    std::size_t hosts = 0;
    std::size_t others = 0;
    for (const Line& line : sample) {
      const std::string_view text = trimmed(without_comment(line.text, "#"));
      if (!text.empty()) ++(is_host(text.substr(0, text.find(' '))) ? hosts : others);
      last_sampled_line_ = line.number;
    }
    holds_hosts_ = hosts > 9 * others;
  }

  // The line must be trimmed, and not empty.
  std::optional<std::string_view> mark_in(std::string_view line, std::size_t number) {
    const bool is_first = !std::exchange(has_started_, true);
    // Among millions of passwords or names, a few start with "# " by chance.
    if (number <= last_sampled_line_ || !keys_have_spaces_) {
      if (const auto mark = comment_mark(line, is_first)) return mark;
      keys_have_spaces_ = keys_have_spaces_ || line.find(' ') != line.npos;
    }
    // No domain or address has such a mark at its start, or after a space.
    for (const std::string_view mark : {"#", ";", "//"}) {
      if (holds_hosts_ && without_comment(line, mark).size() < line.size()) return mark;
    }
    return std::nullopt;
  }

 private:
  std::size_t last_sampled_line_ = 0;
  bool holds_hosts_ = false;
  bool has_started_ = false;
  bool keys_have_spaces_ = false;
};

}  // namespace

void read_list(KeyReader& reader, std::span<const Line> sample) {
  const KeyFile& file = reader.file;
  CommentFinder comments(sample);
  reader.for_each_line(kLongestLine, kKeyTooLong, [&](std::string_view line, std::size_t number) {
    if (file.comment) {
      const std::string_view rest = without_comment(line, *file.comment);
      if (rest.empty() && !line.empty()) {
        ++reader.reading.comment_rows;
        return;
      }
      line = rest;
    }
    if (const std::string_view text = trimmed(line); !file.whole_lines && !text.empty()) {
      if (is_row_count(text)) reader.refuse_printed_table();
      if (const auto mark = file.comment ? std::nullopt : comments.mark_in(text, number))
        reader.refuse_comment(number, *mark);
      if (text == kNullField) line = {};
    }
    reader.take(line, number);
  });
}

}  // namespace memberbench
