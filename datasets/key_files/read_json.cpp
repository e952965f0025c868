#include <fmt/format.h>
#include <simdjson.h>
#include <strings.h>

#include <algorithm>

#include "datasets/key_files/key_reader.h"
#include "datasets/key_files/line_kinds.h"
#include "structures/keys.h"

namespace memberbench {
namespace {

namespace json = simdjson::ondemand;

// Cuts JSON into records: the elements of one array, or values that follow one another. simdjson
// cannot stream an array, and a whole export might not fit in memory.
class RecordSplitter {
 public:
  explicit RecordSplitter(KeyReader& reader)
      : reader_(reader), comment_(reader.file.comment.value_or("")) {}

  // Calls `visit(record, line)`. The record has brackets around it, so that it is never a bare
  // scalar, which simdjson reads through other calls.
  template <class Visit>
  void for_each_record(Visit visit) {
    for (; !reader_.block.empty(); reader_.block = reader_.source.next()) {
      const char* start = reader_.block.begin();
      for (const char& byte : reader_.block) {
        const bool was_in_record = in_record_;
        scan(byte);
        if (in_record_ == was_in_record) continue;
        if (in_record_) {
          record_ = "[";
          record_line_ = line_;
          start = &byte;
        } else {
          // A number ends before the byte that shows it to have ended.
          visit(record_.append(start, &byte + (in_word_ ? 0 : 1)) += ']', record_line_);
        }
      }
      if (in_record_) record_.append(start, reader_.block.end());
      if (record_.size() > kLargestRow) {
        reader_.refuse(record_line_,
                       "starts a JSON value of over 16 MiB; give the records as "
                       "lines, or as one array at the top");
      }
    }
    if (in_record_ || depth_ > 0)
      reader_.refuse(in_record_ ? record_line_ : line_, "has JSON that is never closed");
  }

 private:
  void scan(char byte) {
    line_ += byte == '\n';
    if (!in_record_ && (in_comment_ || (!comment_.empty() && byte == comment_[0]))) {
      in_comment_ = byte != '\n' && byte != '\r';
      reader_.reading.comment_rows += !in_comment_;
      return;
    }
    if (in_string_) {
      in_string_ = is_escaped_ || byte != '"';
      is_escaped_ = !is_escaped_ && byte == '\\';
      in_record_ = in_string_ || depth_ > record_depth_;
      return;
    }
    const bool is_gap = byte == ',' || static_cast<unsigned char>(byte) <= ' ';
    const bool opens = byte == '{' || byte == '[';
    const bool closes = byte == '}' || byte == ']';
    if (depth_ == 0 && !is_gap && !start_top_value(byte)) return;
    if (!in_record_) in_word_ = !opens && byte != '"';
    depth_ += opens - closes;
    constexpr int kDeepest = 100;
    if (depth_ > kDeepest) reader_.refuse(line_, "has JSON that is nested too deeply");
    in_string_ = byte == '"';
    in_record_ = in_word_ ? !is_gap && !closes : in_string_ || depth_ > record_depth_;
  }

  // Returns false if the byte opens the array that holds all records.
  bool start_top_value(char byte) {
    if (std::exchange(has_started_, true) && (record_depth_ > 0 || byte != '{')) {
      reader_.refuse(line_, "has text that is neither inside one JSON array nor a JSON object");
    }
    if (byte == '[') depth_ = record_depth_ = 1;
    return byte != '[';
  }

  KeyReader& reader_;
  std::string comment_;
  std::string record_;
  std::size_t line_ = 1;
  std::size_t record_line_ = 1;
  int depth_ = 0;
  int record_depth_ = 0;
  bool has_started_ = false;
  bool in_comment_ = false;
  bool in_record_ = false;
  bool in_word_ = false;  // whether the record is a number, true, false or null
  bool in_string_ = false;
  bool is_escaped_ = false;
};

class JsonReader {
 public:
  explicit JsonReader(KeyReader& reader) : reader_(reader), column_(reader.file.column) {}

  void read() {
    RecordSplitter(reader_).for_each_record([this](std::string& record, std::size_t line) {
      line_ = line;
      record.reserve(record.size() + simdjson::SIMDJSON_PADDING);
      try {
        read_record(record);
      } catch (const simdjson::simdjson_error& error) {
        reader_.refuse(line, fmt::format("is not valid JSON: {}", error.what()));
      }
      constexpr std::size_t kMostWithoutField = 1000;
      if (++records_ == kMostWithoutField && matches_ == 0) refuse_fields();
    });
    if (matches_ == 0) refuse_fields();
  }

 private:
  template <class Visit>
  void parse(const std::string& record, Visit visit) {
    json::document document = parser_.iterate(record.data(), record.size(), record.capacity());
    for (const json::value value : document.get_array()) visit(value);
  }

  void read_record(const std::string& record) {
    const std::size_t matches_before = matches_;
    parse(record, [this](json::value value) {
      if (value.is_scalar() && (column_.empty() || reader_.file.column_is_optional)) {
        reader_.reading.place = "a JSON array";
        take(value);
      } else if (value.type() == json::json_type::array) {
        std::size_t number = 0;
        for (const json::value element : value.get_array()) {
          if (std::to_string(++number) == column_) take(element);
        }
      } else if (!column_.empty()) {
        take_field(value, column_);
      }
    });
    if (matches_ > matches_before) return;
    if (matches_ > 0 && column_.empty()) reader_.refuse(line_, "has a record among plain values");
    if (matches_ == 0) {
      parse(record, [this](json::value value) { note_names(value, ""); });
      // The field may be spelt in another letter case than the user's.
      const auto alike = std::ranges::find_if(names_, [this](const std::string& name) {
        return name.size() == column_.size() && strcasecmp(name.c_str(), column_.c_str()) == 0;
      });
      if (alike != names_.end() && *alike != column_) {
        column_ = *alike;
        return read_record(record);
      }
    }
    ++reader_.reading.blank_rows;
  }

  // The name may be a path such as "user.name". An array on the way stands for each element.
  void take_field(json::value value, std::string_view name) {
    if (value.type() == json::json_type::array) {
      for (const json::value element : value.get_array()) take_field(element, name);
    } else if (value.type() == json::json_type::object) {
      for (json::field field : value.get_object()) {
        const std::string_view key = field.unescaped_key();
        if (key == name) {
          take(field.value());
        } else if (name.starts_with(key) && name[key.size()] == '.') {
          take_field(field.value(), name.substr(key.size() + 1));
        }
      }
    }
  }

  void take(json::value value) {
    ++matches_;
    const json::json_type type = value.type();
    if (type == json::json_type::array) {
      for (const json::value element : value.get_array()) take(element);
    } else if (type == json::json_type::string) {
      const std::string_view key = value.get_string();
      if (trimmed(key).find_first_of("\r\n") != key.npos)
        reader_.refuse(line_, "has a line break inside its key");
      reader_.take(key, line_);
    } else if (const std::string_view word = trimmed(value.raw_json_token()); word == "null") {
      reader_.take("", line_);
    } else if (word.find_first_not_of("0123456789+-.eE") == word.npos) {
      reader_.take(word, line_);  // A number is taken as written, so a long id keeps its digits.
    } else {
      reader_.refuse(line_,
                     "has a key that is neither text nor a number; a field inside another "
                     "is named as in --column user.name");
    }
  }

  void note_names(json::value value, const std::string& path) {
    constexpr std::size_t kMostNames = 1000;
    if (value.type() == json::json_type::array) {
      for (const json::value element : value.get_array()) note_names(element, path);
    } else if (value.type() == json::json_type::object) {
      for (json::field field : value.get_object()) {
        const std::string_view key = field.unescaped_key();
        note_names(field.value(), fmt::format("{}{}{:.200}", path, path.empty() ? "" : ".", key));
      }
    } else if (!path.empty() && names_.size() < kMostNames &&
               std::ranges::count(names_, path) == 0) {
      names_.push_back(path);
    }
  }

  [[noreturn]] void refuse_fields() {
    // The names in a single object may be the keys themselves, which no message may hold.
    const bool shows_names = !names_.empty() && (records_ > 1 || look_like_names(names_));
    const std::string fields = shows_names ? " with the fields " + quoted_names(names_) : "";
    reader_.source.refuse(
        column_.empty()
            ? fmt::format("this looks like JSON{}; choose a field with --column, or give "
                          "--whole-lines if each line is a key",
                          fields)
            : fmt::format("it has no field '{}'; it is JSON{}", column_, fields));
  }

  KeyReader& reader_;
  std::string column_;
  json::parser parser_;
  std::size_t line_ = 0;
  std::size_t records_ = 0;
  std::size_t matches_ = 0;
  std::vector<std::string> names_;
};

}  // namespace

void read_json(KeyReader& reader) {
  reader.reading.place = fmt::format("the JSON field '{}'", reader.file.column);
  JsonReader(reader).read();
}

}  // namespace memberbench
