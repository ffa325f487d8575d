// What is known about a value: its range, its class, whether it is null, and how it compares with others.
#include "jit/frontend/builder.h"
#include "runtime/base/flags.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/objects/known.h"
#include "runtime/objects/loader.h"

namespace tosca::jit {

namespace {

// Two integers stand in one of five ways, since their signed and unsigned orders may differ. A condition is a set of
// these, and so is what is known.
constexpr uint32_t kSame = 1;
constexpr uint32_t kLessBelow = 2;
constexpr uint32_t kLessAbove = 4;
constexpr uint32_t kGreaterBelow = 8;
constexpr uint32_t kGreaterAbove = 16;
constexpr uint32_t kAnyWay = 31;

uint32_t waysOf(Condition condition) {
  switch (condition) {
    case Condition::kEqual: return kSame;
    case Condition::kLess: return kLessBelow | kLessAbove;
    case Condition::kGreater: return kGreaterBelow | kGreaterAbove;
    case Condition::kBelow: return kLessBelow | kGreaterBelow;
    case Condition::kAbove: return kLessAbove | kGreaterAbove;
    default: return kAnyWay & ~waysOf(negated(condition));
  }
}

uint32_t waysOf(Range left, Range right) {
  uint32_t ways = kAnyWay;
  if (left.low >= right.high) ways &= ~waysOf(Condition::kLess);
  if (left.high <= right.low) ways &= ~waysOf(Condition::kGreater);
  if (left.high < right.low || left.low > right.high) ways &= ~kSame;
  if (left.low >= 0 || right.high < 0) ways &= ~kLessAbove;
  if (right.low >= 0 || left.high < 0) ways &= ~kGreaterBelow;
  return ways;
}

bool saysNonNull(const Fact& fact) {
  return fact.other != nullptr && fact.other->isConstant(0) && fact.condition == Condition::kNotEqual;
}

// The verifier takes any object for an instance of any interface.
Class* ifTrusted(Class* type) { return type != nullptr && !type->innermostElement()->isInterface() ? type : nullptr; }

bool isFinal(const Class* type) {
  const Class* element = type->innermostElement();
  return element->isPrimitive() || element->isFinal();
}

Class* asClass(const Node* constant) { return fromLowAddress<Class>(static_cast<uint32_t>(constant->bits)); }

// Most values are never asked for their class, so it is looked up on demand.
Class* declaredClassOf(Node* node) {
  if (node->is(Node::kClassLookedUp)) return node->knownClass;
  node->flags |= Node::kClassLookedUp;
  if (node->op == Op::kLoad && isField(node->access.location)) {
    const Field* field = fromLowAddress<Field>(node->access.location);
    node->knownClass = trustedClassOf(field->holder, field->descriptor());
  } else if (node->op == Op::kCall && node->dispatch != Dispatch::kRuntime && node->method != nullptr) {
    std::string_view descriptor = classfile::MethodDescriptor(node->method->descriptor()).returnDescriptor();
    node->knownClass = trustedClassOf(node->method->holder, descriptor);
  }
  return node->knownClass;
}

}  // namespace

Class* trustedClassOf(const Class* from, std::string_view descriptor) {
  if (descriptor[0] == 'L') {
    std::string_view name = classfile::classNameOf(descriptor);
    // Only the boot and platform loaders define such names, and the boot loader goes first.
    Loader* loader = name.starts_with("java/") ? Loader::boot() : from->loader->resolver();
    return ifTrusted(loader->findClass(name));
  }
  if (descriptor[0] != '[') return nullptr;
  Type element = typeFromDescriptor(descriptor[1]);
  if (element != Type::kReference) return primitiveArrayClass(element);
  Class* component = trustedClassOf(from, descriptor.substr(1));
  return component != nullptr ? component->arrayClass.load(std::memory_order_acquire) : nullptr;
}

// Only the newest facts are looked at, which keeps the time linear.
template <typename Visitor>
void Builder::forEachFact(const Node* node, Visitor visit) const {
  constexpr int kMostFacts = 24;
  int seen = 0;
  for (const Fact* fact = node->facts; fact != nullptr && seen++ < kMostFacts; fact = fact->next) {
    if (isAbove(fact->block)) visit(*fact);
  }
}

void Builder::addFact(Node* node, const Fact& fact) {
  if (node->isConstant() || !flags::UseValueNumbering) return;
  Fact* copy = make<Fact>(fact);
  copy->block = path_.block;
  copy->next = std::exchange(node->facts, copy);
}

void Builder::summarizePhi(Node* phi) {
  if (phi->type != Type::kReference) {
    phi->range = phi->inputs[0]->range;
    for (const Node* input : phi->inputs) {
      phi->range = {std::min(phi->range.low, input->range.low), std::max(phi->range.high, input->range.high)};
    }
    return;
  }
  Block* merged = path_.block;
  Path here = path_;
  std::optional<KnownType> common;
  bool nonNull = true;
  for (uint32_t i = 0; i < phi->inputs.size(); i++) {
    Node* input = phi->inputs[i];
    if (input->facts != nullptr) resume({merged->predecessors[i]});
    nonNull &= isNonNull(input);
    if (input->isConstant(0) || (common && common->type == nullptr)) continue;
    KnownType known = typeOf(input);
    if (common && known.type != nullptr) {
      known.isExact &= common->isExact && common->type == known.type;
      while (known.type != nullptr && !common->type->isSubtypeOf(known.type)) known.type = known.type->super;
    }
    common = known;
  }
  resume(here);
  phi->knownClass = common ? common->type : nullptr;
  phi->flags |= Node::kClassLookedUp | (nonNull ? Node::kNonNull : 0) | (common && common->isExact ? Node::kExact : 0);
}

Range Builder::rangeOf(const Node* node) const {
  Range range = node->range;
  forEachFact(node, [&](const Fact& fact) {
    Range other = fact.other->range;
    uint32_t ways = waysOf(fact.condition);
    int strict = (ways & kSame) == 0 ? 1 : 0;
    // Whatever is below a number that is not negative is not negative either.
    if (other.low >= 0 && (ways & waysOf(Condition::kAbove)) == 0) {
      range.low = std::max<int64_t>(range.low, 0);
      ways &= ~kGreaterBelow;
    }
    if ((ways & waysOf(Condition::kGreater)) == 0 && other.high > INT64_MIN) {
      range.high = std::min(range.high, other.high - strict);
    }
    if ((ways & waysOf(Condition::kLess)) == 0 && other.low < INT64_MAX) {
      range.low = std::max(range.low, other.low + strict);
    }
  });
  return range;
}

bool Builder::isNonNull(const Node* node) const {
  bool nonNull = node->is(Node::kNonNull);
  if (!nonNull) forEachFact(node, [&](const Fact& fact) { nonNull |= saysNonNull(fact); });
  return nonNull;
}

KnownType Builder::typeOf(Node* object) {
  KnownType known{declaredClassOf(object), object->is(Node::kExact)};
  forEachFact(object, [&](const Fact& fact) {
    if (known.isExact || fact.type == nullptr || fact.type->isInterface()) return;
    if (fact.isExact || known.type == nullptr || fact.type->isSubtypeOf(known.type)) known = {fact.type, fact.isExact};
  });
  known.isExact = known.type != nullptr && (known.isExact || isFinal(known.type));
  return known;
}

bool Builder::isKnownInstance(Node* object, const Class* type) {
  if (type == core.object || object->isConstant(0)) return true;
  Class* declared = declaredClassOf(object);
  bool known = declared != nullptr && declared->isSubtypeOf(type);
  forEachFact(object,
              [&](const Fact& fact) { known = known || (fact.type != nullptr && fact.type->isSubtypeOf(type)); });
  return known;
}

bool Builder::isLeaf(Class* type) {
  if (isFinal(type)) return true;
  Class* element = type->innermostElement();
  // An array's element class need not be linked, and then it is not counted as a subclass.
  if (type != element || type->isInterface() || type->isAbstract() || type->hasSubclass) return false;
  compilation_.assume({Assumption::Kind::kNoSubclass, type});
  return true;
}

Comparison Builder::isInstance(Node* object, Class* type) {
  if (isKnownInstance(object, type)) return {intConstant(0), Condition::kEqual, intConstant(0)};
  if (isLeaf(type)) return hasClass(object, type);
  return {classOf(object), Condition::kEqual, classConstant(type), Test::kSubtype};
}

Comparison Builder::simplify(Comparison comparison) {
  if (comparison.test != Test::kInteger) return comparison;
  auto& [left, condition, right, test] = comparison;
  if (left->isConstant() && !right->isConstant()) comparison = {right, mirrored(condition), left};
  if (left->op == Op::kCompare && left->opcode == classfile::Opcode::kLcmp && right->isConstant(0) &&
      (isEquality(condition) || condition >= Condition::kLess)) {
    return {left->inputs[0], condition, left->inputs[1]};
  }
  if (!isEquality(condition)) return comparison;
  if (left->op == Op::kSelect && right->isConstant(0) && left->inputs[2]->isConstant(1) &&
      left->inputs[3]->isConstant(0)) {
    return condition == Condition::kNotEqual ? left->comparison() : !left->comparison();
  }
  if (left->op == Op::kAnd && left->inputs[1] == right && right->op == Op::kConstant &&
      std::has_single_bit(static_cast<uint64_t>(right->bits))) {
    return {left, negated(condition), graph_.constant(left->type, 0)};
  }
  if (left->op == Op::kMirror && right->op == Op::kMirror) return {left->inputs[0], condition, right->inputs[0]};
  if (left->op == Op::kMirror && right->op == Op::kObject && right->knownClass == core.mirror) {
    return {left->inputs[0], condition, classConstant(classFromMirror(compilation_.objectOf(right)))};
  }
  return comparison;
}

std::optional<bool> Builder::decideSubtype(Node* type, Node* target) {
  if (target->op != Op::kConstant) return std::nullopt;
  if (type->op == Op::kConstant) return asClass(type)->isSubtypeOf(asClass(target));
  if (!type->isClassLoad()) return std::nullopt;
  Class* known = typeOf(type->inputs[0]).type;
  bool areClasses =
      known != nullptr && !known->isArray() && !asClass(target)->isArray() && !asClass(target)->isInterface();
  if (areClasses && !known->isSubtypeOf(asClass(target)) && !asClass(target)->isSubtypeOf(known)) return false;
  return std::nullopt;
}

std::optional<bool> Builder::decide(const Comparison& comparison) {
  Node* left = comparison.left;
  Node* right = comparison.right;
  if (comparison.test == Test::kSubtype) {
    std::optional<bool> isSubtype = decideSubtype(left, right);
    return isSubtype ? std::optional(*isSubtype == (comparison.condition == Condition::kEqual)) : std::nullopt;
  }
  if (comparison.test != Test::kInteger) return std::nullopt;

  uint32_t ways = kAnyWay;
  if (left == right) {
    ways = kSame;
  } else if (left->type != Type::kReference) {
    ways = waysOf(rangeOf(left), rangeOf(right));
  } else if ((left->isConstant() && right->isConstant()) || (right->isConstant(0) && isNonNull(left))) {
    ways &= ~kSame;
  }
  forEachFact(left, [&](const Fact& fact) {
    if (fact.other == right) ways &= waysOf(fact.condition);
  });
  if ((ways & ~waysOf(comparison.condition)) == 0) return true;
  if ((ways & waysOf(comparison.condition)) == 0) return false;
  return std::nullopt;
}

void Builder::learn(const Comparison& comparison) {
  auto [left, condition, right, test] = comparison;
  bool namesClass = left->isClassLoad() && right->op == Op::kConstant && condition == Condition::kEqual;
  if (namesClass) learnType(left->inputs[0], asClass(right), test == Test::kInteger);
  if (test != Test::kInteger) return;
  addFact(left, {nullptr, nullptr, right, condition});
  addFact(right, {nullptr, nullptr, left, mirrored(condition)});
}

void Builder::learnVerifiedType(Node* object, Class* type) {
  if (type != nullptr && ifTrusted(type) == nullptr) type = type->isArray() ? core.objectArray : nullptr;
  if (type != nullptr && !isKnownInstance(object, type)) learnType(object, type, false);
}

void Builder::learnType(Node* object, Class* type, bool isExact) {
  addFact(object, {nullptr, nullptr, nullptr, Condition::kEqual, type, isExact});
}

}  // namespace tosca::jit
