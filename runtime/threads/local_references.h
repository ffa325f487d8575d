// A thread's JNI local references: a stack of root slots that never move. Only the owning thread uses it, and only
// while it is running. Nothing here collects.
#pragma once

#include <cstddef>
#include <utility>

#include "runtime/base/java_type.h"

namespace tosca {

namespace gc {
class RootVisitor;
}

class LocalReferences {
  struct Chunk;

 public:
  struct Mark {
    Object** top = nullptr;
    Object** end = nullptr;
    Object** freeSlot = nullptr;
  };

  LocalReferences() = default;
  LocalReferences(const LocalReferences&) = delete;
  LocalReferences& operator=(const LocalReferences&) = delete;
  ~LocalReferences();

  // `object` is not null.
  Object** push(Object* object) {
    if (top_ == end_) return pushSlowly(object);
    *top_ = object;
    return top_++;
  }

  // Marks nest. Releasing one frees every slot pushed since it was made, and ends the marks made since.
  Mark mark() { return {top_, end_, std::exchange(freeSlot_, nullptr)}; }
  void release(Mark mark) {
    if (mark.end != end_) shrinkTo(mark.end);
    top_ = mark.top;
    freeSlot_ = mark.freeSlot;
  }

  // DeleteLocalRef. A loop that makes and deletes references stays in bounded space.
  void remove(Object** slot);
  bool contains(Object* const* slot) const;

  void visit(gc::RootVisitor& visitor);

  // For generated code: the offsets of what a Mark saves.
  struct Layout {
    size_t top, end, freeSlot;
  };
  static Layout layout();

 private:
  Object** pushSlowly(Object* object);
  void shrinkTo(Object** end);

  Object** top_ = nullptr;
  Object** end_ = nullptr;
  Chunk* chunk_ = nullptr;  // the one that top_ is in
  Chunk* spare_ = nullptr;
  Object** freeSlot_ = nullptr;  // removed since the newest mark; each holds the address of the next, plus one
};

}  // namespace tosca
