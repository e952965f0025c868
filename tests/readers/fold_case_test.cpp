#include "structures/fold_case.h"

#include <gtest/gtest.h>

namespace memberbench {
namespace {

TEST(FoldCase, MakesOneNameOfEachSpelling) {
  for (const char* name : {"strasse", " Strasse\t", "STRAßE", "Ｓｔｒａｓｓｅ", "\u00a0strasse"})
    EXPECT_EQ(fold_case(name), "strasse") << name;
  EXPECT_EQ(fold_case(""), "");
  EXPECT_EQ(fold_case("Latin-1 \xe9"), std::nullopt);
}

TEST(FoldCase, TreatsAsciiAsIcuDoes) {
  for (int code = 0; code < 128; ++code) {
    const std::string key{'<', static_cast<char>(code), '>'};
    EXPECT_EQ(fold_case(key), detail::fold_unicode(key)) << code;
  }
}

}  // namespace
}  // namespace memberbench
