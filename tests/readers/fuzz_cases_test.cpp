// The fuzzers' seeds, and every input with which they once found a fault.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "../fuzz/readers.h"

namespace memberbench::test {
namespace {

void replay(const char* name, void (*reader)(std::string_view)) {
  int cases = 0;
  const auto folder = std::filesystem::path(__FILE__).parent_path() / "../fuzz" / name;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::ostringstream bytes;
    bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    EXPECT_NO_THROW(reader(bytes.str())) << entry.path();
    ++cases;
  }
  EXPECT_GT(cases, 0);
}

TEST(FuzzCases, Keys) { replay("keys", fuzz::keys); }
TEST(FuzzCases, Sizes) { replay("sizes", fuzz::sizes); }
TEST(FuzzCases, Results) { replay("results", fuzz::results); }

}  // namespace
}  // namespace memberbench::test
