// What every contender must do. Each test runs over all that are registered.

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <future>

#include "benchmarks/catalog/listing.h"
#include "keys.h"

namespace memberbench {

// A contender with values for its parameters.
struct Tested : Contender {
  std::unique_ptr<Subject> build(Keys keys, const Options& options) const {
    return make(keys, options, values);
  }

  bool is_store = false;
  Parameters values;
};

void PrintTo(const Tested& contender, std::ostream* out) { *out << contender.name; }

namespace test {
namespace {

using namespace std::string_literals;

// A subject beside the set that it should hold. Each check returns what is wrong, or nothing.
class Modelled {
 public:
  Modelled(const Tested& contender, const Strings& keys, std::size_t capacity = 0)
      : contender_(contender), model_(keys.begin(), keys.end()) {
    // From a copy that is gone before the first lookup: the structure must own its bytes.
    Strings copy = keys;
    subject_ = contender.build(
        views(copy),
        {.capacity = !contender.exact || contender.is_store ? capacity : 0, .seed = 7});
    for (std::string& key : copy) std::ranges::fill(key, '?');
  }

  std::string look_up(Keys keys) const {
    const auto singly = std::make_unique<bool[]>(keys.size());
    const auto batched = std::make_unique<bool[]>(keys.size());
    subject_->look_up({.keys = keys, .answers = {singly.get(), keys.size()}});
    for (std::size_t i = 0; i < keys.size(); ++i) batched[i] = !singly[i];
    subject_->look_up_batch(keys, {batched.get(), keys.size()});
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const bool present = model_.contains(keys[i]);
      if (singly[i] != present && (present || contender_.exact)) return fault("lookup", keys[i]);
      if (batched[i] != singly[i]) return fault("batch lookup", keys[i]);
    }
    return "";
  }

  std::string search(std::string_view prefix, std::size_t most) const {
    if (!contender_.can("prefix")) return "";
    const bool same =
        first_with_prefix(*subject_, prefix, most) == first_with_prefix(model_, prefix, most);
    return same ? "" : fault("prefix search", prefix);
  }

  // A filter counts each insert, and may only erase what it holds; so it is spared the rest.
  std::string change(Operation op, const std::string& key) {
    if (!(op == Operation::insert ? contender_.can("insert") : contender_.can("erase"))) return "";
    const bool changes =
        op == Operation::insert ? model_.insert(key).second : model_.erase(key) > 0;
    if (!changes && !contender_.exact) return "";
    return subject_->apply(op, key) == changes
               ? ""
               : fault(op == Operation::insert ? "insert" : "erase", key);
  }

  std::string audit() const { return look_up(views(model_)) + search("", SIZE_MAX); }

 private:
  static std::string fault(const char* what, std::string_view key) {
    return what + " of "s + testing::PrintToString(key.substr(0, 200)) + " is wrong\n";
  }

  const Tested& contender_;
  Model model_;
  std::unique_ptr<Subject> subject_;
};

class Conformance : public testing::TestWithParam<Tested> {
 protected:
  static bool can_hold(const std::string& key) {
    try {
      GetParam().build(views(Strings{key}), {});
      return true;
    } catch (const CannotHold&) {
      return false;
    }
  }

  static std::string_view alphabet() { return kAwkwardBytes.substr(can_hold("a\0"s) ? 0 : 1); }

  // Stores, and those whose inserts or lookups take linear time, get fewer keys.
  static std::size_t many() {
    if (GetParam().is_store) return 600;
    return GetParam().name == "linear_scan" || GetParam().name == "sorted_vector" ? 1500 : 30'000;
  }

  // Every subset's worth of edge cases: each key alone, and all but each key, built and inserted.
  static void expect_told_apart(Strings keys) {
    const Strings queries = keys;
    std::erase_if(keys, [](const std::string& key) { return !can_hold(key); });
    for (std::size_t i = 0; i < keys.size(); ++i) {
      Strings others = keys;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
      for (const Strings& start : {Strings{keys[i]}, others}) {
        Modelled set(GetParam(), start);
        std::string faults = set.look_up(views(queries));
        for (const std::string& key : queries) faults += set.search(key, SIZE_MAX);
        for (const std::string& key : keys) faults += set.change(Operation::insert, key);
        faults += set.change(Operation::erase, keys[i]);
        EXPECT_EQ(faults + set.look_up(views(queries)) + set.audit(), "");
      }
    }
  }
};

TEST_P(Conformance, HoldsNothingWhenEmpty) {
  Modelled set(GetParam(), {});
  EXPECT_EQ(set.look_up(views(Strings{"", "a", "abcdefgh", std::string(40, 'x')})) + set.audit(),
            "");
  EXPECT_EQ(set.look_up({}), "");
  EXPECT_EQ(set.change(Operation::erase, "a"), "");
}

TEST_P(Conformance, TellsAKeyFromItsPrefixes) {
  expect_told_apart({"tester", "test", "teste", "t", "testers"});
}

TEST_P(Conformance, TakesAnyBytes) {
  expect_told_apart({"", "\0"s, "\0\0\0\0"s, "aa", "aa\0"s, "a\0a"s, "\xff", "\xff\xff\xff\xff\xff",
                     "\x80z", "Admin", "admin", "admin ", "'\"%_\\"});
}

TEST_P(Conformance, SeesEveryByteOfAKey) {
  Strings keys;
  Strings altered;
  for (std::size_t length = 1; length <= 70; ++length) {
    keys.emplace_back(length, 'k');
    for (std::size_t i = 0; i < length; ++i) altered.emplace_back(length, 'k')[i] = 'j';
  }
  EXPECT_EQ(Modelled(GetParam(), keys).look_up(views(altered)), "");
  const Modelled reversed(GetParam(), altered);
  EXPECT_EQ(reversed.look_up(views(keys)) + reversed.audit(), "");
}

TEST_P(Conformance, TakesTheLongestKeys) {
  const std::string longest(kMaxKeyLength, 'x');
  expect_told_apart({longest, longest.substr(1) + "y", "y" + longest.substr(1),
                     longest.substr(0, 255), longest.substr(0, 127)});
  EXPECT_EQ(Modelled(GetParam(), {"x", longest.substr(0, 16)})
                .look_up(views(Strings{longest + "x", longest + longest.substr(0, 17)})),
            "");
}

TEST_P(Conformance, TakesDeeplyNestedKeys) {
  Strings keys;
  const std::size_t deepest = GetParam().is_store ? 200 : 2500;
  for (std::size_t length = 1; length <= deepest; ++length) keys.emplace_back(length, 'n');
  Modelled set(GetParam(), keys);
  std::string faults = set.audit();
  for (std::size_t i = 0; i < keys.size(); i += 2) faults += set.change(Operation::erase, keys[i]);
  EXPECT_EQ(faults + set.look_up(views(keys)), "");
}

TEST_P(Conformance, CountsDuplicatesOnce) {
  Strings keys(1000, "same");
  keys.insert(keys.end(), 1000, "the same, at greater length");
  Modelled set(GetParam(), keys);
  EXPECT_EQ(set.audit(), "");
  EXPECT_EQ(set.change(Operation::erase, "same"), "");
  EXPECT_EQ(set.look_up(views(keys)), "");
}

TEST_P(Conformance, ReadsNothingOutsideAKey) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* pages =
      static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
  std::fill_n(pages + page, page / 2, 'a');
  std::fill_n(pages + page + page / 2, page / 2, 'z');
  std::vector<std::string_view> keys;
  for (std::size_t length = 1; length <= 140; ++length) {
    keys.emplace_back(pages + page, length);
    keys.emplace_back(pages + 2 * page - length, length);
  }
  const auto subject = GetParam().build(keys, {.capacity = 1000});
  std::array<bool, 280> found{};
  subject->look_up_batch(keys, found);
  EXPECT_EQ(std::ranges::count(found, true), found.size());
  for (const std::string_view key : keys) {
    EXPECT_TRUE(subject->contains(key));
    EXPECT_EQ(first_with_prefix(*subject, key, 1).size(), GetParam().can("prefix") ? 1 : 0);
    EXPECT_EQ(subject->apply(Operation::erase, key), GetParam().can("erase"));
    EXPECT_EQ(subject->apply(Operation::insert, key),
              GetParam().can("erase") || (GetParam().can("insert") && !GetParam().exact));
  }
  munmap(pages, 3 * page);
}

TEST_P(Conformance, TakesSequentialKeys) {
  Strings keys = numbered("user", many());
  const Modelled set(GetParam(), keys);
  EXPECT_EQ(
      set.audit() + set.look_up(views(numbered("user0", 1000))) + set.search("user12", SIZE_MAX),
      "");
}

TEST_P(Conformance, AnswersSeveralReadersAtOnce) {
  if (!GetParam().can("threads")) GTEST_SKIP();
  const Modelled set(GetParam(), numbered("reader", many() / 10));
  auto other = std::async(std::launch::async, [&] { return set.audit(); });
  EXPECT_EQ(set.audit(), "");
  EXPECT_EQ(other.get(), "");
}

// Large enough to burst leaves and double tables, and then down to nothing again.
TEST_P(Conformance, GrowsChurnsAndEmpties) {
  const std::string_view bytes = alphabet();
  Random random(3);
  Strings keys;
  while (keys.size() < many()) keys.push_back(tangled_key(random, bytes));
  Modelled set(GetParam(), Strings(keys.begin(), keys.begin() + std::ssize(keys) / 3), keys.size());
  std::string faults;
  for (const unsigned percent_inserts : {100, 50, 20}) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const Operation op = random.percent(percent_inserts) ? Operation::insert : Operation::erase;
      faults += set.change(op, random.pick(keys));
      if (i % 16 == 0) faults += set.search(tangled_key(random, bytes), 5);
    }
    faults += set.look_up(views(keys)) + set.audit();
  }
  for (const std::string& key : keys) faults += set.change(Operation::erase, key);
  faults += set.look_up(views(keys)) + set.audit();
  faults += set.change(Operation::insert, keys[0]);
  EXPECT_EQ((faults + set.audit()).substr(0, 2000), "");
}

TEST_P(Conformance, AgreesWithAModel) {
  const std::string bytes(alphabet());
  const bool takes_empty = can_hold("");
  const auto key = rc::gen::suchThat(
      rc::gen::apply(
          [&](std::size_t stem, const std::string& rest) {
            return std::string(stem, bytes[0]) + rest;
          },
          rc::gen::element<std::size_t>(0, 0, 12, 31),
          rc::gen::resize(5, rc::gen::container<std::string>(rc::gen::elementOf(bytes)))),
      [&](const std::string& each) { return takes_empty || !each.empty(); });
  EXPECT_TRUE(rc::check([&] {
    Modelled set(GetParam(), *rc::gen::container<Strings>(key), 1000);
    for (const std::string& each : *rc::gen::container<Strings>(key)) {
      RC_ASSERT(set.look_up(views(Strings{each})) + set.search(each, 3) == "");
      RC_ASSERT(set.change(*rc::gen::arbitrary<bool>() ? Operation::insert : Operation::erase,
                           each) == "");
    }
    RC_ASSERT(set.audit() == "");
  }));
}

// Each contender comes with its defaults, and again with every other value of each choice.
std::vector<Tested> available() {
  // Stores are run by tests/cli/test_given_servers.py, which saves each test a server's start.
  const bool stores = std::getenv("MEMBERBENCH_TEST_STORES") != nullptr;
  std::vector<Tested> all;
  for (const Listing& listing : builtin_listings()) {
    if (listing.is_store != stores || !listing.load) continue;
    const char* url = std::getenv(url_variable(listing.server).c_str());
    Tested tested{listing.load(listing.contender.name, listing.contender.family),
                  stores,
                  {{{"url", url == nullptr ? "" : url}, {"room", ""}}}};
    for (const Parameter& each : tested.parameters)
      tested.values.values[each.name] = each.default_value();
    all.push_back(tested);
    for (const Parameter& each : tested.parameters) {
      for (std::size_t i = 1; i < each.choices.size(); ++i) {
        all.emplace_back(tested).values.values[each.name] = each.choices[i];
        all.back().name += "_" + each.choices[i];
      }
    }
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(All, Conformance, testing::ValuesIn(available()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace test
}  // namespace memberbench
