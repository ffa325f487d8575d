#include "jit/graph/work_arena.h"

#include <cstdlib>

#include "runtime/base/fatal.h"

namespace tosca::jit {

namespace {

// Enough for nearly every compilation, so that they cause no page faults.
constexpr size_t kChunkBytes = size_t{2} << 20;

char* allocateChunk(size_t bytes) {
  auto* chunk = static_cast<char*>(std::calloc(1, bytes));
  if (chunk == nullptr) fatal("out of native memory");
  return chunk;
}

char* firstChunk() {
  static char* const chunk = allocateChunk(kChunkBytes);
  return chunk;
}

}  // namespace

WorkArena::WorkArena() {
  top_ = firstChunk();
  end_ = top_ + kChunkBytes;
  current = this;
}

WorkArena::~WorkArena() {
  std::memset(firstChunk(), 0, extraChunks_ != nullptr ? kChunkBytes : top_ - firstChunk());
  while (extraChunks_ != nullptr) std::free(std::exchange(extraChunks_, *static_cast<void**>(extraChunks_)));
  current = nullptr;
}

void WorkArena::grow(size_t bytes) {
  bytes = std::max(bytes + sizeof(void*), kChunkBytes);
  char* chunk = allocateChunk(bytes);
  *reinterpret_cast<void**>(chunk) = std::exchange(extraChunks_, chunk);
  top_ = chunk + sizeof(void*);
  end_ = chunk + bytes;
}

}  // namespace tosca::jit
