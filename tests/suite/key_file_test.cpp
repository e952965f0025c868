#include "memberbench/datasets/key_file.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "memberbench/datasets/input_error.h"
#include "memberbench/datasets/key_text.h"
#include "scratch.h"

namespace memberbench::test {
namespace {

using namespace std::string_literals;
using Strings = std::vector<std::string>;

Strings read(std::string_view bytes, KeyFile file, Reading& reading) {
  const Scratch scratch;
  file.path = scratch.write(file.path.empty() ? "keys" : file.path, bytes);
  const KeyList keys = read_queries(file, reading);
  const auto views = keys.span().views();
  return {views.begin(), views.end()};
}

Strings read(std::string_view bytes, const KeyFile& file = {}) {
  Reading reading;
  return read(bytes, file, reading);
}

std::string refusal(std::string_view bytes, const KeyFile& file = {}) {
  try {
    read(bytes, file);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

void expect_refusal(std::string_view bytes, const KeyFile& file, std::string_view cause) {
  const std::string message = refusal(bytes, file);
  EXPECT_NE(message.find(cause), std::string::npos) << message;
}

TEST(KeyFile, ReadsTheSameKeysHoweverTheyWereSaved) {
  const std::vector<std::string> clean{"ann", "b\xc3\xa9 b"};
  for (const std::string& saved :
       {"ann\nb\xc3\xa9 b\n"s, "ann\r\nb\xc3\xa9 b\r\n"s, "ann\rb\xc3\xa9 b"s,
        "\xef\xbb\xbf"
        "ann\nb\xc3\xa9 b"s,
        "\n  ann\t\n \n\nb\xc3\xa9 b \n\n"s,
        "\xff\xfe"
        "a\0n\0n\0\r\0\n\0b\0\xe9\0 \0b\0"s,
        "\xfe\xff\0a\0n\0n\0\n\0b\0\xe9\0 \0b"s}) {
    EXPECT_EQ(read(saved), clean) << testing::PrintToString(saved);
  }
}

TEST(KeyFile, KeepsOtherBytesAsTheyAre) {
  EXPECT_EQ(read("+/v8x\na\0b\n\xe9\nAnn\n"s), (std::vector{"+/v8x"s, "a\0b"s, "\xe9"s, "Ann"s}));
}

TEST(KeyFile, NamesTheCauseOfARefusal) {
  EXPECT_NE(refusal("").find("no keys"), std::string::npos);
  EXPECT_NE(refusal(" \r\n\n").find("no keys"), std::string::npos);
  EXPECT_NE(refusal("a\r\n\r\n" + std::string(65'536, 'x')).find("line 3 "), std::string::npos);
  EXPECT_EQ(refusal(std::string(65'535, 'x') + " \r\n"), "accepted");
  EXPECT_NE(refusal("PK\x03\x04...").find("workbook"), std::string::npos);
  EXPECT_NE(refusal("\x1f\x8b\x08\0\0\0\0\0\0\x03KL"s).find("gzip"), std::string::npos);
  EXPECT_NE(refusal("\xff\xfe"
                    "a\0b"s)
                .find("encoding"),
            std::string::npos);
}

TEST(KeyFile, FoldsCaseAndUnicodeOnRequest) {
  const KeyFile folding{.fold_case = true};
  EXPECT_EQ(read("ANN\nＡｎｎ\nStraße\nJose\u0301\nJOS\u00c9\n\u00a0ann\u00ad\n", folding),
            (Strings{"ann", "ann", "strasse", "jos\u00e9", "jos\u00e9", "ann"}));
  expect_refusal("ann\nJos\xe9\n", folding, "line 2 is not UTF-8");
}

TEST(Table, GivesTheSameKeysHoweverItWasSaved) {
  for (const char* saved : {
           "id,name\n1,ann\n2,\"b, \"\"c\"\"\"\n",
           "id;NAME;score\r\n1;ann;1,5\r\n2;\"b, \"\"c\"\"\";2,5",
           "Name\tnote\nann\t5\" disk\nb, \"c\"\t\n",
           "sep=;\nid;name\n1;ann\n2;b, \"c\"\n",
           "Members,,\nName,,\n,,\nid, name ,note\n1, ann ,\n,,\n\n2, \"b, \"\"c\"\"\" ,x,,\n",
           "name,note\nann,\"two\nlines\"\n\"b, \"\"c\"\"\"\n",
           "name\nann\n\"b, \"\"c\"\"\"\n",
           "\xef\xbb\xbf\"name\",\"id\"\r\"ann\",1\r\"b, \"\"c\"\"\"\r",
       }) {
    EXPECT_EQ(read(saved, {.column = "name"}), (Strings{"ann", "b, \"c\""})) << saved;
  }
}

TEST(Table, MayHoldItsColumnsNameAsAKey) {
  for (const char* saved : {"name\nann\nname\n", ",name\n0,ann\n1,name\n", "name,\nann,\nname,\n"})
    EXPECT_EQ(read(saved, {.column = "name"}), (Strings{"ann", "name"})) << saved;
}

TEST(Table, HasNoColumnByItsTitle) {
  for (const char* title : {"Names\n", "Names,\n"})
    expect_refusal(title + "id,name\n1,ann\n"s, {.column = "names"}, "columns are 'id', 'name'");
}

TEST(Table, WithoutAHeaderHasNumberedColumns) {
  EXPECT_EQ(read("1,ann\n2,bob\n", {.column = "2"}), (Strings{"ann", "bob"}));
}

TEST(Table, IsNotTakenForAList) {
  expect_refusal("Members\n\nid;name\n1;ann\n2;bob\n", {}, "columns 'id', 'name'; choose");
  expect_refusal("name\nann\n", {.path = "one.CSV"}, "columns 'name'; choose");
  EXPECT_EQ(read("a,b\nc,d\n", {.whole_lines = true}), (Strings{"a,b", "c,d"}));
  EXPECT_EQ(read("a,b\nc\n\td\t\ne;f\n"), (Strings{"a,b", "c", "d", "e;f"}));
}

TEST(Table, OfQueriesMayBeAListInstead) {
  const KeyFile queries{.column = "name", .column_is_optional = true};
  EXPECT_EQ(read("ann\nname\nbob\n", queries), (Strings{"ann", "name", "bob"}));
  EXPECT_EQ(read("Name\nann\n", queries), Strings{"ann"});
  expect_refusal("id,nick\n1,ann\n", queries, "no column 'name'");
}

TEST(Table, NamesTheLineOfARefusal) {
  const KeyFile name{.column = "name"};
  const std::string start = "note,name\r\n\"two\r\nlines\",ann\r\n\r\n";
  expect_refusal(start + "x,bob,extra\r\n", name, "line 5 has more than the table's 2 fields");
  expect_refusal(start + "\"x,bob\r\n", name, "line 5 has a quote that is never closed");
  expect_refusal(start + "x,\"b\nob\"\r\n", name, "line 5 has a line break");
  expect_refusal(start + "x," + std::string(65'536, 'x'), name, "line 5 is longer");
  expect_refusal(start + std::string(17 << 20, 'x'), name, "line 5 has a field of over");
  expect_refusal(start, {.column = "nick"}, "no column 'nick'; its columns are 'note', 'name'");
  expect_refusal("NAME,Name\nann,bob\n", name, "columns 1 and 2 are both named");
}

TEST(Reading, CountsWhatWasDropped) {
  for (const auto& [saved, column] :
       {std::pair{"a\r\n\r\n bcd\r\n \r\nef \r\na\r\n", ""},
        {"k,n\r\na,1\r\n\r\n bcd,2\r\n,3\r\nef ,4\r\na, 5\r\n", "k"}}) {
    Reading reading;
    read(saved, {.column = column}, reading);
    EXPECT_EQ(std::tuple(reading.keys, reading.blank_rows, reading.trimmed_rows, reading.shortest,
                         reading.longest),
              std::tuple(4, 2, 2, 1, 3));
  }
}

TEST(Table, ReadsBackWhateverWasWritten) {
  EXPECT_TRUE(rc::check([] {
    const char delimiter = *rc::gen::element(',', ';', '\t');
    const std::string row_end = *rc::gen::element("\n"s, "\r\n"s, "\r"s);
    const int width = *rc::gen::inRange(1, 5);
    const int column = *rc::gen::inRange(0, width);
    const auto text = rc::gen::container<std::string>(rc::gen::elementOf("ab \t,;\"\0\xff"s));

    std::string saved;
    const auto add = [&](int place, const std::string& field) {
      const bool quotes =
          field.find_first_of(width == 1 ? ",;\t\""s : std::string{delimiter, '"'}) !=
          std::string::npos;
      if (quotes) saved += '"';
      for (const char byte : field) saved.append(byte == '"' ? 2 : 1, byte);
      if (quotes) saved += '"';
      saved += place + 1 < width ? std::string(1, delimiter) : row_end;
    };
    for (int place = 0; place < width; ++place) add(place, "c" + std::to_string(place));
    Strings keys;
    for (int rows = *rc::gen::inRange(1, 30); rows > 0; --rows) {
      for (int place = 0; place < width; ++place) {
        const std::string field = "k" + *text;
        add(place, field);
        if (place == column) keys.emplace_back(trimmed(field));
      }
    }
    RC_ASSERT(read(saved, {.column = "C" + std::to_string(column)}) == keys);
  }));
}

}  // namespace
}  // namespace memberbench::test
