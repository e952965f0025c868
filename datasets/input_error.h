#pragma once

#include <stdexcept>

namespace memberbench {

// A fault in what the user gave us. The message is one line that names the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace memberbench
