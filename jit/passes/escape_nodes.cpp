// What each node does to the objects of escape analysis, and the nodes that make one where it is needed.
#include "jit/code/deferred_exceptions.h"
#include "jit/passes/escape_walk.h"
#include "runtime/base/bit_span.h"
#include "runtime/library/core.h"
#include "runtime/objects/known.h"

namespace tosca::jit {

namespace {

constexpr uint32_t kMostFields = 64;  // a set of them is one word
constexpr uint32_t kMostPlaces = 8;   // in which one object is made

// A box and a failed check's exception are made whole by one node, whose first inputs are these fields.
std::span<const Access> inputFieldsOf(const Node* allocation) {
  static constexpr Access kOfFailure[] = {accessOf(HiddenField::kThrowSite), accessOf(HiddenField::kSubject),
                                          accessOf(HiddenField::kFirstNumber), accessOf(HiddenField::kSecondNumber)};
  if (allocation->op == Op::kBox) return {&allocation->access, 1};
  return makesFailure(allocation) ? kOfFailure : std::span<const Access>();
}

bool isPartOfTrace(const Field* field) {
  return field->holder == core.throwable &&
         (isBootField(field, library::Throwable::backtrace) || isBootField(field, library::Throwable::depth));
}

}  // namespace

void EscapeWalk::visit(Node* node) {
  node_ = node;
  // The interpreter can take over at these, and may repeat what follows them until the next effect.
  if (node->has(Traits::kResumable) || node->isAllocation() || makesFailure(node)) {
    now_.resumption = {node->state, now_.objects};
  }
  forEachBit(orders_[node->id], [&](int index) {
    Candidate& object = *candidates_.all()[index];
    if (now_.objects[object] != nullptr) realOf(object);
  });
  if ((node->op == Op::kGoto || node->op == Op::kLoopEntry) && node == wayOutOf(node->block)) leave(node->block);

  if (Candidate* object = candidates_.of(node)) return begin(*object, node);
  Candidate* first = node->inputs.empty() ? nullptr : aliases_[node->inputs[0]];
  if (first != nullptr && absorb(node, *first)) return;
  const size_t folded = node->isTest() && foldComparison(node) ? 2 : 0;
  for (Node*& input : node->inputs.subspan(folded)) useReal(input);

  if (node->state != nullptr) states_.add({node, {node->state, now_.objects}});
  if (!node->has(Traits::kUnrepeatable)) return;
  forgetFields(node);
  if (now_.resumption.state != nullptr) now_.lastChance = node;
  now_.resumption = {};
  now_.lastEffect = node;
}

void EscapeWalk::begin(Candidate& object, Node* allocation) {
  now_.objects.set(object, make<ObjectState>());
  const std::span<const Access> fields = inputFieldsOf(allocation);
  for (size_t i = 0; i < fields.size(); i++) {
    assert(aliases_[allocation->inputs[i]] == nullptr && "these are numbers and mirrors");
    setField(object, fields[i], allocation->inputs[i]);
  }
  alias(allocation, object);
}

void EscapeWalk::alias(Node* node, Candidate& object) {
  aliases_.add(node, object);
  aliases_.add(object.name, object);
  removals_.add({node, object.name});
}

// `object` is its first input.
bool EscapeWalk::absorb(Node* node, Candidate& object) {
  if (node->op == Op::kLoad) return absorbLoad(node, object);
  if (node->op == Op::kPin && knowsAsMuch(object.name, *node)) {
    alias(node, object);
    return true;
  }
  const bool isRemoved = now_.objects[object]->status == Status::kRemoved;
  if (node->op == Op::kLock || node->op == Op::kUnlock) {
    if (!absorbLocking(node, object)) return false;
  } else if (node->op == Op::kStore && isRemoved && isPlainAccess(node, object)) {
    setField(object, node->access, node->storedValue());
  } else if (fillsTrace(node) && object.model->op == Op::kNew && isRemoved) {
    setField(object, accessOf(HiddenField::kThrowSite), node->inputs[1]);
  } else {
    return false;
  }
  removals_.add({node, nullptr});
  return true;
}

bool EscapeWalk::absorbLoad(Node* load, Candidate& object) {
  Node* value = nullptr;
  if (load->isClassLoad()) {
    value = graph_.intConstant(static_cast<int32_t>(lowAddress(object.model->knownClass)));
  } else if (load->access.aliasClass == kLengths && object.model->op == Op::kNewArray) {
    value = object.model->inputs[0];
  } else if (isPlainAccess(load, object)) {
    value = readIfCurrent(load, object);
  }
  if (value == nullptr) return false;
  Candidate* content = aliases_[value];
  if (content != nullptr && knowsAsMuch(content->name, *load)) {
    alias(load, *content);
  } else {
    loads_.add({load, content != nullptr ? realOf(*content) : value});
  }
  return true;
}

// Null if only the real object can tell.
Node* EscapeWalk::readIfCurrent(const Node* load, Candidate& object) {
  const ObjectState& state = *now_.objects[object];
  const uint32_t field = object.fields->indexOf(load->access);
  Node* value = orZero(state.fields[field], load->access);
  if (state.status == Status::kRemoved || object.model->op == Op::kBox) return value;  // a box never changes
  if (state.status == Status::kMade || load->is(Node::kOrdered | Node::kUnique) || field == object.fields->size()) {
    return nullptr;
  }
  const uint64_t bit = uint64_t{1} << field;
  if ((state.currentFields & bit) != 0) return value;
  if ((object.rereadFields & bit) != 0 && (learntToReread_ & object.bit()) == 0) return nullptr;
  object.rereadFields |= bit;
  learntToReread_ |= object.bit();
  holds_ = false;
  return value;
}

// Of the objects that may exist: those that the effect may change. Null stands for any effect.
void EscapeWalk::forgetFields(const Node* effect) {
  const bool isPlainStore = effect != nullptr && effect->op == Op::kStore && effect->access.aliasClass != kAnywhere &&
                            !effect->has(Traits::kOrders);
  forEachBit(reread_, [&](int index) {
    const Candidate& object = *candidates_.all()[index];
    if (now_.objects[object] == nullptr || now_.objects[object]->currentFields == 0) return;
    auto* state = make<ObjectState>(*now_.objects[object]);
    forEachBit(state->currentFields, [&](int field) {
      const bool isSpared = isPlainStore && (*object.fields)[field].aliasClass != effect->access.aliasClass;
      if (!isSpared) state->currentFields &= ~(uint64_t{1} << field);
    });
    now_.objects.set(object, state);
  });
}

// No other thread can want the lock of an object that does not exist. A box is different: a small one comes from a
// cache. An object is locked either always in earnest or never, so that its lock's record need not be made late.
bool EscapeWalk::absorbLocking(const Node* node, Candidate& object) {
  auto* state = make<ObjectState>(*now_.objects[object]);
  if (state->status != Status::kRemoved || object.model->op == Op::kBox) {
    keep(state->status == Status::kMoved ? *state->heir : object);
    return false;
  }
  state->locks = node->op == Op::kLock ? state->locks + 1 : state->locks - 1;
  now_.objects.set(object, state);
  return true;
}

// Whether it is sure to touch one field or element that the object has. Code that never runs may be ill-typed.
bool EscapeWalk::isPlainAccess(const Node* node, const Candidate& object) const {
  const ObjectState& state = *now_.objects[object];
  const Access& access = node->access;
  const Node* model = object.model;
  if (state.status == Status::kMoved || node->inputs.size() != (node->op == Op::kLoad ? 1 : 2)) return false;
  if (model->op == Op::kBox) return node->op == Op::kLoad && access == model->access;
  if (model->op == Op::kNewArray) {
    Type element = model->allocated->elementType();
    return access.aliasClass == aliasClassOf(element) && aliasClassOf(access.type) == access.aliasClass &&
           access.offset < gc::kElementsOffset + (model->inputs[0]->bits << sizeShift(element));
  }
  if (model->op != Op::kNew || !isField(access.aliasClass)) return false;
  const Field* field = fromLowAddress<Field>(access.aliasClass);
  return model->allocated->isSubtypeOf(field->holder) &&
         (!isPartOfTrace(field) || fieldOf(object, state, accessOf(HiddenField::kThrowSite)) == nullptr);
}

// An object that does not exist is no other object, and no candidate is null.
bool EscapeWalk::foldComparison(Node* test) {
  const Candidate* left = aliases_[test->inputs[0]];
  const Candidate* right = aliases_[test->inputs[1]];
  if (test->test != Test::kInteger || (left == nullptr && right == nullptr)) return false;
  auto is = [&](const Candidate* object, Status status) {
    return object != nullptr && now_.objects[*object]->status == status;
  };
  auto isUnique = [&](const Candidate* object) {
    return is(object, Status::kRemoved) && object->model->op != Op::kBox;
  };
  const bool hasNull = test->inputs[0]->isConstant(0) || test->inputs[1]->isConstant(0);
  const bool hasMoved = is(left, Status::kMoved) || is(right, Status::kMoved);
  if (!hasNull && left != right && (hasMoved || !(isUnique(left) || isUnique(right)))) return false;
  substitutions_.add({&test->inputs[0], graph_.intConstant(0)});
  substitutions_.add({&test->inputs[1], graph_.intConstant(left == right ? 0 : 1)});
  return true;
}

Node* EscapeWalk::fieldOf(const Candidate& object, const ObjectState& state, const Access& access) const {
  return state.fields[object.fields->indexOf(access)];
}

Node* EscapeWalk::orZero(Node* value, const Access& access) const {
  return value != nullptr ? value : graph_.constant(computationalType(access.type), 0);
}

void EscapeWalk::setField(Candidate& object, const Access& access, Node* value) {
  const uint32_t field = object.fields->indexOf(access);
  if (field == kMostFields) return keep(object);
  object.fields->addOnce(access);
  if (const Candidate* content = aliases_[value]) value = content->name;
  auto* state = make<ObjectState>(*now_.objects[object]);
  // Deoptimisation looks for a box's value even if it is zero.
  state->fields.set(field, value->isConstant(0) && object.model->op != Op::kBox ? nullptr : value);
  now_.objects.set(object, state);
}

void EscapeWalk::useReal(Node*& input) {
  if (Candidate* object = aliases_[input]) substitutions_.add({&input, realOf(*object)});
}

// If the plan fails here, the walk goes on with any value, to learn what else it can.
Node* EscapeWalk::realOf(Candidate& object) {
  const ObjectState& state = *now_.objects[object];
  switch (state.status) {
    case Status::kRemoved: return allocate(object);
    case Status::kMade: return state.existing();
    case Status::kEither: makeBefore(state.meeting->dominator->last(), object); break;
    case Status::kMoved: keep(*state.heir); break;
  }
  return noteMade(object, graph_.null());
}

Node* EscapeWalk::noteMade(Candidate& object, Node* real) {
  auto* made = make<ObjectState>(Status::kMade, 0U, now_.objects[object]->fields);
  // Its fields may change from now on, and no frame state should keep alive what they held.
  made->fields.forEach([&](uint32_t field, const Node* value) {
    if (value->type == Type::kReference && aliases_[value] == nullptr) made->fields.set(field, nullptr);
  });
  made->fields.set(0, real);
  now_.objects.set(object, made);
  return real;
}

Node* EscapeWalk::allocate(Candidate& object) {
  const ObjectState& state = *now_.objects[object];
  Cost& cost = costs_[object.index];
  cost.frequency += node_->block->frequency;
  cost.places++;
  if (state.locks != 0 || cost.frequency > object.budget || cost.places > kMostPlaces) {
    keep(object);
  } else if (now_.resumption.state == nullptr) {
    makeBefore(now_.lastChance, object);
  }

  const Node* model = object.model;
  Node* real = graph_.newNode(model->op, Type::kReference, model->inputs);
  real->traits = model->traits;
  real->callKind = model->callKind;
  real->payload = model->payload;
  real->access = model->access;
  real->knownClass = model->knownClass;
  real->flags = Node::kOfKnownClass | Node::kPostponed;
  const std::span<const Access> inputFields = inputFieldsOf(model);
  for (size_t i = 0; i < inputFields.size(); i++) {
    real->inputs[i] = orZero(fieldOf(object, state, inputFields[i]), inputFields[i]);
  }
  // It counts as made before its contents are, since they may refer to it.
  noteMade(object, insert(real, object));
  if (inputFields.empty()) fill(object, state, real);
  return real;
}

// Nothing else can see the object yet, so all of this may be repeated.
void EscapeWalk::fill(Candidate& object, const ObjectState& state, Node* real) {
  Node* site = nullptr;
  state.fields.forEach([&](uint32_t field, Node* value) {
    const Access access = (*object.fields)[field];
    if (access == accessOf(HiddenField::kThrowSite)) {
      site = value;
      return;
    }
    if (Candidate* content = aliases_[value]) value = realOf(*content);
    Node* store = graph_.newNode(Op::kStore, Type::kVoid, {real, value});
    store->access = access;
    store->traits = Traits::kStays;
    insert(store, object);
  });
  if (site != nullptr) insert(newTraceFiller(graph_, real, site), object);  // it replaces any trace that was stored
}

Node* EscapeWalk::insert(Node* node, const Candidate& object) {
  node->block = node_->block;
  node->origin = object.model->origin;
  insertions_.add({node_, node});
  if (node->has(Traits::kSafepoint)) states_.add({node, now_.resumption});
  return node;
}

}  // namespace tosca::jit
