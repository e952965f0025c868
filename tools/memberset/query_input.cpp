#include "tools/memberset/query_input.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "datasets/input_error.h"
#include "datasets/key_files/line_kinds.h"

namespace memberbench {
namespace {

[[noreturn]] void refuse(std::string_view cause) {
  throw InputError(fmt::format("standard input: {}", cause));
}

}  // namespace

std::string_view QueryInput::next() {
  const std::string_view block = read_block();
  const auto text = decoder_.decode(block);
  if (!text) refuse(TextDecoder::kInvalid);
  if (!std::exchange(started_, true) && !takes_any_bytes_ && looks_binary(*text)) {
    refuse(
        "this is not text: it may be compressed, or UTF-16 without a byte-order mark; "
        "send UTF-8 text, or give --whole-lines if each line is a key");
  }
  return text->empty() && !block.empty() ? next() : *text;  // The block held no whole character.
}

std::string_view QueryInput::read_block() {
  std::string_view block;
  // A terminal can be read again after its end, so the end has to be remembered.
  while (!at_end_) {
    const ssize_t size = read(STDIN_FILENO, &raw_[block.size()], raw_.size() - block.size());
    if (size < 0) refuse(std::strerror(errno));
    at_end_ = size == 0;
    block = {raw_.data(), block.size() + size};
    // The first block must hold any byte-order mark whole. No mark has a line break in it.
    if (started_ || block.size() >= TextDecoder::kLongestMark ||
        block.find_first_of("\r\n") != block.npos)
      break;
  }
  return block;
}

}  // namespace memberbench
