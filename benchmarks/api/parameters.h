#pragma once

// A contender's own settings, which users give as in --structures my_set:load=0.7:probing=linear.

#include <charconv>
#include <map>
#include <string>
#include <vector>

namespace memberbench {

// Declares one setting. The suite refuses any value that the declaration does not allow.
struct Parameter {
  // Takes any number from `least` to `most`.
  static Parameter number(std::string name, std::string description, double by_default,
                          double least, double most) {
    return {std::move(name), std::move(description), {}, by_default, least, most, false};
  }

  // Takes a whole number from `least` to `most`.
  static Parameter integer(std::string name, std::string description, double by_default,
                           double least, double most) {
    return {std::move(name), std::move(description), {}, by_default, least, most, true};
  }

  // Takes one of the words. The first is the default.
  static Parameter choice(std::string name, std::string description,
                          std::vector<std::string> choices) {
    return {std::move(name), std::move(description), std::move(choices), 0, 0, 0, false};
  }

  // Returns the value that it has when the user gives none.
  std::string default_value() const {
    if (!choices.empty()) return choices.front();
    std::string text(32, '\0');
    text.resize(std::to_chars(text.data(), &text.back(), by_default).ptr - text.data());
    return text;
  }

  std::string name;
  std::string description;
  std::vector<std::string> choices;
  double by_default;
  double least;
  double most;
  bool is_integer;
};

// The value of each declared parameter. Asking for any other throws std::out_of_range.
struct Parameters {
  // Returns the value of a choice.
  const std::string& text(const std::string& name) const { return values.at(name); }

  // Returns the value of a number or an integer.
  double number(const std::string& name) const {
    double value = 0;
    std::from_chars(text(name).data(), text(name).data() + text(name).size(), value);
    return value;
  }

  std::map<std::string, std::string> values;
};

}  // namespace memberbench
