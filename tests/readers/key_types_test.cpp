#include "structures/key_types.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "structures/bloom.h"

namespace memberbench::test {
namespace {

using namespace std::string_literals;

TEST(KeyTypes, GiveTheSameBytesHoweverAKeyIsWritten) {
  for (const char* text : {"00ff0a", "00FF0A", "0x00Ff0a", "0X00ff0a", "\\x00ff0a", " 00ff0a\r\n"})
    EXPECT_EQ(decode_key(KeyType::hex, text), "\0\xff\n"s) << text;

  const std::array<std::uint8_t, 16> uuid{0x12, 0x3e, 0x45, 0x67, 0xe8, 0x9b, 0x12, 0xd3,
                                          0xa4, 0x56, 0x42, 0x66, 0x14, 0x17, 0x40, 0x00};
  for (const char* text :
       {"123e4567-e89b-12d3-a456-426614174000", "123E4567E89B12D3A456426614174000",
        "{123E4567-E89B-12D3-A456-426614174000}", "URN:uuid:123e4567-e89b-12d3-a456-426614174000",
        "0x123e4567e89b12d3a456426614174000"})
    EXPECT_EQ(decode_key(KeyType::uuid, text), bytes_key(uuid)) << text;

  for (const char* text : {"258", "000000000000000000000258", "0x102"})
    EXPECT_EQ(decode_key(KeyType::u64, text), "\0\0\0\0\0\0\1\2"s) << text;
  EXPECT_EQ(decode_key(KeyType::u64, "18446744073709551615"), std::string(8, '\xff'));
  EXPECT_EQ(decode_key(KeyType::text, " 0x1F "), "0x1F");
}

TEST(KeyTypes, NameWhyATextIsNoKey) {
  const std::vector<std::tuple<KeyType, std::string, std::string>> cases{
      {KeyType::hex, "abc", "odd number"},
      {KeyType::hex, "abg", "not a hex digit"},
      {KeyType::hex, "a\xff", "not a hex digit"},
      {KeyType::hex, "0x", "no hex digits"},
      {KeyType::hex, "1.23E+45", "spreadsheet"},
      {KeyType::uuid, "{", "not a UUID"},
      {KeyType::uuid, "123e4567-e89b-12d3-a456-42661417400", "not a UUID"},
      {KeyType::uuid, "123e4567-e89b-12d3-a456-42661417400g", "not a UUID"},
      {KeyType::uuid, "123e4567e-89b-12d3-a456-426614174000", "not a UUID"},
      {KeyType::uuid, std::string(36, 'a'), "not a UUID"},
      {KeyType::u64, "18446744073709551616", "the largest"},
      {KeyType::u64, "1.23457E+18", "spreadsheet"},
      {KeyType::u64, "1,23457E+18", "spreadsheet"},
      {KeyType::u64, "1e5", "exponent"},
      {KeyType::u64, "-1", "negative"},
      {KeyType::u64, "12.0", "decimal point"},
      {KeyType::u64, "1,000", "groups of digits"},
      {KeyType::u64, "12a", "not a whole number"},
      {KeyType::u64, "", "not a whole number"}};
  for (const auto& [type, text, cause] : cases) {
    std::string key;
    EXPECT_NE(decode_key(type, text, key).find(cause), std::string::npos) << text;
    EXPECT_EQ(decode_key(type, text), std::nullopt) << text;
  }
}

TEST(KeyTypes, KeepTheOrderOfNumbers) {
  EXPECT_TRUE(rc::check([](std::uint64_t a, std::uint64_t b) {
    RC_ASSERT((u64_key(a) < u64_key(b)) == (a < b));
    RC_ASSERT(u64_value(decode_key(KeyType::u64, std::to_string(a)).value()) == a);
  }));
}

TEST(KeyTypes, AreRecordedInASavedFile) {
  for (const auto& [type, number] :
       {std::pair(KeyType::hex, 2), std::pair(KeyType::uuid, 3), std::pair(KeyType::u64, 4)}) {
    const auto bytes = Bloom({"key"}).to_bytes(key_form(type));
    EXPECT_EQ(static_cast<int>(SavedFile::view(bytes).key_form()), number);
    EXPECT_EQ(key_type(SavedFile::view(bytes).key_form()), type);
    EXPECT_TRUE(Bloom::open(bytes, key_form(type)).contains("key"));
    try {
      Bloom::open(bytes);
      ADD_FAILURE() << "it was opened as text";
    } catch (const FileError& error) {
      EXPECT_NE(std::string(error.what()).find("KeyForm::"s.append(name(type))), std::string::npos);
    }
  }
}

}  // namespace
}  // namespace memberbench::test
