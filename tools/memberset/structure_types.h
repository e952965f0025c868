#pragma once

// The structures that memberset builds and opens, behind one interface.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "structures/key_source.h"
#include "structures/options.h"
#include "structures/saved_file.h"

namespace memberbench {

// The false-positive rate that a filter was built for, and the one that theory gives for it.
struct FilterRates {
  double target = 0;
  double expected = 0;
};

struct OpenedSet {
  std::size_t keys = 0;
  std::optional<FilterRates> rates;  // An exact set has none.
  std::function<void(Keys, std::span<bool> found)> contains_batch;
};

// Calls its argument with each key.
using KeyStream = std::function<void(const KeySource::Add&)>;

struct StructureType {
  std::string name;
  bool exact = false;
  // Builds the structure, saves it, and returns the number of its keys.
  std::size_t (*save)(const KeyStream&, const Options&, const std::string& path, KeyForm) = nullptr;
  OpenedSet (*open)(const SavedFile&) = nullptr;
};

// Returns null if no type has the name.
const StructureType* find_structure_type(std::string_view name);

// Returns the names of the exact types, or of the filters, with commas between them.
std::string structure_names(bool exact);

}  // namespace memberbench
