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
  void set_options(std::size_t keys, const Options& options) {
    this->options_ = {checked_fpr(options.fpr), filter_capacity(keys, options), options.seed};
  }

  // A filter has no keys to move to a larger table, so it can grow only while it is empty.
  template <class Filter>
  static void grow_empty(Filter& filter, std::size_t capacity) {
    if (capacity <= filter.options().capacity) return;
    if (!filter.empty()) throw std::length_error("a filter cannot grow once it holds keys");
    filter = Filter({}, {filter.options().fpr, capacity, filter.options().seed});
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

 private:
  template <class Filter>
  [[gnu::noinline]] void own_cells(Filter& self) {
    if (this->empty()) grow_empty(self, 1);
    this->cells_.own();
  }
};

}  // namespace memberbench::detail
