// Metaspace: the memory of classes, at a fixed place below 2 GB. It is handed out in chunks of any size, best fit, and
// freed chunks merge with their neighbours. Free memory is always zero, and its whole pages go back to the system.
//
// A class is built in an arena of its own. If the definition fails the arena just ends; if it succeeds the loader
// adopts the part that was used, so a loader with one class costs little more than that class.
#pragma once

#include <cstddef>

#include "runtime/base/address_map.h"
#include "runtime/base/arena.h"

namespace tosca {

// False if the address range is taken.
bool reserveMetaspace();
size_t metaspaceCommittedBytes();

// The whole pages that hold all that has been handed out.
AddressRange metaspaceInUse();
// Makes a copy of those pages the start of a Metaspace that is still empty. They are never freed, and as they are
// mostly shared with other processes, they do not count as committed.
void mapIntoMetaspace(int file, size_t offset, size_t bytes);

class MetaspaceArena final : public Arena {
 public:
  explicit MetaspaceArena(size_t firstChunkBytes) : nextChunkBytes_(firstChunkBytes) {}
  ~MetaspaceArena() override;

  // Gives back the unused end of the newest chunk.
  void trim();
  // Takes all that `other` has handed out, and returns its size.
  size_t adopt(MetaspaceArena& other);

 private:
  struct Chunk;

  void grow(size_t bytes) override;

  Chunk* chunks_ = nullptr;
  Chunk* current_ = nullptr;  // the one that holds top_
  size_t nextChunkBytes_;
};

}  // namespace tosca
