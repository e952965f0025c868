#include "benchmarks/worker/signup.h"

#include <malloc.h>

#include <algorithm>
#include <array>

#include "benchmarks/worker/checks.h"

namespace memberbench {
namespace {

constexpr std::size_t kOperationsPerRegistration = 10;  // The last is the registration itself.
constexpr std::size_t kRegistrationsPerContest = 10;
constexpr std::size_t kMostRegistrations = 200;
constexpr std::size_t kLargestChunk = kMostRegistrations * kOperationsPerRegistration;
constexpr std::size_t kChunkBytes = 1 << 20;

// Returns how many names a structure takes before it is built anew. A tiny one takes more than a
// sixteenth of its size, or its steps would be too short to time.
std::size_t room_for_names(std::size_t keys, std::size_t names) {
  constexpr std::size_t kLeastRoom = 128;
  return std::min(std::max(keys / 16, kLeastRoom), names);
}

[[noreturn]] void fail(const char* what) {
  throw std::runtime_error(std::string(what) + " in the signup workload");
}

}  // namespace

struct SignupWorkload::Timing {
  double seconds = 0;
  double warm_up_seconds = 0;
  bool fenced = false;
  bool stamped = false;  // whether the clock is read around every operation
};

// One thread's queries and answers. They are aligned so that no two threads share a cache line.
class alignas(128) SignupWorkload::Client {
 public:
  Client(const SharedKeys& stream, std::size_t position, bool exact)
      : stream_(stream), position_(position), exact_(exact) {}

  // Fills the chunk with this many lookups and no registration.
  void stage_lookups(std::size_t count) {
    queries_.clear();
    while (queries_.size() < count) add_lookup();
    point_at_queries();
  }

  // Fills the chunk with lookups and the registrations of the `wanted` names.
  void stage_signups(KeySpan names) {
    queries_.clear();
    for (const std::size_t name : wanted) {
      for (std::size_t i = 1; i < kOperationsPerRegistration; ++i) add_lookup();
      add(Operation::insert, names[name], true);
    }
    point_at_queries();
  }

  void run(Subject& subject, const Timing& timing) {
    stamp_count_ = timing.stamped ? queries_.size() + 1 : 0;
    const Chunk chunk{.keys = Keys(keys_).first(queries_.size()),
                      .answers = answers_,
                      .fenced = timing.fenced,
                      .stamps = std::span(stamps_).first(stamp_count_)};
    fence();
    start = Clock::now();
    subject.apply(chunk, operations_.data());
    fence();
    end = Clock::now();
  }

  void check_lookups() const {
    for (std::size_t i = 0; i < queries_.size(); ++i) {
      if (operations_[i] == Operation::lookup && answers_[i] != truth_[i] && (exact_ || truth_[i]))
        fail("it answered wrongly");
    }
  }

  // Returns what the insert of wanted[i] returned.
  bool won(std::size_t i) const { return answers_[(i + 1) * kOperationsPerRegistration - 1]; }

  // Adds the chunk's operations and their latencies to the pass.
  void add_to(Pass& pass) const {
    pass.operations += queries_.size();
    for (std::size_t i = 1; i < stamp_count_; ++i)
      pass.latencies.add(std::chrono::nanoseconds(stamps_[i] - stamps_[i - 1]).count());
  }

  std::vector<std::size_t> wanted;  // the numbers of the names that it registers in this step
  Clock::time_point start;
  Clock::time_point end;

 private:
  void add_lookup() {
    if (++position_ == stream_.truth.size()) position_ = 0;
    add(Operation::lookup, stream_.keys[position_], stream_.truth[position_] != 0);
  }

  void add(Operation operation, std::string_view key, bool truth) {
    const std::size_t i = queries_.size();
    operations_[i] = operation;
    truth_[i] = truth;
    answers_[i] = !truth;  // An answer that the subject fails to write is then a wrong one.
    queries_.push_back(key);
  }

  void point_at_queries() {
    for (std::size_t i = 0; i < queries_.size(); ++i) keys_[i] = queries_[i];
  }

  const SharedKeys& stream_;
  std::size_t position_;
  bool exact_;

  KeyList queries_;
  std::array<std::string_view, kLargestChunk> keys_;
  std::array<Operation, kLargestChunk> operations_{};
  std::array<bool, kLargestChunk> truth_{};
  std::array<bool, kLargestChunk> answers_{};
  std::array<Clock::time_point, kLargestChunk + 1> stamps_;
  std::size_t stamp_count_ = 0;
};

SignupWorkload::SignupWorkload(Builder build, const Contender& contender, KeySpan present,
                               int stream)
    : build_(std::move(build)),
      contender_(contender),
      present_(present),
      stream_(stream),
      all_names_(
          stream_.keys.subspan(stream_.truth.size(), stream_.keys.size() - stream_.truth.size())) {
  const std::size_t mean_length = stream_.keys.byte_size() / stream_.keys.size() + 1;
  most_registrations_ = std::clamp<std::size_t>(
      kChunkBytes / mean_length / kOperationsPerRegistration, 1, kMostRegistrations);
}

SignupWorkload::~SignupWorkload() = default;

Pass SignupWorkload::pass(const PassRequest& request) {
  while (std::ssize(clients_) < request.threads) {
    clients_.push_back(std::make_unique<Client>(
        stream_, first_query(clients_.size(), stream_.truth.size()), contender_.exact));
  }
  const double warm_up = request.refill_seconds + request.seconds / 8;
  if (request.mode != Mode::serial) return measure(request, {request.seconds, warm_up});
  const double half = request.seconds / 2;
  Pass pass = measure(request, {half, warm_up, true});
  const Pass stamped = measure(request, {half, half / 8, true, true});
  pass.latencies = stamped.latencies;
  pass.cpu_share = std::min(pass.cpu_share, stamped.cpu_share);
  return pass;
}

// A small structure is out of names within microseconds, and building it takes far longer. So a
// pass may end early, but only once it has used up a whole structure.
Pass SignupWorkload::measure(const PassRequest& request, Timing timing) {
  const double patience = 8 * timing.seconds;
  const auto start = Clock::now();
  Pass pass;
  CpuTotal used;
  for (bool has_built = false; used.wall_seconds < timing.seconds;) {
    if (is_out_of_names(request.threads)) {
      if (std::exchange(has_built, true) && seconds_since(start) > patience) break;
      const auto build_start = Clock::now();
      rebuild();
      // The structure is now in the caches of one CPU at the most.
      timing.warm_up_seconds = std::min(seconds_since(build_start) / 2, request.seconds);
    }
    run_steps(request, timing, pass, used);
  }
  used.charge(pass, request.threads, request.cpu_turn);
  return pass;
}

void SignupWorkload::rebuild() {
  check_nothing_is_lost();
  subject_.reset();
  // Else this structure would reuse the last one's freed nodes, in the order that they were freed.
  malloc_trim(0);
  const std::size_t room = room_for_names(present_.size(), all_names_.size());
  if (next_name_ + room > all_names_.size()) next_name_ = 0;
  names_ = all_names_.subspan(next_name_, room);
  next_name_ += room;
  names_dealt_ = 0;
  subject_ = build_(present_.size() + room);
}

void SignupWorkload::check_nothing_is_lost() const {
  if (!subject_) return;
  if (!finds_all(*subject_, contender_, names_.subspan(0, names_dealt_)) ||
      !finds_all(*subject_, contender_, present_)) {
    fail("it lost a key");
  }
}

bool SignupWorkload::is_out_of_names(std::size_t threads) const {
  return !subject_ || (names_dealt_ > 0 && names_dealt_ + threads > names_.size());
}

// Warms up with lookups, and then runs steps until the time is up or the names run out.
void SignupWorkload::run_steps(const PassRequest& request, const Timing& timing, Pass& pass,
                               CpuTotal& used) {
  const auto threads = static_cast<std::size_t>(request.threads);
  SpinBarrier barrier(request.threads);
  Clock::time_point start;
  bool goes_on = true;

  const auto begin = [&] {
    deal_names(threads);
    start = Clock::now();
  };
  const auto conclude_step = [&] {
    check_winners(threads);
    const double seconds = step_seconds(threads);
    pass.seconds += seconds;
    resize_steps(seconds / request.seconds);
    goes_on =
        !is_out_of_names(threads) && used.wall_seconds + seconds_since(start) < timing.seconds;
    if (goes_on) deal_names(threads);
  };

  struct Part {
    Pass pass;
    CpuUse start;
    CpuUse end;
  };
  const auto work = [&](Client& client, const Client& neighbour) {
    const auto warm_up_start = Clock::now();
    do {
      client.stage_lookups(registrations_ * kOperationsPerRegistration);
      client.run(*subject_, timing);
      client.check_lookups();
    } while (seconds_since(warm_up_start) < timing.warm_up_seconds);

    Part part;
    if (!barrier.arrive_and_wait(begin)) return part;
    part.start = CpuUse::now();
    while (goes_on) {
      const std::vector<std::size_t> neighbours_names = neighbour.wanted;
      client.stage_signups(names_);
      if (!barrier.arrive_and_wait()) break;
      client.run(*subject_, timing);
      if (!barrier.arrive_and_wait(conclude_step)) break;
      client.check_lookups();
      client.add_to(part.pass);
      for (const std::size_t name : neighbours_names) {
        if (!subject_->contains(names_[name])) fail("it lost a key");
      }
    }
    part.end = CpuUse::now();
    return part;
  };

  const std::vector<Part> parts = on_threads(threads, request.cpu_turn, [&](std::size_t thread) {
    try {
      return work(*clients_[thread], *clients_[(thread + 1) % threads]);
    } catch (...) {
      barrier.abandon();
      throw;
    }
  });
  for (const Part& part : parts) {
    pass.operations += part.pass.operations;
    pass.latencies.merge(part.pass.latencies);
    used.add(part.start, part.end);
    used.wall_seconds +=
        std::chrono::duration<double>(part.end.time - part.start.time).count() / request.threads;
  }
}

// Gives each thread its names for the next step. Every tenth time is a contest, in which the
// threads get one name for each two of them. Who is paired with whom changes with each contest.
void SignupWorkload::deal_names(std::size_t threads) {
  for (std::size_t thread = 0; thread < threads; ++thread) clients_[thread]->wanted.clear();
  for (std::size_t i = 0; i < registrations_ && !is_out_of_names(threads); ++i, ++deals_) {
    const bool is_contest = deals_ % kRegistrationsPerContest == 0;
    const std::size_t first = deals_ / kRegistrationsPerContest;
    for (std::size_t place = 0; place < threads; ++place) {
      // If there are more threads than names, the rest all want the last one.
      const bool shares = (is_contest && place % 2 == 1) || names_dealt_ == names_.size();
      if (!shares) ++names_dealt_;
      clients_[(first + place) % threads]->wanted.push_back(names_dealt_ - 1);
    }
  }
}

// A filter's insert tells only whether it had room, so there every thread must win.
void SignupWorkload::check_winners(std::size_t threads) const {
  std::vector<bool> has_winner;  // by how long ago the name was dealt
  for (const auto& client : std::span(clients_).first(threads)) {
    for (std::size_t i = 0; i < client->wanted.size(); ++i) {
      const std::size_t age = names_dealt_ - 1 - client->wanted[i];
      if (age >= has_winner.size()) has_winner.resize(age + 1);
      if (!contender_.exact && !client->won(i)) fail("it refused a new name");
      if (!client->won(i)) continue;
      if (contender_.exact && has_winner[age]) fail("it gave one name to two threads");
      has_winner[age] = true;
    }
  }
  if (std::ranges::count(has_winner, false) > 0) fail("it refused a new name");
}

double SignupWorkload::step_seconds(std::size_t threads) const {
  Clock::time_point start = Clock::time_point::max();
  Clock::time_point end = Clock::time_point::min();
  for (const auto& client : std::span(clients_).first(threads)) {
    start = std::min(start, client->start);
    end = std::max(end, client->end);
  }
  return std::chrono::duration<double>(end - start).count();
}

// Steps are long, so that little of them goes to waiting for the last thread. They stay a part of a
// pass, so that it ends on time however slow the subject.
void SignupWorkload::resize_steps(double share_of_pass) {
  if (share_of_pass < 1.0 / 8) registrations_ = std::min(2 * registrations_, most_registrations_);
  if (share_of_pass > 1.0 / 2) registrations_ -= registrations_ / 2;
}

}  // namespace memberbench
