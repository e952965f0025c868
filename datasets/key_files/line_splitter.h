#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

namespace memberbench {

// Cuts text that arrives in blocks into lines, which end in LF, CRLF or CR.
class LineSplitter {
 public:
  // Calls `visit(line, number)` for each line that the block completes.
  template <class Visit>
  void feed(std::string_view block, Visit visit) {
    std::size_t next_lf = block.find('\n');
    std::size_t next_cr = block.find('\r');
    for (std::size_t start = 0; start < block.size();) {
      if (next_lf < start) next_lf = block.find('\n', start);
      if (next_cr < start) next_cr = block.find('\r', start);
      const std::size_t end = std::min({next_lf, next_cr, block.size()});
      const std::string_view text = block.substr(start, end - start);
      const bool ends_crlf = std::exchange(after_cr_, end == next_cr) && start == next_lf;
      start = end + 1;
      if (end == block.size()) {
        unfinished_ += text;
      } else if (!ends_crlf) {
        visit(unfinished_.empty() ? text : std::string_view(unfinished_ += text), number_++);
        unfinished_.clear();
      }
    }
  }

  // Visits a last line that has no line break.
  template <class Visit>
  void finish(Visit visit) {
    if (!unfinished_.empty()) visit(std::string_view(unfinished_), number_);
  }

  // These describe the line that the blocks so far have left unfinished.
  std::size_t number() const { return number_; }
  std::size_t unfinished_bytes() const { return unfinished_.size(); }

 private:
  std::string unfinished_;
  std::size_t number_ = 1;
  bool after_cr_ = false;
};

}  // namespace memberbench
