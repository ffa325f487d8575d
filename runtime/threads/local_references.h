// A thread's JNI local references: a stack of root slots that never move. Only the owning thread uses it, and only
// while it is running. Nothing here collects.
#pragma once

#include <cstddef>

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

  // Marks nest. Releasing one frees every slot pushed since it was made.
  Mark mark() {
    if (freeSlot_ != nullptr) forgetFreeSlots();
    return {top_, end_};
  }
  void release(Mark mark) {
    if (mark.end != end_ || freeSlot_ != nullptr) shrinkTo(mark);
    top_ = mark.top;
  }

  // DeleteLocalRef. A loop that makes and deletes references stays in bounded space.
  void remove(Object** slot);
  bool contains(Object* const* slot) const;

  void visit(gc::RootVisitor& visitor);

 private:
  Object** pushSlowly(Object* object);
  void forgetFreeSlots();
  void shrinkTo(Mark mark);

  Object** top_ = nullptr;
  Object** end_ = nullptr;
  Chunk* chunk_ = nullptr;  // the one that top_ is in
  Chunk* spare_ = nullptr;
  Object** freeSlot_ = nullptr;
};

}  // namespace tosca
