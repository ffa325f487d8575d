// Load elimination. Each path remembers the last few values that it read or wrote, and a load of such a place is that
// value. An entry stays only as long as nothing that could change the place has happened on any way here.
//
//   Store R1, I2 .x
//   Store R3, I4 .y      another alias class, so .x stays
//   Load R1 .x           is I2
//   Store R3, I4 .x      R3 may be R1, so R1's entry goes
#include "jit/builder/builder.h"
#include "runtime/base/flags.h"
#include "runtime/objects/known.h"

namespace tosca::jit {

namespace {

// Each load, store and merge searches the list, so only its newest entries count. That keeps the time linear.
constexpr int kMostAvailable = 32;

template <typename Predicate>
const AvailableValue* findIn(const AvailableValue* entry, Predicate matches) {
  for (int i = 0; entry != nullptr && i < kMostAvailable; entry = entry->next, i++) {
    if (matches(*entry)) return entry;
  }
  return nullptr;
}

// An allocation differs from whatever was there before it, and an older node has a lower id.
bool areDifferentObjects(const Node* first, const Node* second) {
  if (first->id < second->id) std::swap(first, second);
  if (first == second) return false;
  return first->op == Op::kNew || first->op == Op::kNewArray || (first->isConstant() && second->isConstant());
}

bool mayOverlap(const AvailableValue& entry, const Node* base, const Node* index, const Access& access) {
  if (entry.access.aliasClass != access.aliasClass || areDifferentObjects(entry.base, base)) return false;
  // Two elements are known to be apart only if their addresses differ in nothing but the constant offset.
  return entry.index != index || entry.access.type != access.type || entry.access.offset == access.offset;
}

void foldConstantIndex(Node*& index, Access& access) {
  constexpr int64_t kLargestIndex = 1 << 24;  // scaled, it still fits the offset
  if (index == nullptr || index->op != Op::kConstant || index->bits < 0 || index->bits > kLargestIndex) return;
  access.offset += static_cast<int32_t>(index->bits << access.scale);
  access.scale = 0;
  index = nullptr;
}

}  // namespace

template <typename Predicate>
void Builder::forgetIf(Predicate isLost) {
  const AvailableValue* kept[kMostAvailable];
  int count = 0;
  int seen = 0;
  const AvailableValue* entry = here_.memory;
  for (; entry != nullptr && seen < kMostAvailable; entry = entry->next, seen++) {
    if (!isLost(*entry)) kept[count++] = entry;
  }
  // What lies beyond has not been looked at, but lists only get longer at the front, so it stays out of reach.
  if (count == seen) return;
  here_.memory = nullptr;
  // The list is put together again from its end, so that a tail in which nothing is lost stays shared.
  for (int i = count - 1; i >= 0; i--) {
    auto* copy = const_cast<AvailableValue*>(kept[i]);
    if (copy->next != here_.memory) {  // other paths share the entry
      copy = make<AvailableValue>(*copy);
      copy->next = here_.memory;
    }
    here_.memory = copy;
  }
}

// A constructor may write a final field again, in a later round of a loop or in another constructor that it calls.
void Builder::forgetMemory() {
  const Method* method = origin.method;
  bool keepsFinals = method == nullptr || method->name() != "<init>";
  forgetIf([&](const AvailableValue& entry) { return !(entry.isFinal && keepsFinals); });
}

void Builder::forgetElements() {
  forgetIf([](const AvailableValue& entry) { return isElement(entry.access.aliasClass); });
}

// Where paths meet, a value stays available only if it is the same on all of them.
void Builder::keepSharedMemory(const AvailableValue* other) {
  if (other == here_.memory) return;
  forgetIf([&](const AvailableValue& mine) {
    return findIn(other, [&](const AvailableValue& theirs) {
             return theirs.value == mine.value && theirs.base == mine.base && theirs.index == mine.index &&
                    theirs.access == mine.access;
           }) == nullptr;
  });
}

Node* Builder::load(Node* base, Node* index, Access access, uint16_t flags) {
  if (base->op == Op::kBox && access == base->access) return base->inputs[0];  // unboxing what has just been boxed
  foldConstantIndex(index, access);
  if (Node* constant = constantIn(base, index, access)) return constant;
  bool isShared = flags::UseValueNumbering && (flags & (Node::kOrdered | Node::kUnique)) == 0;
  if (isShared) {
    const AvailableValue* known = findIn(here_.memory, [&](const AvailableValue& entry) {
      return entry.base == base && entry.index == index && entry.access == access;
    });
    if (known != nullptr) return known->value;
  }
  Type type = computationalType(access.type);
  Node* node =
      index != nullptr ? graph_.newNode(Op::kLoad, type, {base, index}) : graph_.newNode(Op::kLoad, type, {base});
  node->access = access;
  node->flags = flags;
  node->range = rangeOfType(access.type);
  if (node->is(Node::kOrdered)) node->add(Traits::kEffect | Traits::kOrders);
  append(node);
  if (access.aliasClass == aliasClassOf(Type::kReference)) {
    // The element's class is narrowed by the array's, so the load depends on the witness of that too.
    const Class* arrayClass = typeOf(base, &node->dependences).type;
    if (arrayClass != nullptr && arrayClass->kind == gc::Shape::Kind::kReferenceArray &&
        !arrayClass->component->isInterface()) {
      node->knownClass = arrayClass->component;
    }
  }
  if (isShared) here_.memory = make<AvailableValue>(base, index, access, false, node, here_.memory);
  return node;
}

Node* Builder::store(Node* base, Node* index, Access access, Node* value, uint16_t flags) {
  foldConstantIndex(index, access);
  Node* node = index != nullptr ? graph_.newNode(Op::kStore, Type::kVoid, {base, index, value})
                                : graph_.newNode(Op::kStore, Type::kVoid, {base, value});
  node->access = access;
  node->flags = flags;
  // Unsafe's store may change anything, unless the parser has seen that it is to an array or to native memory.
  if (access.aliasClass == kAnywhere) node->add(node->is(Node::kUnique) ? Traits::kOrders : Traits::kWritesElements);
  if (node->is(Node::kOrdered)) node->add(Traits::kOrders);
  append(node);
  if (node->has(Traits::kOrders | Traits::kWritesElements)) return node;
  forgetIf([&](const AvailableValue& entry) { return mayOverlap(entry, base, index, access); });
  // A store to a narrow place cuts its value, and a load would then give another.
  const bool isStoredWhole = isFloating(access.type) || value->range.isWithin(rangeOfType(access.type));
  if (!node->is(Node::kUnique) && isStoredWhole) {
    here_.memory = make<AvailableValue>(base, index, access, node->is(Node::kFinal), value, here_.memory);
  }
  return node;
}

Node* Builder::classOf(Node* object) {
  if (KnownType known = typeOf(object); known.isExact) return classConstant(known.type);
  return load(object, nullptr, {kMetadata, 0, Type::kInt});
}

Node* Builder::lengthOf(Node* array) {
  if (array->op == Op::kNewArray) return array->inputs[0];
  if (Object* constant = compilation_.objectOf(array, core.object);
      constant != nullptr && array->knownClass->isArray()) {
    return intConstant(static_cast<Array*>(constant)->length);
  }
  Node* length = graph_.newNode(Op::kLoad, Type::kInt, {array});
  length->access = {kLengths, gc::kLengthOffset, Type::kInt};
  length->range = {0, INT32_MAX};
  return reuseOrAppend(length);  // a length never changes
}

Node* Builder::loadMetadata(Node* type, size_t offset, Type memberType) {
  return load(type, nullptr, {kMetadata, static_cast<int32_t>(offset), memberType});
}

Node* Builder::mirrorOf(Node* type) {
  if (type->op == Op::kConstant) return mirrorOf(fromLowAddress<Class>(type->bits));
  Node* mirror = graph_.newNode(Op::kMirror, Type::kReference, {type});
  mirror->knownClass = core.mirror;
  mirror->flags = Node::kNonNull;
  return reuseOrAppend(mirror);
}

Comparison Builder::isInstance(Node* object, Class* type) {
  if (isKnownInstance(object, type)) return {intConstant(0), Condition::kEqual, intConstant(0)};  // always true
  if (isLeaf(type)) return hasClass(object, type);
  return {classOf(object), Condition::kEqual, classConstant(type), Test::kSubtype};
}

}  // namespace tosca::jit
