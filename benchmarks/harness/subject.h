#pragma once

// The only harness code that is compiled with each structure: the loops inside the timer.

#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "memberbench/datasets/queries.h"
#include "memberbench/results/model.h"
#include "memberbench/structures/concepts.h"

// Timed loops are flattened, so that no contender depends on the compiler's mood for being inlined.
// Under a sanitizer, GCC would take many minutes over a trie's whole insert in one piece.
#ifdef __SANITIZE_ADDRESS__
#define MEMBERBENCH_FLATTEN
#else
#define MEMBERBENCH_FLATTEN [[gnu::flatten]]
#endif

namespace memberbench {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// No later instruction starts until every earlier load has its value.
inline void fence() {
#if defined(__x86_64__)
  asm volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
  asm volatile("dsb ld; isb" ::: "memory");
#else
#error "memberbench measures on x86-64 and AArch64 only"
#endif
}

// A structure whose keys are in a database, where the worker cannot see what they cost.
template <class S>
concept InStore = requires(const S& s) {
  { s.report() } -> std::convertible_to<std::optional<StoreReport>>;
  s.ping();
};

// A few thousand operations, and the room for their answers.
struct Chunk {
  Keys keys;
  std::span<bool> answers;
  bool fenced = false;
  // If not empty, and fenced: gets the time before each operation and after the last.
  std::span<Clock::time_point> stamps;
};

// A built structure with its type erased. One virtual call runs a chunk of direct calls.
// The harness asks only for what the contender's capabilities promise.
class Subject {
 public:
  virtual ~Subject() = default;

  virtual void look_up(const Chunk& chunk) const = 0;
  virtual void look_up_batch(Keys keys, std::span<bool> answers) const = 0;
  virtual void apply(const Chunk& chunk, const Op* ops) = 0;
  // Appends the completions of each key to `lines`, and notes in `ends` where they end.
  virtual void complete(const Chunk& chunk, std::string& lines, std::size_t* ends) const = 0;
  virtual std::optional<double> expected_fpr() const = 0;
  // Two tiers: the filter in front.
  virtual const Subject* first_tier() const = 0;

  // Stores: the server's account of itself, and a round trip that does no work.
  virtual std::optional<StoreReport> report() const = 0;
  virtual void ping() const = 0;

  // One operation at a time, for pairing structures at run time and for tests.
  virtual bool contains(std::string_view key) const = 0;
  virtual bool apply(Op op, std::string_view key) = 0;
  virtual void for_each_with_prefix(std::string_view prefix,
                                    const std::function<bool(std::string_view)>& visit) const = 0;
};

template <Structure S>
class SubjectOf : public Subject {
 public:
  template <class... Arguments>
  explicit SubjectOf(Arguments&&... arguments)
      : structure_(std::forward<Arguments>(arguments)...) {}

  MEMBERBENCH_FLATTEN void look_up(const Chunk& chunk) const override {
    run(chunk, [this](std::size_t, std::string_view key) { return structure_.contains(key); });
  }

  void look_up_batch(Keys keys, std::span<bool> answers) const override {
    if constexpr (BatchLookup<S>) {
      structure_.contains_batch(keys, answers);
    } else {
      SubjectOf::look_up({.keys = keys, .answers = answers});
    }
  }

  MEMBERBENCH_FLATTEN void apply(const Chunk& chunk, const Op* ops) override {
    if constexpr (Insertable<S>) {
      run(chunk, [this, ops](std::size_t i, std::string_view key) { return apply(ops[i], key); });
    }
  }

  void complete(const Chunk& chunk, std::string& lines, std::size_t* ends) const override {
    if constexpr (PrefixSearch<S>) {
      run(chunk, [&](std::size_t i, std::string_view prefix) {
        std::size_t left = kCompletions;
        structure_.for_each_with_prefix(prefix, [&](std::string_view key) {
          lines.append(key).push_back('\n');
          return --left > 0;
        });
        ends[i] = lines.size();
        return true;
      });
    }
  }

  std::optional<double> expected_fpr() const override {
    if constexpr (HasFprTheory<S>) return structure_.expected_fpr();
    return S::exact ? std::optional(0.0) : std::nullopt;
  }

  const Subject* first_tier() const override {
    if constexpr (requires { structure_.filter().subject(); })
      return &structure_.filter().subject();
    return nullptr;
  }

  std::optional<StoreReport> report() const override {
    if constexpr (InStore<S>) return structure_.report();
    return std::nullopt;
  }

  void ping() const override {
    if constexpr (InStore<S>) structure_.ping();
  }

  bool contains(std::string_view key) const override { return structure_.contains(key); }

  bool apply(Op op, std::string_view key) final {
    if constexpr (Insertable<S>) {
      if (op == Op::insert) return structure_.insert(key);
    }
    if constexpr (Erasable<S>) {
      if (op == Op::erase) return structure_.erase(key);
    }
    return op == Op::lookup && structure_.contains(key);
  }

  void for_each_with_prefix(std::string_view prefix,
                            const std::function<bool(std::string_view)>& visit) const override {
    if constexpr (PrefixSearch<S>) structure_.for_each_with_prefix(prefix, std::cref(visit));
  }

 private:
  template <class Operation>
  static void run(const Chunk& chunk, Operation operation) {
    const Keys keys = chunk.keys;
    bool* const answers = chunk.answers.data();
    if (!chunk.fenced) {
      for (std::size_t i = 0; i < keys.size(); ++i) answers[i] = operation(i, keys[i]);
      return;
    }
    for (std::size_t i = 0;; ++i) {
      fence();
      if (!chunk.stamps.empty()) {
        chunk.stamps[i] = Clock::now();
        fence();
      }
      if (i == keys.size()) return;
      answers[i] = operation(i, keys[i]);
    }
  }

  S structure_;
};

}  // namespace memberbench
