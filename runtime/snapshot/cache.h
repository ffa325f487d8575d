// Where snapshots are kept. The build puts one in the image. If that does not fit, as after an update of the JDK, a VM
// that exits leaves a process behind that makes one in the user's cache folder.
#pragma once

#include <string>

namespace tosca::snapshot {

// `home` is the JDK in use: the image, or another that the user has named. The image has no snapshot for another, and
// then this is empty.
std::string pathInImage(const std::string& home);
// One for each image and JDK, so that a new build replaces the old one's. Empty if the user has no cache folder.
std::string pathInCache(const std::string& home);
// Of the note that says that a cached snapshot has been checked.
inline std::string notePathOf(const std::string& path) { return path + ".checked"; }

void makeAfterExit(const std::string& home);

// For -Xshare:dump. Starts the process afresh, unless that has been done, so that no option, environment variable or
// folder of the user's has a part in the snapshot. Returns the path to write.
std::string becomeMaker(const std::string& home);
// Starts the maker afresh, with its libraries and stacks at other addresses. Returns if it has done so often enough.
void restartMaker(const std::string& home, const std::string& path);
// Tidies the cache folder, if `path` is in it.
void noteMade(const std::string& path);

}  // namespace tosca::snapshot
