#pragma once

// The interface through which the suite calls a structure whose type it does not know.

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "../../structures/keys.h"

namespace memberbench {

enum class Operation : std::uint8_t { lookup, insert, erase };

// Up to a few thousand operations that are timed together, and the room for their answers.
struct Chunk {
  Keys keys;
  std::span<bool> answers;
  // Whether each operation must finish before the next starts, as in serial mode.
  bool fenced = false;
  // If this is not empty, a fenced chunk notes here the time before each operation and after the
  // last.
  std::span<std::chrono::steady_clock::time_point> stamps;
};

// A structure that has been built, and is the subject of the measurement. One virtual call runs a
// whole chunk of direct calls. The suite asks only for what the contender's capabilities promise.
class Subject {
 public:
  virtual ~Subject() = default;

  // Looks the keys up one by one.
  virtual void look_up(const Chunk& chunk) const = 0;
  // Looks the keys up through the structure's batch call, or one by one if it has none.
  virtual void look_up_batch(Keys keys, std::span<bool> answers) const = 0;
  // Does operations[i] with each key.
  virtual void apply(const Chunk& chunk, const Operation* operations) = 0;
  // Takes each key as a prefix, and appends up to `most` keys that start with it to `lines`. It
  // notes in `ends` where each prefix's lines end.
  virtual void complete(const Chunk& chunk, std::size_t most, std::string& lines,
                        std::size_t* ends) const = 0;
  // Returns the false-positive rate that theory gives, if the structure knows it.
  virtual std::optional<double> expected_fpr() const = 0;
  // Writes the structure to the path. Any further files go beside it.
  virtual void save(const std::filesystem::path& /*path*/) const {}
  // Returns a new subject of the same type, from what save() wrote.
  virtual std::unique_ptr<Subject> open(const std::filesystem::path& /*path*/) const {
    return nullptr;
  }

  // These do one operation, for a pair of structures that is joined at run time.
  virtual bool contains(std::string_view key) const = 0;
  virtual bool apply(Operation operation, std::string_view key) = 0;
  virtual void for_each_with_prefix(std::string_view prefix,
                                    const std::function<bool(std::string_view)>& visit) const = 0;
};

}  // namespace memberbench
