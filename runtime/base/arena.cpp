#include "runtime/base/arena.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/base/fatal.h"

namespace tosca {

ScratchArena::~ScratchArena() {
  while (newestChunk_ != nullptr) std::free(std::exchange(newestChunk_, *static_cast<void**>(newestChunk_)));
}

void ScratchArena::grow(size_t bytes) {
  // Chunks stay below the size at which malloc maps fresh pages each time.
  constexpr size_t kLargestChunk = size_t{64} << 10;
  size_t chunkBytes = std::max(bytes + sizeof(void*), nextChunkBytes_);
  nextChunkBytes_ = std::min(2 * nextChunkBytes_, kLargestChunk);
  auto* chunk = static_cast<char*>(std::calloc(1, chunkBytes));
  if (chunk == nullptr) fatal("out of native memory");
  *reinterpret_cast<void**>(chunk) = std::exchange(newestChunk_, chunk);
  top_ = chunk + sizeof(void*);
  end_ = chunk + chunkBytes;
}

}  // namespace tosca
