#include "runtime/snapshot/snapshot.h"

#include <algorithm>
#include <vector>

#include "runtime/base/flags.h"
#include "runtime/base/options.h"
#include "runtime/jdk/boot.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/unloading.h"
#include "runtime/objects/class.h"
#include "runtime/objects/loaders.h"
#include "runtime/snapshot/cache.h"
#include "runtime/snapshot/file.h"
#include "runtime/snapshot/run_state.h"
#include "runtime/snapshot/saving.h"

namespace tosca::snapshot {
namespace {

void require(const std::string& error) {
  if (!error.empty()) failInitialization(error);
}

void logSavedClasses() {
  std::vector<Class*> classes;
  Loader::boot()->forEachClass([&](Class* type) {
    if (type->file != nullptr) classes.push_back(type);
  });
  std::for_each(classes.rbegin(), classes.rend(), [](Class* type) { logLoadedClass(type, "shared objects file"); });
}

// Returns why it could not, having changed nothing.
std::string restore(Thread* thread, const std::string& home) {
  if (std::string conflict = findConflictingOption(); !conflict.empty()) return conflict;
  File file(home);
  const auto openCached = [&](const std::string& path) { return file.open(path) && file.isIntact(notePathOf(path)); };
  if (!file.open(pathInImage(home)) && !openCached(pathInCache(home))) {
    makeAfterExit(home);
    return "there is none for this build of Tosca and this JDK";
  }
  if (std::string problem = file.restore(thread); !problem.empty()) return problem;

  options().sharing = Options::Sharing::kOn;
  resumeLoaders();
  require(prepareLoading(home));
  describeReferencesToHeap();
  if (flags::TraceClassLoading) logSavedClasses();
  openLibrary(home);
  renewRunState(thread);
  finishBoot(thread);
  return {};
}

}  // namespace

void bootVm(Thread* thread, const std::string& home) {
  const Options::Sharing sharing = options().sharing;
  if (sharing == Options::Sharing::kDump) saveAndExit(thread, home, becomeMaker(home));
  if (sharing != Options::Sharing::kOff) {
    const std::string obstacle = restore(thread, home);
    if (obstacle.empty()) return;
    if (sharing == Options::Sharing::kOn) failInitialization("Unable to use the snapshot: " + obstacle);
  }
  require(loadCoreClasses(thread, home));
  bootJava(thread, home);
}

}  // namespace tosca::snapshot
