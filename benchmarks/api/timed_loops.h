#pragma once

// The code that is compiled with each structure: what it can do, and the loops that time it.

#include <array>
#include <string>

#include "../../structures/concepts.h"
#include "../../structures/pipeline.h"
#include "subject.h"

namespace memberbench {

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

// Something that a structure may be able to do, beyond contains().
struct Capability {
  std::string_view name;    // as users see it; empty if it is not listed
  std::string_view member;  // what a type must have
  // What a filter must be able to do for a pair to keep this capability of its exact tier.
  std::string_view filter_needs;
  bool is_met;
  bool is_attempted;  // whether the type has a member of that name, whatever its signature
};

inline constexpr std::string_view kEitherTier = "(either tier's will do)";
inline constexpr std::string_view kNoPairHasIt = "(no filter will do)";

// A new capability is a concept in structures/concepts.h, a row here, and its loop in SubjectOf.
// clang-format off
template <class S>
inline constexpr std::array kCapabilitiesOf{
    Capability{"batch", "void contains_batch(Keys, std::span<bool>) const", kEitherTier,
               BatchLookup<S>, requires { &S::contains_batch; } ||
                   requires(S& s) { s.contains_batch(Keys(), std::span<bool>()); }},
    Capability{"insert", "bool insert(std::string_view)", "insert",
               Insertable<S>, requires { &S::insert; } || requires(S& s) { s.insert(std::string()); }},
    Capability{"erase", "bool erase(std::string_view), beside an insert", "insert",
               Erasable<S>, requires { &S::erase; } || requires(S& s) { s.erase(std::string()); }},
    Capability{"prefix", "void for_each_with_prefix(std::string_view, Visit) const", "",
               PrefixSearch<S>, requires { &S::for_each_with_prefix; } ||
                   requires(S& s, bool (*visit)(std::string_view)) { s.for_each_with_prefix("", visit); }},
    Capability{"threads", "static constexpr bool concurrent_reads", "threads",
               ConcurrentReads<S>, requires { &S::concurrent_reads; } &&
                   !requires { std::bool_constant<S::concurrent_reads>(); }},
    // A pair changes its tiers one after the other, and another thread could come between the two.
    Capability{"writers", "static constexpr bool concurrent_writes, beside an insert", kNoPairHasIt,
               ConcurrentWrites<S>, requires { &S::concurrent_writes; } &&
                   !requires { requires !std::bool_constant<S::concurrent_writes>::value; }},
    Capability{"save", "void save(const std::filesystem::path&) const, beside a static open(path) "
                       "that returns the type itself", "save",
               Saveable<S>, requires { &S::save; } || requires { S::open(std::filesystem::path()); }},
    Capability{"", "double expected_fpr() const", "",
               HasFprTheory<S>, requires { &S::expected_fpr; }}};
// clang-format on

// Holds a structure, and runs each chunk as a loop of direct, inlined calls. The loops are
// flattened, so that no contender depends on the compiler's guess of what to inline.
template <Searchable S>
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

  MEMBERBENCH_FLATTEN void apply(const Chunk& chunk, const Operation* operations) override {
    if constexpr (Insertable<S>) {
      run(chunk, [this, operations](std::size_t i, std::string_view key) {
        return apply(operations[i], key);
      });
    }
  }

  void complete(const Chunk& chunk, std::size_t most, std::string& lines,
                std::size_t* ends) const override {
    if constexpr (PrefixSearch<S>) {
      run(chunk, [&](std::size_t i, std::string_view prefix) {
        std::size_t left = most;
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

  void save(const std::filesystem::path& path) const override {
    if constexpr (Saveable<S>) structure_.save(path);
  }

  std::unique_ptr<Subject> open(const std::filesystem::path& path) const override {
    if constexpr (Saveable<S>) return std::unique_ptr<Subject>(new SubjectOf(FromFile{path}));
    return nullptr;
  }

  const S& structure() const { return structure_; }

  bool contains(std::string_view key) const override { return structure_.contains(key); }

  bool apply(Operation operation, std::string_view key) final {
    if constexpr (Insertable<S>) {
      if (operation == Operation::insert) return structure_.insert(key);
    }
    if constexpr (Erasable<S>) {
      if (operation == Operation::erase) return structure_.erase(key);
    }
    return operation == Operation::lookup && structure_.contains(key);
  }

  void for_each_with_prefix(std::string_view prefix,
                            const std::function<bool(std::string_view)>& visit) const override {
    if constexpr (PrefixSearch<S>) structure_.for_each_with_prefix(prefix, std::cref(visit));
  }

 private:
  struct FromFile {
    const std::filesystem::path& path;
  };

  // The structure is opened in place, so its type need not be movable.
  explicit SubjectOf(FromFile file) : structure_(S::open(file.path)) {}

  template <class Step>
  static void run(const Chunk& chunk, Step step) {
    const Keys keys = chunk.keys;
    bool* const answers = chunk.answers.data();
    if (!chunk.fenced) {
      for (std::size_t i = 0; i < keys.size(); ++i) answers[i] = step(i, keys[i]);
      return;
    }
    for (std::size_t i = 0;; ++i) {
      fence();
      if (!chunk.stamps.empty()) {
        chunk.stamps[i] = std::chrono::steady_clock::now();
        fence();
      }
      if (i == keys.size()) return;
      answers[i] = step(i, keys[i]);
    }
  }

  S structure_;
};

}  // namespace memberbench
