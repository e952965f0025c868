// libFuzzer's entry point, built once for each READER.

#include "readers.h"
#include "saved.h"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  memberbench::fuzz::READER({bytes, size});
  return 0;
}
