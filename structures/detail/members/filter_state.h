#pragma once

#include <bit>
#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "../../options.h"
#include "../argument_checks.h"
#include "../storage/buffer.h"
#include "../storage/file_reader.h"
#include "../storage/file_writer.h"
#include "container.h"

namespace memberbench::detail {

// What every filter holds. Only a filter that has been moved from has a capacity of 0.
template <class Cell, std::size_t kCellsWhenEmpty>
struct FilterState {
  Options options_;
  std::size_t size_ = 0;
  bool has_fixed_capacity_ = false;
  Buffer<Cell> cells_ = Buffer<Cell>::template zeros<kCellsWhenEmpty>();
};

// The members that the filters have in common. `State` derives from a FilterState.
template <class State>
class FilterContainer : public Container<State> {
 public:
  // Returns its target rate, its capacity and its seed. A filter that is built from no more keys
  // with these options can be merged with this one.
  const Options& options() const { return this->options_; }

  // Returns the bytes that it takes, whether they are on the heap or in a mapped file.
  std::size_t memory_bytes() const { return sizeof(State) + this->cells_.memory_bytes(); }

  // Removes every key, and keeps the capacity.
  void clear() {
    if (options().capacity == 0) return;
    this->cells_.clear();
    this->size_ = 0;
  }

 protected:
  // Returns whether it was given a capacity, in its options or by reserve(). If it was, it keeps
  // its size however many keys it is offered. If not, it keeps its rate.
  bool has_fixed_capacity() const { return this->has_fixed_capacity_; }

  void set_options(std::size_t keys, const Options& options) {
    this->options_ = {checked_fpr(options.fpr), filter_capacity(keys, options), options.seed};
    this->has_fixed_capacity_ = options.capacity != 0;
  }

  // Returns whether it was given no capacity, and holds as many keys as it was sized for.
  bool is_outgrown() const { return !has_fixed_capacity() && this->size_ >= options().capacity; }

  // Returns whether it must refuse keys that would take its cells to this rate. The allowance lets
  // a filter that was built from its keys take a few percent more.
  bool would_break_rate(double fpr) const {
    constexpr double kAllowance = 1.25;
    return !has_fixed_capacity() && fpr > kAllowance * options().fpr;
  }

  [[noreturn]] static void throw_full() {
    throw std::length_error(
        "the filter is too small for more keys at its false-positive rate; "
        "build it with an Options::capacity that covers them all");
  }

  // A filter has no keys to move to a larger table, so it can grow only while it is empty.
  template <class Filter>
  void grow_empty(Filter& self, std::size_t capacity) {
    if (capacity > options().capacity) {
      if (!this->empty()) throw std::length_error("a filter cannot grow once it holds keys");
      self = Filter({}, {options().fpr, capacity, options().seed});
    } else if (capacity != 0 && this->empty()) {
      this->has_fixed_capacity_ = true;
    }
  }

  // It must be called before any change to the cells.
  template <class Filter>
  void make_writable(Filter& self) {
    if (this->cells_.is_borrowed()) [[unlikely]]
      own_cells(self);
  }

  void check_alike(const FilterContainer& other, bool has_same_shape) const {
    if (has_same_shape && options().seed == other.options().seed &&
        this->cells_.size() == other.cells_.size())
      return;
    throw std::invalid_argument("filters merge only if they have the same rate, capacity and seed");
  }

  void write_cells(FileWriter& file, std::string_view kind, std::string_view hash) const {
    file.begin(kind, hash, options().seed);
    file.number(std::bit_cast<std::uint64_t>(options().fpr));
    file.number(options().capacity);
    file.number(this->size_);
    file.array(this->cells_.items());
  }

  void read_cells(FileReader& file, std::string_view kind, std::string_view hash) {
    Options& options = this->options_;
    options.seed = file.begin(kind, hash);
    options.fpr = std::bit_cast<double>(file.number());
    options.capacity = file.number();
    this->size_ = file.number();
    this->cells_ = file.array<std::remove_cvref_t<decltype(this->cells_[0])>>();
    file.require(is_valid_fpr(options.fpr) && this->cells_.size() > 0);
  }

  // Filters that can insert save this too. A file of version 1 does not say whether
  // its filter was given a capacity, and all filters of that time kept their size.
  void write_is_fixed(FileWriter& file) const { file.number(has_fixed_capacity() ? 1 : 0); }
  void read_is_fixed(FileReader& file) {
    this->has_fixed_capacity_ = file.version() == 1 || file.number(0, 1) == 1;
  }

 private:
  template <class Filter>
  [[gnu::noinline]] void own_cells(Filter& self) {
    if (this->empty() && options().capacity == 0) self = Filter({}, options());
    this->cells_.own();
  }
};

}  // namespace memberbench::detail
