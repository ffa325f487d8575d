// Files and failures, for every command of the lab.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace tosca {

// A file of tools/lab/assets, built into the program. Empty if there is none.
std::string_view labAsset(std::string_view fileName);

namespace lab {

// Ends the command: main() prints the message and exits with status 1.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string readFile(const std::string& path);
// As UTF-8, without a byte order mark.
std::string readText(const std::string& path, const std::string& encoding);
void writeFile(const std::string& path, std::string_view content);
// So that a long experiment does not fail at its very end. Changes nothing, and accepts an empty path.
void requireWritable(const std::string& path);

// A path inside the image that this program belongs to, such as "bin/tosca" or "jdk/bin/javac".
std::string imagePath(std::string_view relative);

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
