#pragma once

// The kinds of option that run_bench and memberset are made of, so that both read a value alike.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "structures/options.h"

namespace memberbench {

// CLI11's own conversions let NaN through a range, read 010 as eight and wrap -1 around.
template <class Number>
CLI::Validator between(Number low, Number high, const std::string& wanted) {
  const auto check = [=](std::string& text) -> std::string {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() ||
        !(value >= low && value <= high))
      return fmt::format("'{}' is not {}", text, wanted);
    text = fmt::format("{}", value);
    return "";
  };
  return {check, ""};
}

inline CLI::Validator target_rate() {
  return between(kMinFpr, std::nextafter(1.0, 0.0),
                 "a rate from 1e-9 to below 1, such as 0.01 for 1%");
}

inline CLI::Validator any_seed() {
  return between<std::uint64_t>(0, UINT64_MAX, "a whole number from 0 up");
}

// `placeholder` stands for the value in the help.
template <class Value>
CLI::Option* add_value(CLI::App& app, const std::string& flag, const char* placeholder,
                       Value& value, const std::string& help,
                       const CLI::Validator& validator = {}) {
  CLI::Option* option =
      app.add_option(flag, value, help)->transform(validator)->type_name(placeholder);
  if constexpr (std::is_arithmetic_v<Value>) {
    if (value != 0) option->capture_default_str();
  }
  return option;
}

inline CLI::Option* add_file(CLI::App& app, const char* flag, std::string& path,
                             const std::string& help) {
  const auto check = [](const std::string& text) {
    return text.empty() ? "the file name is empty" : "";
  };
  return add_value(app, flag, "FILE", path, help, {check, ""})->required(flag[0] != '-');
}

template <class Item>
CLI::Option* add_list(CLI::App& app, const char* flag, std::vector<Item>& items,
                      const std::string& help, const CLI::Validator& validator = {}) {
  return add_value(app, flag, "LIST", items, help, validator)
      ->delimiter(',')
      ->allow_extra_args(false);
}

template <class Names>
CLI::Option* add_choice(CLI::App& app, const char* flag, std::string& choice, const Names& names,
                        const std::string& help) {
  return add_value(app, flag, "", choice, help,
                   CLI::IsMember(std::vector<std::string>(names.begin(), names.end())))
      ->capture_default_str();
}

inline CLI::Option* add_handler(CLI::App& app, const std::string& flag, const char* placeholder,
                                const std::string& help,
                                const std::function<void(const std::string&)>& handle) {
  return app.add_option_function<std::string>(flag, handle, help)->type_name(placeholder);
}

}  // namespace memberbench
