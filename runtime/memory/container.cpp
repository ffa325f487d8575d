#include "runtime/memory/container.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/base/function_ref.h"

namespace tosca {
namespace {

// Version 1 writes "no limit" as a number just below 2^63.
constexpr int64_t kUnlimited = INT64_MAX / 2;

std::string readSmallFile(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  char text[4096];
  const ssize_t size = read(file, text, sizeof text);
  close(file);
  return {text, static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

// Zero for "max" or nothing.
int64_t parseNumber(const std::string& text) { return std::strtoll(text.c_str(), nullptr, 10); }

struct Group {
  std::string mount;
  std::string path;
  bool isVersion1 = false;
};

// A line of /proc/self/cgroup is "number:controller,controller:path". Version 2 has one line, with no controller.
Group findGroup(const std::string& root, const std::string& controller) {
  Group group{root + "/sys/fs/cgroup", {}};
  const std::string text = readSmallFile(root + "/proc/self/cgroup");
  for (size_t begin = 0, end = 0; (end = text.find('\n', begin)) != std::string::npos; begin = end + 1) {
    const size_t first = text.find(':', begin);
    const size_t second = text.find(':', first + 1);
    if (first > end || second > end) continue;
    const std::string controllers = "," + text.substr(first + 1, second - first - 1) + ",";
    const std::string path = text.substr(second + 1, end - second - 1);
    if (controllers.find("," + controller + ",") != std::string::npos) {
      return {group.mount + "/" + controller, path, true};
    }
    if (controllers == ",,") group.path = path;
  }
  return group;
}

// The limits of a group's ancestors bind it too. Inside a container only the last of these folders may exist.
int64_t lowestLimit(const Group& group, FunctionRef<int64_t(const std::string& folder)> limitIn) {
  int64_t lowest = kUnlimited;
  for (std::string path = group.path == "/" ? "" : group.path;; path.resize(path.rfind('/'))) {
    if (const int64_t limit = limitIn(group.mount + path); limit > 0) lowest = std::min(lowest, limit);
    if (path.find('/') == std::string::npos) return lowest == kUnlimited ? 0 : lowest;
  }
}

}  // namespace

uint64_t containerMemoryLimit(const std::string& root) {
  const Group group = findGroup(root, "memory");
  return lowestLimit(group, [&](const std::string& folder) {
    return parseNumber(readSmallFile(folder + (group.isVersion1 ? "/memory.limit_in_bytes" : "/memory.max")));
  });
}

int containerProcessorLimit(const std::string& root) {
  const Group group = findGroup(root, "cpu");
  return static_cast<int>(lowestLimit(group, [&](const std::string& folder) -> int64_t {
    const std::string text = readSmallFile(folder + (group.isVersion1 ? "/cpu.cfs_quota_us" : "/cpu.max"));
    const int64_t quota = parseNumber(text);
    if (quota <= 0) return 0;
    const int64_t period =
        parseNumber(group.isVersion1 ? readSmallFile(folder + "/cpu.cfs_period_us") : text.substr(text.find(' ') + 1));
    return period > 0 ? (quota + period - 1) / period : 0;
  }));
}

uint64_t heapShareOf(uint64_t memoryBytes, int64_t percentage) {
  constexpr uint64_t kSmallHeap = uint64_t{126} << 20;
  return std::max(memoryBytes * percentage / 100, std::min(memoryBytes / 2, kSmallHeap));
}

}  // namespace tosca
