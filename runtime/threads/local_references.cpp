#include "runtime/threads/local_references.h"

#include <cassert>
#include <iterator>

#include "gc/object.h"

namespace tosca {
namespace {

constexpr uintptr_t kFreeTag = 1;

bool isFree(Object* const* slot) { return (reinterpret_cast<uintptr_t>(*slot) & kFreeTag) != 0; }

}  // namespace

struct LocalReferences::Chunk {
  Chunk* previous;
  Object* slots[63];
};

LocalReferences::~LocalReferences() {
  shrinkTo(nullptr);
  delete spare_;
}

LocalReferences::Layout LocalReferences::layout() {
  return {offsetof(LocalReferences, top_), offsetof(LocalReferences, end_), offsetof(LocalReferences, freeSlot_)};
}

Object** LocalReferences::pushSlowly(Object* object) {
  assert(!isFree(&object) && "objects are aligned, which leaves a bit for the tag");
  Object** slot = freeSlot_;
  if (slot != nullptr) {
    freeSlot_ = reinterpret_cast<Object**>(reinterpret_cast<uintptr_t>(*slot) - kFreeTag);
  } else {
    Chunk* chunk = spare_ != nullptr ? std::exchange(spare_, nullptr) : new Chunk;
    chunk->previous = std::exchange(chunk_, chunk);
    slot = chunk->slots;
    top_ = slot + 1;
    end_ = std::end(chunk->slots);
  }
  *slot = object;
  return slot;
}

void LocalReferences::shrinkTo(Object** end) {
  while (chunk_ != nullptr && std::end(chunk_->slots) != end) {
    delete spare_;
    spare_ = std::exchange(chunk_, chunk_->previous);
  }
  end_ = end;
}

void LocalReferences::remove(Object** slot) {
  if (isFree(slot)) return;
  *slot = reinterpret_cast<Object*>(reinterpret_cast<uintptr_t>(freeSlot_) + kFreeTag);
  freeSlot_ = slot;
}

bool LocalReferences::contains(Object* const* slot) const {
  for (Chunk* chunk = chunk_; chunk != nullptr; chunk = chunk->previous) {
    if (slot >= chunk->slots && slot < (chunk == chunk_ ? top_ : std::end(chunk->slots))) return !isFree(slot);
  }
  return false;
}

void LocalReferences::visit(gc::RootVisitor& visitor) {
  for (Chunk* chunk = chunk_; chunk != nullptr; chunk = chunk->previous) {
    for (Object*& slot : std::span(+chunk->slots, chunk == chunk_ ? top_ : std::end(chunk->slots))) {
      if (!isFree(&slot)) visitor.visit(&slot);
    }
  }
}

}  // namespace tosca
