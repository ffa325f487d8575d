// Loads and stores. Each path remembers the last few values that it read or wrote, until something may change them.
#include "jit/frontend/builder.h"
#include "runtime/base/flags.h"

namespace tosca::jit {

namespace {

constexpr int kMostRemembered = 32;

template <typename Predicate>
const Remembered* findIn(const Remembered* entry, Predicate matches) {
  for (int i = 0; entry != nullptr && i < kMostRemembered; entry = entry->next, i++) {
    if (matches(*entry)) return entry;
  }
  return nullptr;
}

// An allocation differs from whatever was there before it.
bool areDifferentObjects(const Node* first, const Node* second) {
  if (first->id < second->id) std::swap(first, second);
  if (first == second) return false;
  return first->op == Op::kNew || first->op == Op::kNewArray || (first->isConstant() && second->isConstant());
}

bool mayOverlap(const Remembered& entry, const Node* base, const Node* index, const Access& access) {
  if (entry.access.location != access.location || areDifferentObjects(entry.base, base)) return false;
  return entry.index != index || entry.access.type != access.type || entry.access.offset == access.offset;
}

void foldConstantIndex(Node*& index, Access& access) {
  constexpr int64_t kLargestIndex = 1 << 24;
  if (index == nullptr || index->op != Op::kConstant || index->bits < 0 || index->bits > kLargestIndex) return;
  access.offset += static_cast<int32_t>(std::exchange(index, nullptr)->bits << std::exchange(access.scale, 0));
}

}  // namespace

template <typename Predicate>
void Builder::forgetIf(Predicate isLost) {
  const Remembered* kept[kMostRemembered];
  int count = 0;
  int seen = 0;
  const Remembered* entry = path_.memory;
  for (; entry != nullptr && seen < kMostRemembered; entry = entry->next, seen++) {
    if (!isLost(*entry)) kept[count++] = entry;
  }
  // What lies beyond has not been looked at, but lists only get longer at the front, so it stays out of reach.
  if (count == seen) return;
  path_.memory = nullptr;
  while (count-- > 0) {
    auto* copy = const_cast<Remembered*>(kept[count]);
    if (copy->next != path_.memory) (copy = make<Remembered>(*copy))->next = path_.memory;
    path_.memory = copy;
  }
}

// A constructor may write a final field again, in a later round of a loop or in another constructor that it calls.
void Builder::forgetMemory() {
  const Method* method = origin_.method;
  bool keepsFinals = method == nullptr || method->name() != "<init>";
  forgetIf([&](const Remembered& entry) { return !(entry.isFinal && keepsFinals); });
}

void Builder::forgetElements() {
  forgetIf([](const Remembered& entry) { return isElement(entry.access.location); });
}

void Builder::keepSharedMemory(const Remembered* other) {
  if (other == path_.memory) return;
  forgetIf([&](const Remembered& mine) {
    return findIn(other, [&](const Remembered& theirs) {
             return theirs.value == mine.value && theirs.base == mine.base && theirs.index == mine.index &&
                    theirs.access == mine.access;
           }) == nullptr;
  });
}

Node* Builder::load(Node* base, Node* index, Access access, uint16_t flags) {
  if (base->op == Op::kBox && access == base->access) return base->inputs[0];
  foldConstantIndex(index, access);
  bool isShared = flags::UseValueNumbering && (flags & (Node::kOrdered | Node::kUnique)) == 0;
  if (isShared) {
    const Remembered* known = findIn(path_.memory, [&](const Remembered& entry) {
      return entry.base == base && entry.index == index && entry.access == access;
    });
    if (known != nullptr) return known->value;
  }
  Type type = computationalType(access.type);
  Node* node = index != nullptr ? append(Op::kLoad, type, {base, index}) : append(Op::kLoad, type, {base});
  node->access = access;
  node->flags = flags;
  node->range = rangeOfType(access.type);
  if (isShared) path_.memory = make<Remembered>(base, index, access, false, node, path_.memory);
  if (node->is(Node::kOrdered)) {
    forgetMemory();
    noteEffect();
  }
  return node;
}

Node* Builder::store(Node* base, Node* index, Access access, Node* value, uint16_t flags) {
  foldConstantIndex(index, access);
  Node* node = index != nullptr ? append(Op::kStore, Type::kVoid, {base, index, value})
                                : append(Op::kStore, Type::kVoid, {base, value});
  node->access = access;
  node->flags = flags;
  noteEffect();
  if (access.location == kAnywhere || node->is(Node::kOrdered)) {
    forgetMemory();
    return node;
  }
  forgetIf([&](const Remembered& entry) { return mayOverlap(entry, base, index, access); });
  if (!node->is(Node::kUnique) && (isFloating(access.type) || value->range.isWithin(rangeOfType(access.type)))) {
    path_.memory = make<Remembered>(base, index, access, node->is(Node::kFinal), value, path_.memory);
  }
  return node;
}

Node* Builder::classOf(Node* object) {
  if (KnownType known = typeOf(object); known.isExact) return classConstant(known.type);
  return load(object, nullptr, {kMetadataLocation, 0, Type::kInt});
}

Node* Builder::lengthOf(Node* array) {
  if (array->op == Op::kNewArray) return array->inputs[0];
  if (array->op == Op::kObject && array->knownClass->isArray()) {
    return intConstant(static_cast<Array*>(compilation_.objectOf(array))->length);
  }
  Node* length = graph_.newNode(Op::kLoad, Type::kInt, {array});
  length->access = {kLengthLocation, gc::kLengthOffset, Type::kInt};
  length->range = {0, INT32_MAX};
  return number(length);
}

Node* Builder::loadMetadata(Node* type, size_t offset, Type memberType) {
  return load(type, nullptr, {kMetadataLocation, static_cast<int32_t>(offset), memberType});
}

}  // namespace tosca::jit
