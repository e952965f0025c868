

#include "datasets/key_files/key_file.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <csignal>
#include <regex>

#include "../suite/scratch.h"
#include "datasets/input_error.h"
#include "structures/keys.h"

namespace memberbench::test {
namespace {

using namespace std::string_literals;
using Strings = std::vector<std::string>;

const auto kIgnoredForGzip = std::signal(SIGPIPE, SIG_IGN);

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

TEST(KeyFile, DecodesKeysOfATypeFromAnyFormat) {
  // A double cannot hold the first number, and the second is a line feed as a byte.
  const Strings ids{u64_key(9'007'199'254'740'993), u64_key(10)};
  const KeyFile column{.column = "id", .key_type = KeyType::u64};
  EXPECT_EQ(read("9007199254740993\r\n\r\n 010\r\n", {.key_type = KeyType::u64}), ids);
  EXPECT_EQ(read("name;id\nann;\"9007199254740993\"\nbob;\\N\ncyd;10\n", column), ids);
  EXPECT_EQ(read(R"([{"id": 9007199254740993}, {"id": null}, {"id": "10"}])", column), ids);
  for (const std::string& line : {"urn:uuid:00000000-0000-0000-0000-000000000000\n"s,
                                  "{00000000-0000-0000-0000-000000000000}\n"s})
    EXPECT_EQ(read(line + line, {.key_type = KeyType::uuid}), Strings(2, std::string(16, '\0')));
}

TEST(KeyFile, NamesTheLineThatItCannotDecode) {
  expect_refusal("1\n\n-2\n", {.key_type = KeyType::u64}, "line 3 is negative");
  expect_refusal("id\n1\n", {.key_type = KeyType::u64}, "header, give its name to --column");
  expect_refusal("{\"id\":1}\n{\"id\":1.2e18}\n", {.column = "id", .key_type = KeyType::u64},
                 "line 2 has an exponent");
  expect_refusal("00ff\nff\n", {.key_type = KeyType::hex},
                 "line 2 has 2 hex digits, and the keys before it have 4");
  expect_refusal("ff\n", {.fold_case = true, .key_type = KeyType::hex}, "--fold-case is for text");
}

TEST(KeyFile, NamesTheCauseOfARefusal) {
  EXPECT_NE(refusal("").find("no keys"), std::string::npos);
  EXPECT_NE(refusal(" \r\n\n").find("no keys"), std::string::npos);
  EXPECT_NE(refusal("a\r\n\r\n" + std::string(65'536, 'x')).find("line 3 "), std::string::npos);
  EXPECT_EQ(refusal(std::string(65'535, 'x') + " \r\n"), "accepted");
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
    expect_refusal(title + "id,name\n1,ann\n"s, {.column = "names"}, "the columns 'id', 'name'");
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
  expect_refusal(start, {.column = "nick"}, "no column 'nick'; it has the columns 'note', 'name'");
  expect_refusal("NAME,Name\nann,bob\n", name, "columns 1 and 2 are both named");
}

// A file, how it is read, and either its keys or words that its refusal must hold.
struct Case {
  std::string saved;
  KeyFile file;
  Strings keys;
  std::string_view cause;
};

// Each case holds as it is, and with Windows line ends.
void expect_all(const std::vector<Case>& cases) {
  for (const auto& [saved, file, keys, cause] : cases) {
    for (const std::string& bytes : {saved, std::regex_replace(saved, std::regex("\n"), "\r\n")}) {
      SCOPED_TRACE(bytes);
      if (cause.empty()) {
        ASSERT_EQ(refusal(bytes, file), "accepted");
        EXPECT_EQ(read(bytes, file), keys);
      } else {
        expect_refusal(bytes, file, cause);
      }
    }
  }
}

const std::string kHash = "5BAA61E4C9B93F3F0682250B6CF8331B7EE68FD8";
const Strings kAnnBob{"ann", "bob"};
const Strings kDomains{"a.example", "b.example"};

TEST(List, NeedsNoOptionThoughItsKeysHoldPunctuation) {
  for (const Strings& keys : std::vector<Strings>{
           {"http://a.example/#x", "https://b.example:8080/y", "http://c.example/1"},
           {"https://a.example/?f=a|b", "https://b.example/?f=c|d"},
           {"2001:db8::1", "2001:db8:0:1:2:3:4:f", "fe80::ab"},
           {"[2001:db8::1]:443", "[2001:db8::2]:80"},
           {"10.0.0.1:8080", "a.example:443", "b.example:80"},
           {"00:1a:2b:3c:4d:5e", "01:1a:2b:3c:4d:55"},
           {"2027-01-02T10:00:00", "2027-01-03 11:30:00"},
           {"user:1", "user:2", "user:3"},
           {"sha256:" + kHash, "sha256:A" + kHash},
           {"auth0|5f7c", "auth0|6a1b"},
           {"#tag", "#other", "#2027"},
           {"#tag", "Ann Lee", "http://a.example/#x", "a|b", "c#"},
           {"Ann Lee", "Bob de Wit", "Cyd Ray"},
           {"12 Main Street", "7 High Road Flat #4"},
           {"Room 101", "Room 102"},
           {"[admin]", "{tag}", "!bang", "---x", "!"},
           {"Star Wars: A New Hope", "Alien: Covenant"},
       }) {
    std::string saved;
    for (const std::string& key : keys) saved += key + '\n';
    expect_all({{saved, {}, keys}});
  }
}

TEST(Table, MayHaveOtherSeparators) {
  const std::string counts = kHash + ":12\n0" + kHash + ":3\n";
  expect_all({
      {counts, {.column = "1"}, {kHash, "0" + kHash}},
      {counts, {}, {}, "with 2 columns; choose one with --column and --separator ':'"},
      {kHash + ":12\n", {}, {}, "--separator ':'"},
      {kHash + "  a.bin\n0" + kHash + "  b c.bin\n", {}, {}, "--separator space"},
      {"ann@example.com:x\nbob@example.com:y:z\n", {}, {}, "--separator ':'"},
      {"ann:x:1:1::/home/ann:/bin/sh\nbob:x:2:2::/:/bin/sh\n", {.column = "1"}, kAnnBob},
      {"1|ann\n2|bob\n", {.column = "2"}, kAnnBob},
      {"1|ann\n2|bob\n", {}, {}, "--separator '|'"},
      {"id|name\n1|ann\n2|bob\n", {.column = "name"}, kAnnBob},
      {"     12 ann\n      3 bob\n", {}, {}, "--separator space"},
      {"     12 ann\n      3 bob\n", {.column = "2", .separator = ' '}, kAnnBob},
      {"1~ann\n2~bob\n", {.column = "2"}, {}, "--separator"},
      {"1~ann\n2~bob\n", {.column = "2", .separator = '~'}, kAnnBob},
      {"1~ann\n2~bob\n", {.separator = '~'}, {}, "--column"},
      {"1,ann\n2,bob\n", {.column = "1", .separator = ';'}, {}, "not separated by ';'"},
      {"ann:x\nbob:y\n", {.column = "1"}, {}, "not clear whether ':' separate"},
      {"1|Lee, Ann\n2|Ray, Bob\n", {.column = "2"}, {}, "choose with --separator"},
      {"name\nann 1\nbob 2\n", {.column = "name"}, {"ann 1", "bob 2"}},
  });
}

TEST(Reading, ReportsOnlyASplitThatHappened) {
  Reading reading;
  read("ann\nbob\n", {.column = "1"}, reading);
  EXPECT_EQ(reading.place, "its only column, with no header");
  read("1|ann\n2|bob\n", {.column = "2"}, reading);
  EXPECT_EQ(reading.place, "column 2 of 2, split at '|', with no header");
}

TEST(KeyFile, SkipsCommentsOnlyWhenToldTo) {
  const std::string list = "# My list\n# Updated today\na.example\nb.example\n";
  const std::string hosts = "# Title\n0.0.0.0 a.example\n0.0.0.0 b.example\t# ad\n";
  const std::string feed = "####\n# id,url\n\"1\",\"http://a.example/#x\"\n# 1 entry\n";
  std::string long_list;
  for (int i = 0; i < 2000; ++i) long_list += "name" + std::to_string(i) + '\n';
  std::string licence;
  for (int i = 0; i < 2000; ++i) licence += "# Terms\n";
  expect_all({
      {licence + "1,ann\n2,bob\n", {.comment = "#"}, {}, "looks like a table"},
      {list, {}, {}, "line 1 looks like a comment; give --comment '#'"},
      {list, {.comment = "#"}, kDomains},
      {list, {.whole_lines = true}, {"# My list", "# Updated today", "a.example", "b.example"}},
      {"#Title\na.example\nb.example\n", {}, {}, "--comment '#'"},
      {"a.example\nb.example # ad\n", {}, {}, "line 2 looks like a comment"},
      {"a.example\nb.example # ad\n", {.comment = "#"}, kDomains},
      {"// Suffixes\nann\n", {}, {}, "--comment '//'"},
      {"; Drop list\n10.0.0.0/24 ; SBL1\n", {.comment = ";"}, {"10.0.0.0/24"}},
      {long_list + "# The end\n", {}, {}, "line 2001 looks like a comment"},
      {hosts, {}, {}, "--column and --separator space and --comment '#'"},
      {hosts, {.column = "2", .separator = ' '}, {}, "line 1 looks like a comment"},
      {hosts, {.column = "2", .separator = ' ', .comment = "#"}, kDomains},
      {feed, {.column = "id"}, {"1"}},
      {feed, {.column = "url"}, {"http://a.example/#x"}},
      {feed, {.column = "url", .comment = "#"}, {"http://a.example/#x"}},
      {feed, {}, {}, "the columns 'id', 'url'"},
      {"#id,name\n1,ann\n", {.column = "id"}, {"1"}},
      {"name,id\nann,1\n# bob,2\n", {.column = "name"}, {}, "line 3 looks like a comment"},
      {"name,id\n# ann,1\n", {.column = "name", .comment = ""}, {"# ann"}},
      {"note,name\n\"a\n# b\",Flat #4\n", {.column = "name", .comment = "#"}, {"Flat #4"}},
  });
}

TEST(KeyFile, IsNotAnotherProgramsFormat) {
  const std::string psql = " username\n----------\n ann\n bob\n(2 rows)\n";
  expect_all({
      {"[Adblock Plus 2.0]\n! Title\n||a.example^\n", {}, {}, "filter rules"},
      {"! Title\n||a.example^\n", {.comment = "!"}, {}, "filter rules"},
      {"address=/a.example/0.0.0.0\n", {}, {}, "DNS server"},
      {"<!DOCTYPE html>\n<p>Not found\n", {}, {}, "HTML"},
      {"-- A dump\nINSERT INTO users VALUES ('ann');\n", {}, {}, "SQL dump"},
      {psql, {}, {}, "database shell"},
      {psql, {.column = "username"}, {}, "database shell"},
      {"username\nann\n(1 row)\n", {}, {}, "database shell"},
      {"id|name\n1|ann\n(1 row)\n", {.column = "id"}, {}, "database shell"},
      {"+------+\n| name |\n+------+\n| ann  |\n+------+\n",
       {.column = "name"},
       {},
       "database shell"},
      {"| name |\n|---|\n| ann |\n", {.column = "name"}, {}, "database shell"},
      {"Members\n-------\nid,name\n1,ann\n", {.column = "name"}, {"ann"}},
      {"\"ann\"\n\"bob\"\n", {}, {}, "--column"},
      {"\"ann\"\n\"bob\"\n", {.column = "1"}, kAnnBob},
  });
}

TEST(KeyFile, IsText) {
  std::string small;
  std::string random;
  for (std::uint64_t i = 1; i < 100; ++i) {
    small.append(reinterpret_cast<const char*>(&i), sizeof i);
    const std::uint64_t scattered = i * 0x9e3779b97f4a7c15;
    random.append(reinterpret_cast<const char*>(&scattered), sizeof scattered);
  }
  for (const std::string& saved :
       {small, random, "a\0n\0n\0\n\0b\0o\0b\0\n\0"s, "./first\0./second\0./third\0./fourth\0"s}) {
    expect_refusal(saved, {}, "not text");
    EXPECT_EQ(refusal(saved, {.whole_lines = true}), "accepted");
  }
}

TEST(KeyFile, TakesADatabasesNullAsBlank) {
  Reading reading;
  EXPECT_EQ(read("1\tann\n2\t\\N\n3\tbob\n", {.column = "2"}, reading), kAnnBob);
  EXPECT_EQ(reading.blank_rows, 1);
  expect_all(
      {{"ann\n\\N\nbob\n", {}, kAnnBob}, {"\"1\",\\N\n\"2\",\"\\N\"\n", {.column = "2"}, {"\\N"}}});
}

TEST(Table, MayHaveQuotesAsPlainText) {
  const std::string tabs = "name\tbio\nann\t\"hi\nbob\tx\ncyd\tbye\"\n";
  const KeyFile name{.column = "name"};
  const KeyFile plain{.column = "name", .quotes = false};
  expect_all({
      {tabs, name, {}, "line 2 has quotes around what could be several"},
      {tabs, plain, {"ann", "bob", "cyd"}},
      {tabs, {.column = "name", .quotes = true}, {"ann"}},
      {"name,bio\nann,\"hi\nbob,x\ncyd,bye\"\n", name, {}, "--no-quotes"},
      {"name\tbio\nbob\t\"x\" y\n", name, {}, "--no-quotes"},
      {"name\tbio\nbob\t\"x\" y\n", plain, {"bob"}},
      {"name\tbio\n\"Big\" Al\t\"x\"\n", name, {}, "--no-quotes"},
      {"name,home\nann,\"1 High Road\nLeeds, UK\"\nbob,x\n", name, kAnnBob},
  });
}

TEST(Json, GivesAFieldOfEachRecord) {
  const KeyFile name{.column = "name"};
  const std::string lines = R"({"id":1,"name":"ann"})"
                            "\n"
                            R"({"name":"bob","id":2})"
                            "\n";
  expect_all({
      {lines, name, kAnnBob},
      {lines, {.column = "NAME"}, kAnnBob},
      {"// An export\n" + lines, name, {}, "--comment '//'"},
      {"// An export\n" + lines + "// The end\n", {.column = "name", .comment = "//"}, kAnnBob},
      {lines, {.column = "id"}, {"1", "2"}},
      {lines, {}, {}, "JSON with the fields 'id', 'name'; choose a field with --column"},
      {R"({"id":1,"name":"ann"})", {}, {}, "the fields 'id', 'name'"},
      {lines, {.column = "nick"}, {}, "no field 'nick'"},
      {"[\n {\"x\": \"}\\\"]\",\n  \"name\": \"ann\"},\n {\"name\": null}, {}, {\"name\": "
       "\"bob\"}\n]",
       name, kAnnBob},
      {R"(["ann", null, "b\u006fb"])", {}, kAnnBob},
      {"[123456789012345678901234567890, 2]", {}, {"123456789012345678901234567890", "2"}},
      {R"([[1,"ann"],[2,"bob"]])", {.column = "2"}, kAnnBob},
      {R"({"users":[{"name":"ann"},{"name":"bob"}]})", {.column = "users.name"}, kAnnBob},
      {R"({"name":["ann","bob"]})", name, kAnnBob},
      {R"({"name":{"first":"ann"}})", name, {}, "neither text nor a number"},
      {lines + R"({"name":"a\nb"})", name, {}, "line 3 has a line break"},
      {lines + R"({"name":"cyd")", name, {}, "line 3 has JSON that is never closed"},
      {lines + R"({"name" "cyd"})", name, {}, "line 3 is not valid JSON"},
      {lines + "cyd\n", name, {}, "line 3 has text that is neither"},
      {R"(["ann"] ["bob"])", {}, {}, "line 1 has text that is neither"},
  });
}

TEST(Json, ReadsBackWhateverWasWrittenAcrossBlocks) {
  EXPECT_TRUE(rc::check([] {
    const bool as_array = *rc::gen::arbitrary<bool>();
    const auto text = rc::gen::container<std::string>(rc::gen::elementOf("ab{}[],:\"\\"s));
    const auto quoted = [](const std::string& plain) {
      return '"' + std::regex_replace(plain, std::regex(R"(["\\])"), R"(\$&)") + '"';
    };
    // The padding puts the end of the first block somewhere among the records.
    const std::string padding((1 << 18) - *rc::gen::inRange(20, 400), 'x');
    std::string saved = (as_array ? "[" : "") + R"({"pad":")"s + padding + "\"}";
    Strings keys;
    for (int rows = *rc::gen::inRange(1, 20); rows > 0; --rows) {
      keys.push_back("k" + *text);
      saved += (as_array ? "," : "\n") + R"({"x":[)"s + quoted(*text) + R"(],"name":)" +
               quoted(keys.back()) + "}";
    }
    RC_ASSERT(read(saved + (as_array ? "]" : ""), {.column = "name"}) == keys);
  }));
}

TEST(KeyFile, NeverPutsAKeyInAMessage) {
  for (const std::string& saved :
       {"secret,x\nother,y\n"s, "1|secret\n2|other\n"s, "# secret\na\n"s,
        R"({"secret":1,"other":2})"s, "secret@example.com:username\nb@example.com:y\n"s}) {
    for (const KeyFile& file : {KeyFile{}, KeyFile{.column = "nick"}}) {
      EXPECT_NE(refusal(saved, file), "accepted");
      EXPECT_EQ(refusal(saved, file).find("secret"), std::string::npos) << refusal(saved, file);
    }
  }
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
