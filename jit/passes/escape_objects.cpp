#include "jit/passes/escape_objects.h"

#include "runtime/base/bit_span.h"

namespace tosca::jit {

using Status = ObjectState::Status;

ObjectSet StateDescriber::objectsAmong(std::span<Node* const> values) const {
  ObjectSet set = 0;
  for (const Node* value : values) {
    if (const Candidate* object = aliases_[value]) set |= object->bit();
  }
  return set;
}

ObjectSet StateDescriber::objectsIn(const ValueList::Part* part) {
  if (part == nullptr) return 0;
  if (part->height == 0) return objectsAmong(part->values);
  if (const std::optional<ObjectSet> known = mentioned_[part]) return *known;
  ObjectSet set = 0;
  for (const ValueList::Part* lower : part->parts) set |= objectsIn(lower);
  mentioned_[part] = set;
  return set;
}

ObjectSet StateDescriber::objectsIn(const FrameState* state) {
  if (state == nullptr) return 0;
  if (const std::optional<ObjectSet> known = mentioned_[state]) return *known;
  const AbstractFrame& frame = state->frame;
  ObjectSet set = objectsIn(state->caller);
  for (const ValueList* list : {&frame.locals, &frame.stack, &frame.locks}) set |= objectsIn(list->root());
  for (const ReplacedObject& old : state->objects) set |= objectsAmong({old.values, old.fields.size()});
  mentioned_[state] = set;
  return set;
}

ObjectSet StateDescriber::madeAmong(ObjectSet set, const Snapshot& snapshot) const {
  ObjectSet made = 0;
  forEachBit(set, [&](int index) {
    if (snapshot[*objects_[index]]->status == Status::kMade) made |= objects_[index]->bit();
  });
  return made;
}

Node* StateDescriber::realIfMade(Node* value, const Snapshot& snapshot) const {
  const Candidate* object = aliases_[value];
  return object != nullptr && snapshot[*object]->status == Status::kMade ? snapshot[*object]->existing() : value;
}

FrameState* StateDescriber::withRealObjects(FrameState* state, const Snapshot& snapshot) {
  const ObjectSet mentioned = objectsIn(state);
  if (madeAmong(mentioned, snapshot) == 0) return state;
  const Memo memo = withReal_[state];
  bool fits = memo.copy != nullptr;
  forEachBit(mentioned, [&](int index) {
    Node* name = objects_[index]->name;
    fits = fits && realIfMade(name, memo.snapshot) == realIfMade(name, snapshot);
  });
  if (fits) return memo.copy;

  auto* copy = make<FrameState>(state->method, withRealObjects(state->caller, snapshot), state->frame, state->bci);
  for (ValueList* list : {&copy->frame.locals, &copy->frame.stack, &copy->frame.locks}) {
    list->forEach([&](uint32_t index, Node* value) { list->set(index, realIfMade(value, snapshot)); });
  }
  for (const ReplacedObject& old : state->objects) {
    Node** values = makeArray<Node*>(old.fields.size());
    for (size_t i = 0; i < old.fields.size(); i++) values[i] = realIfMade(old.values[i], snapshot);
    copy->objects.add({old.allocation, old.fields, values});
  }
  withReal_[state] = {state, snapshot, copy};
  return copy;
}

ReplacedObject StateDescriber::describe(const Candidate& object, const Snapshot& snapshot) const {
  auto* fields = makeArray<Access>(object.fields->size());
  Node** values = makeArray<Node*>(object.fields->size());
  size_t count = 0;
  snapshot[object]->fields.forEach([&](uint32_t field, Node* value) {
    fields[count] = (*object.fields)[field];
    values[count++] = realIfMade(value, snapshot);
  });
  return {object.name, {fields, count}, values};
}

FrameState* StateDescriber::describe(FrameState* state, const Snapshot& snapshot) {
  ObjectSet waiting = objectsIn(state);
  if (waiting == 0) return state;
  if (state == last_.state && snapshot.isSameAs(last_.snapshot)) return last_.copy;
  auto* copy = make<FrameState>(*withRealObjects(state, snapshot));
  for (const ReplacedObject& old : std::exchange(copy->objects, {})) copy->objects.add(old);
  // The objects that the state names, and then those in their fields.
  for (ObjectSet done = 0; waiting != 0; waiting &= ~done) {
    const Candidate& object = *objects_[std::countr_zero(waiting)];
    done |= object.bit();
    const Status status = snapshot[object]->status;
    if (status == Status::kMoved) blamed |= snapshot[object]->heir->bit();
    if (status == Status::kMoved || status == Status::kMade) continue;
    const ReplacedObject description = describe(object, snapshot);
    copy->objects.add(description);
    waiting |= objectsAmong({description.values, description.fields.size()});
  }
  last_ = {state, snapshot, copy};
  return copy;
}

}  // namespace tosca::jit
