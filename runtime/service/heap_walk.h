// The collector's visitors, for callers that have a lambda. The world is stopped.
#pragma once

#include "runtime/memory/allocation.h"

namespace tosca::service {

// Dead objects too, unless a full collection has just run.
template <typename Action>
void forEachObject(Action action) {
  struct Visitor final : gc::ObjectVisitor {
    explicit Visitor(Action& wanted) : action(wanted) {}
    void visit(Object* object) override { action(object); }
    Action& action;
  } visitor(action);
  heap().forEachObject(visitor);
}

// Shows `action` the object of each root that has one.
template <typename Action>
class RootReader final : public gc::RootVisitor {
 public:
  explicit RootReader(Action action) : action_(action) {}

  void visit(Object** slot) override {
    if (*slot != nullptr) action_(*slot);
  }

 private:
  Action action_;
};

}  // namespace tosca::service
