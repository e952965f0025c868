#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "benchmarks/system/shared_keys.h"
#include "benchmarks/worker/threads.h"

namespace memberbench {

// The signup workload: each thread does nine lookups to one registration, which inserts a new name.
//
// The threads work in steps of one chunk each. They start a step together, so two that want the
// same name at the same place in their chunks do race for it. A step's time runs from the first
// thread's start to the last one's end. Queries are copied and answers checked between steps.
//
// When the structure has grown by a sixteenth, it is built anew. Erasing the names would be
// quicker, but would leave tombstones in some tables, and in others a free slot for each name.
class SignupWorkload {
 public:
  // Builds the structure from the dataset's keys, with room for `capacity` keys in all.
  using Builder = std::function<std::unique_ptr<Subject>(std::size_t capacity)>;

  // `stream` is the descriptor of the workload's stream.
  SignupWorkload(Builder build, const Contender& contender, KeySpan present, int stream);
  ~SignupWorkload();

  // Times one pass. It throws if an answer is wrong.
  Pass pass(const PassRequest& request);

  // Throws unless the structure still has the dataset's keys and every name that was registered.
  void check_nothing_is_lost() const;

 private:
  class Client;
  struct Timing;

  Pass measure(const PassRequest& request, Timing timing);
  void rebuild();
  bool is_out_of_names(std::size_t threads) const;
  void run_steps(const PassRequest& request, const Timing& timing, Pass& pass, CpuTotal& used);
  void deal_names(std::size_t threads);
  void check_winners(std::size_t threads) const;
  double step_seconds(std::size_t threads) const;
  void resize_steps(double share_of_pass);

  Builder build_;
  const Contender& contender_;
  KeySpan present_;
  SharedKeys stream_;
  KeySpan all_names_;
  std::size_t most_registrations_;  // of one thread in one step
  std::size_t registrations_ = 1;   // of one thread in the next step, if the names last
  std::vector<std::unique_ptr<Client>> clients_;  // one for each thread

  std::unique_ptr<Subject> subject_;
  std::size_t next_name_ = 0;  // in all_names_, for the next structure
  KeySpan names_;              // those that this structure has room for
  std::size_t names_dealt_ = 0;
  std::size_t deals_ = 0;  // how often every thread has been dealt a name
};

}  // namespace memberbench
