// Reading and writing files. What goes wrong is a Failure that names the file.
#pragma once

#include <string>
#include <string_view>

#include "tools/lab/common/failure.h"

namespace tosca {

// A file of tools/lab/assets, built into the program. Empty if there is none.
std::string_view labAsset(std::string_view fileName);

namespace lab {

std::string readFile(const std::string& path);
// Converts the file from `encoding` to UTF-8, and drops a byte order mark.
std::string readText(const std::string& path, const std::string& encoding);
void writeFile(const std::string& path, std::string_view content);
// So that a long experiment does not fail at its very end. Changes nothing, and accepts an empty path.
void requireWritable(const std::string& path);

// A private temporary folder, removed with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string path(std::string_view name) const { return folder_ + "/" + std::string(name); }

 private:
  std::string folder_;
};

}  // namespace lab
}  // namespace tosca
