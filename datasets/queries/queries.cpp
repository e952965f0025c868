#include "datasets/queries/queries.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "datasets/random.h"
#include "datasets/seen_keys.h"
#include "structures/hash.h"

namespace memberbench {
namespace {

class StreamMaker {
 public:
  StreamMaker(Workload workload, const KeySet& set, const StreamOptions& options)
      // Seeded by the workload's name, so that a stream stays as it is when others are added.
      : set_(set), random_(xxh3(name(workload), options.seed)) {}

  Stream sample(double hit_rate) {
    while (!full()) {
      const bool hit = random_.fraction() < hit_rate;
      add(hit ? random_.pick(set_.present) : set_.absent[random_.below(set_.lookalikes)], hit);
    }
    return std::move(stream_);
  }

  // Rank r is drawn with a chance close to 1 / r, among the present and among the absent keys.
  Stream zipf(double hit_rate) {
    while (!full()) {
      const bool hit = random_.fraction() < hit_rate;
      const std::size_t count = hit ? set_.present.size() : set_.lookalikes;
      const auto rank =
          static_cast<std::size_t>(std::pow(static_cast<double>(count + 1), random_.fraction()));
      // A prime above any count scatters the ranks, so popular keys were not inserted together.
      constexpr std::uint64_t kScatter = 2'147'483'647;
      add((hit ? set_.present : set_.absent)[rank * kScatter % count], hit);
    }
    return std::move(stream_);
  }

  // An edit that lands on another present key stays in the stream, as a hit.
  Stream near_miss() {
    KeyList queries;
    while (!stream_is_full(queries)) queries.push_back(edited(random_.pick(set_.present)));
    return judged(queries);
  }

  Stream judged(const KeyList& queries) {
    const SeenKeys present(set_.present.span());
    for (std::size_t i = 0; i < queries.size(); ++i) add(queries[i], present.contains(queries[i]));
    return std::move(stream_);
  }

  // Returns prefixes of present keys, cut at any length. The truth comes from a plain sort and a
  // merge.
  Stream prefix() {
    while (!full()) {
      const std::string_view key = random_.pick(set_.present);
      add(key.substr(0, 1 + random_.below(key.size())), 0);
    }
    std::vector<std::string_view> keys = set_.present.span().views();
    std::sort(keys.begin(), keys.end());
    std::vector<std::uint32_t> order(stream_.keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](std::uint32_t a, std::uint32_t b) { return stream_.keys[a] < stream_.keys[b]; });
    std::size_t first = 0;
    std::string lines;
    for (const std::uint32_t query : order) {
      const std::string_view prefix = stream_.keys[query];
      while (keys[first] < prefix) ++first;
      lines.clear();
      const std::size_t end = std::min(first + kCompletions, keys.size());
      for (std::size_t i = first; i < end && keys[i].starts_with(prefix); ++i) {
        lines.append(keys[i]).push_back('\n');
      }
      stream_.truth[query] = completions_digest(lines);
    }
    return std::move(stream_);
  }

  // Returns fresh permutations of the keys, one after another.
  Stream erase() {
    std::vector<std::uint32_t> order(set_.present.size());
    std::iota(order.begin(), order.end(), 0);
    while (!full()) {
      random_.shuffle(order);
      for (std::size_t i = 0; i < erase_period(order.size()) && !full(); ++i) {
        add(set_.present[order[i]], 1);
      }
    }
    return std::move(stream_);
  }

  // Returns half lookups, a quarter erases of random members, a quarter inserts of other keys, in
  // random order. An insert follows each erase, so the set never grows past its first size.
  Stream churn(double hit_rate) {
    const std::size_t present = set_.present.size();
    std::vector<std::uint32_t> members(present);
    std::vector<std::uint32_t> others(set_.lookalikes);
    std::iota(members.begin(), members.end(), 0);
    std::iota(others.begin(), others.end(), present);
    const auto key = [&](std::uint32_t id) {
      return id < present ? set_.present[id] : set_.absent[id - present];
    };
    const auto move_one = [&](auto& from, auto& to, Op op) {
      std::swap(from[random_.below(from.size())], from.back());
      add(key(from.back()), churn_step(op, true));
      to.push_back(from.back());
      from.pop_back();
    };
    while (!full()) {
      if (random_.percent(50)) {
        const bool hit = random_.fraction() < hit_rate && !members.empty();
        add(key(random_.pick(hit ? members : others)), churn_step(Op::lookup, hit));
      } else if (members.size() == present) {
        move_one(members, others, Op::erase);
      } else {
        move_one(others, members, Op::insert);
      }
    }
    return std::move(stream_);
  }

  // The absent keys at even places are the names, and those at odd places are looked up. A tiny
  // file has too few lookalikes, so some of its other absent keys are taken too.
  Stream signup(double hit_rate) {
    constexpr std::size_t kLeastAbsent = 1024;
    const std::size_t absent =
        std::min(std::max(set_.lookalikes, kLeastAbsent), set_.absent.size());
    while (!full()) {
      const bool hit = random_.fraction() < hit_rate || absent == 1;
      add(hit ? random_.pick(set_.present) : set_.absent[2 * random_.below(absent / 2) + 1], hit);
    }
    std::vector<std::uint32_t> order((absent + 1) / 2);
    std::iota(order.begin(), order.end(), 0);
    random_.shuffle(order);  // Generated keys get longer as the short ones are used up.
    for (const std::size_t i : order) stream_.keys.push_back(set_.absent[2 * i]);
    return std::move(stream_);
  }

 private:
  bool full() const { return stream_is_full(stream_.keys); }

  void add(std::string_view key, std::uint64_t truth) {
    stream_.keys.push_back(key);
    stream_.truth.push_back(truth);
  }

  std::string edited(std::string_view original) {
    std::string key(original);
    const std::size_t at = random_.below(key.size());
    if (set_.type != KeyType::text) {  // One hex digit is wrong, and the width stays.
      const auto change = 1 + random_.below(15);
      key[at] = static_cast<char>(key[at] ^ change << 4 * random_.below(2));
      return key;
    }
    const std::string_view donor = random_.pick(set_.present);
    const char byte = random_.pick(donor);
    const auto edit = random_.below(5);
    if (edit == 0) {
      key.insert(at, 1, byte);
    } else if (edit == 1 && key.size() > 1) {
      key.erase(at, 1);
    } else if (edit == 2 && key[at] != byte) {
      key[at] = byte;
    } else if (edit == 3 && at > 0 && key[at] != key[at - 1]) {
      std::swap(key[at], key[at - 1]);
    } else {
      key += std::to_string(random_.skewed_below(100));
    }
    return key;
  }

  const KeySet& set_;
  Random random_;
  Stream stream_;
};

}  // namespace

std::uint64_t completions_digest(std::string_view lines) { return xxh3(lines); }

Stream make_stream(Workload workload, const KeySet& set, const StreamOptions& options) {
  StreamMaker maker(workload, set, options);
  switch (workload) {
    case Workload::hit:
      return maker.sample(1);
    case Workload::miss:
      return maker.sample(0);
    case Workload::mixed:
      return maker.sample(options.hit_rate);
    case Workload::near_miss:
      return maker.near_miss();
    case Workload::zipf:
      return maker.zipf(options.hit_rate);
    case Workload::replay:
      return maker.judged(*options.replay);
    case Workload::prefix:
      return maker.prefix();
    case Workload::erase:
      return maker.erase();
    case Workload::churn:
      return maker.churn(options.hit_rate);
    case Workload::signup:
      return maker.signup(options.hit_rate);
    case Workload::insert:
      break;
  }
  return {};
}

}  // namespace memberbench
