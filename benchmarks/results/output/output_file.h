#pragma once

#include <filesystem>
#include <string_view>

namespace memberbench {

// Where a result will go. Readers see the whole file or none of it.
class OutputFile {
 public:
  enum class IfExists : bool { pick_another_name, replace };

  // Makes the folder, and throws InputError now if the file could not be written later.
  OutputFile(std::filesystem::path path, IfExists if_exists);

  // Returns the path written.
  std::filesystem::path write(std::string_view text) const;

 private:
  std::filesystem::path path_;
  IfExists if_exists_;
};

}  // namespace memberbench
