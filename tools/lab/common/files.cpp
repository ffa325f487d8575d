#include "tools/lab/common/files.h"

#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace tosca::lab {

namespace fs = std::filesystem;

namespace {

void refuseFolder(std::string_view verb, const std::string& path) {
  if (std::error_code ignored; !fs::is_directory(path, ignored)) return;
  errno = EISDIR;
  failTo(verb, path);
}

}  // namespace

std::string readFile(const std::string& path) {
  refuseFolder("read", path);
  std::ifstream file(path, std::ios::binary);
  if (!file) failTo("read", path);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string readText(const std::string& path, const std::string& encoding) {
  std::string bytes = readFile(path);
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    fail("--encoding: there is no '{}'; `iconv -l` lists them", encoding);
  }
  constexpr size_t kMostGrowth = 4;
  std::string text(kMostGrowth * bytes.size(), 0);
  char* from = bytes.data();
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (unread != 0) {
    fail("{}:{}: this is not {} text; name its encoding with --encoding, such as GBK", path,
         std::ranges::count(text, '\n') + 1, encoding);
  }
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

void writeFile(const std::string& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << content << std::flush)) failTo("write", path);
}

void requireWritable(const std::string& path) {
  if (path.empty()) return;
  refuseFolder("write", path);
  bool exists = access(path.c_str(), F_OK) == 0;
  if (access(exists ? path.c_str() : fs::absolute(path).parent_path().c_str(), W_OK) != 0) failTo("write", path);
}

ScratchFolder::ScratchFolder() : folder_(fs::absolute(fs::temp_directory_path()) / "tosca-lab-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) failTo("create", folder_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

}  // namespace tosca::lab
