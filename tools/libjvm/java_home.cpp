#include "tools/libjvm/java_home.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>

#include "runtime/base/options.h"
#include "runtime/jdk/boot.h"

namespace tosca {
namespace {

// The folder `levels` above the file that holds `address`, if it has a class library.
std::string homeAround(const void* address, int levels) {
  Dl_info info;
  char path[PATH_MAX];
  if (address == nullptr || dladdr(address, &info) == 0 || realpath(info.dli_fname, path) == nullptr) return {};
  std::string home = path;
  for (; levels > 0 && !home.empty(); levels--) home.resize(home.rfind('/'));
  return access((home + "/lib/modules").c_str(), R_OK) == 0 ? home : "";
}

// Empty if the JDK does not say.
std::string versionOf(const std::string& home) {
  FILE* release = std::fopen((home + "/release").c_str(), "re");
  if (release == nullptr) return {};
  char line[256];
  char version[64] = "";
  while (std::fgets(line, sizeof line, release) != nullptr &&
         std::sscanf(line, "JAVA_VERSION=\"%63[^\"]", version) != 1) {
  }
  std::fclose(release);
  return version;
}

}  // namespace

std::string findJavaHome() {
  const std::string* chosen = options().findProperty("java.home");
  std::string home = chosen != nullptr ? *chosen : "";
  if (home.empty()) home = homeAround(reinterpret_cast<void*>(&findJavaHome), 3);  // lib/server/libjvm.so
  if (home.empty()) home = homeAround(dlsym(RTLD_DEFAULT, "JLI_Launch"), 2);       // lib/libjli.so
  if (home.empty()) {
    failInitialization(
        "Cannot find a JDK: libjvm.so is not in an image whose link `jdk` leads to one, and no JDK's launcher loaded "
        "it. Name a JDK 17 with -Djava.home=FOLDER.");
  }
  std::string version = versionOf(home);
  if (std::atoi(version.c_str()) != 17) {
    failInitialization(fmt::format(
        "Tosca runs the class library of JDK 17 and no other, but {}/release names {}. Install JDK 17 (Debian: "
        "openjdk-17-jdk-headless), and name it with -Djava.home=FOLDER.",
        home, version.empty() ? "no version" : "version " + version));
  }
  return home;
}

}  // namespace tosca
