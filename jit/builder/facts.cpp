#include "jit/builder/facts.h"

#include "runtime/linking/resolution.h"
#include "runtime/objects/known.h"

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

// The two orders agree for numbers of one sign, and are opposed otherwise.
uint32_t waysOf(Range left, Range right) {
  auto negativePart = [](Range range) { return Range{range.low, std::min<int64_t>(range.high, -1)}; };
  auto naturalPart = [](Range range) { return Range{std::max<int64_t>(range.low, 0), range.high}; };
  auto mayBeLess = [](Range a, Range b) { return a.low <= a.high && b.low <= b.high && a.low < b.high; };
  auto mayBeLessAndBelow = [&](Range a, Range b) {
    return mayBeLess(negativePart(a), negativePart(b)) || mayBeLess(naturalPart(a), naturalPart(b));
  };
  uint32_t ways = 0;
  if (left.low <= right.high && right.low <= left.high) ways |= kSame;
  if (mayBeLessAndBelow(left, right)) ways |= kLessBelow;
  if (mayBeLessAndBelow(right, left)) ways |= kGreaterAbove;
  if (left.low < 0 && right.high >= 0) ways |= kLessAbove;
  if (left.high >= 0 && right.low < 0) ways |= kGreaterBelow;
  return ways;
}

// The answer, if the ways that remain give one.
std::optional<bool> outcomeOf(Condition condition, uint32_t ways) {
  if ((ways & ~waysOf(condition)) == 0) return true;
  if ((ways & waysOf(condition)) == 0) return false;
  return std::nullopt;
}

// Whether a sum, difference or product never overflows. Each is largest and smallest at the corners of the ranges.
bool alwaysFits(Test test, const Node* left, const Node* right) {
  const Range whole = rangeOfType(left->type);
  for (const __int128_t x : {left->range.low, left->range.high}) {
    for (const __int128_t y : {right->range.low, right->range.high}) {
      const __int128_t exact = test == Test::kSumFits ? x + y : test == Test::kDifferenceFits ? x - y : x * y;
      if (exact < whole.low || exact > whole.high) return false;
    }
  }
  return true;
}

void cite(Proof* proof, Node* witness) {
  if (proof != nullptr && witness != nullptr) proof->addOnce(witness);
}

bool isFinal(const Class* type) {
  const Class* element = type->innermostElement();
  return element->isPrimitive() || element->isFinal();
}

Class* asClass(const Node* constant) { return fromLowAddress<Class>(static_cast<uint32_t>(constant->bits)); }

}  // namespace

void Facts::enter(Block* block) {
  // Entries past its depth are left from other branches, so they go.
  dominators_.truncate(std::min(dominators_.size(), block->depth + 1));
  while (dominators_.size() <= block->depth) dominators_.add(nullptr);
  // Where the array has a dominator already, it has all those above it too.
  for (; block != nullptr && dominators_[block->depth] != block; block = block->dominator) {
    dominators_[block->depth] = block;
  }
}

// Only the newest facts are looked at, which keeps the time linear.
template <typename Visitor>
void Facts::forEachFact(const Node* node, Visitor visit) const {
  constexpr int kMostFacts = 24;
  if (!hasFacts(node)) return;
  const Fact* fact = facts_[node->id];
  for (int seen = 0; fact != nullptr && seen < kMostFacts; seen++, fact = fact->next) {
    if (isAbove(fact->block)) visit(*fact);
  }
}

// It cites the oldest, which holds in the most places.
template <typename Predicate>
bool Facts::hasFact(const Node* node, Proof* proof, Predicate isWanted) const {
  Node* witness = nullptr;
  forEachFact(node, [&](const Fact& fact) {
    if (isWanted(fact)) witness = fact.witness;
  });
  cite(proof, witness);
  return witness != nullptr;
}

void Facts::addFact(const Node* node, const Fact& fact) {
  if (node->op == Op::kConstant || !learns_) return;
  while (facts_.size() <= node->id) facts_.add(nullptr);
  if (facts_[node->id] == nullptr) subjects_.add(node->id);
  Fact* copy = make<Fact>(fact);
  copy->block = dominators_.back();
  copy->next = facts_[node->id];
  facts_[node->id] = copy;
}

void Facts::forgetFacts() {
  while (!subjects_.empty()) facts_[subjects_.pop()] = nullptr;
}

void Facts::learn(const Comparison& comparison, Node* witness) {
  auto [left, condition, right, test] = comparison;
  // A test of an object's class is a fact about the object.
  if (left->isClassLoad() && right->op == Op::kConstant && condition == Condition::kEqual) {
    addFact(left->inputs[0], {.witness = witness, .type = asClass(right), .isExact = test == Test::kInteger});
  }
  if (test != Test::kInteger) return;
  addFact(left, {witness, right, condition});
  addFact(right, {witness, left, mirrored(condition)});
}

void Facts::learnClaim(Node* witness) {
  Node* value = witness->inputs[0];
  if (value->type != Type::kReference) return;
  if (witness->is(Node::kNonNull)) learn(!isNull(value), witness);
  if (witness->knownClass != nullptr || witness->is(Node::kArray)) {
    addFact(value, {.witness = witness, .type = witness->knownClass, .isExact = witness->is(Node::kExact)});
  }
}

// Each comparison with another value cuts the range by what that value says of itself.
Range Facts::rangeOf(const Node* node, Proof* proof) const {
  Range range = node->range;
  forEachFact(node, [&](const Fact& fact) {
    const Range before = range;
    const Range other = fact.other->range;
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
    if (!before.isWithin(range)) cite(proof, fact.witness);
  });
  return range;
}

bool Facts::isNonNull(const Node* node, Proof* proof) const {
  return node->is(Node::kNonNull) || hasFact(node, proof, [](const Fact& fact) {
           return fact.other != nullptr && fact.other->isConstant(0) && fact.condition == Condition::kNotEqual;
         });
}

KnownType Facts::typeOf(Node* object, Proof* proof) {
  KnownType known{declaredClassOf(object), object->is(Node::kExact)};
  Node* witness = nullptr;
  forEachFact(object, [&](const Fact& fact) {
    if (known.isExact || fact.type == nullptr || fact.type->isInterface()) return;
    if (!fact.isExact && known.type != nullptr && !fact.type->isSubtypeOf(known.type)) return;
    known = {fact.type, fact.isExact};
    witness = fact.witness;
  });
  cite(proof, witness);
  known.isExact = known.type != nullptr && (known.isExact || isFinal(known.type));
  return known;
}

bool Facts::isKnownInstance(Node* object, const Class* type, Proof* proof) {
  if (type == core.object || object->isConstant(0)) return true;
  const Class* declared = declaredClassOf(object);
  return (declared != nullptr && declared->isSubtypeOf(type)) ||
         hasFact(object, proof, [&](const Fact& fact) { return fact.type != nullptr && fact.type->isSubtypeOf(type); });
}

bool Facts::isKnownArray(Node* object, Proof* proof) {
  if (object->is(Node::kArray) || object->isConstant(0)) return true;
  const Class* declared = declaredClassOf(object);
  return (declared != nullptr && declared->isArray()) || hasFact(object, proof, [](const Fact& fact) {
           return fact.other == nullptr && (fact.type == nullptr || fact.type->isArray());
         });
}

bool Facts::isLeaf(Class* type) {
  if (isFinal(type)) return true;
  Class* element = type->innermostElement();
  // An array's element class need not be linked, and then it is not counted as a subclass.
  if (type != element || type->isInterface() || type->isAbstract() || type->hasSubclass) return false;
  compilation_.assume({Assumption::Kind::kNoSubclass, type});
  return true;
}

// Class hierarchy analysis.
Method* Facts::bindByHierarchy(Method* resolved, Node* receiver) {
  if (resolved->bindsStatically() && !resolved->holder->isInterface()) return resolved;
  auto [type, isExact] = typeOf(receiver);
  if (!isExact && (type == nullptr || !type->isSubtypeOf(resolved->holder))) type = resolved->holder;
  if (type->isInterface() || (!type->isArray() && type->state == ClassState::kLoaded)) return nullptr;
  Method* selected = peekSelection(type, resolved);
  if (selected == nullptr || selected->kind > MethodKind::kNative) return nullptr;
  // A package-private method may hold the slot of a public one, which other packages can then override past it.
  const bool isSeenEverywhere = selected->info->is(classfile::kAccPublic | classfile::kAccProtected);
  if (isExact || (selected->isFinal() && isSeenEverywhere) || type->isArray()) return selected;
  // A subclass in another package could replace it without overriding it.
  if (resolved->holder->isInterface() && !selected->isPublic()) return nullptr;
  if (selected->isOverridden) return isLeaf(type) ? selected : nullptr;
  compilation_.assume({Assumption::Kind::kNotOverridden, selected->holder, selected});
  return selected;
}

Node* Facts::classConstant(const Class* type) {
  compilation_.dependOn(type);
  return intConstant(static_cast<int32_t>(lowAddress(type)));
}

Comparison Facts::simplify(Comparison comparison) {
  if (comparison.test != Test::kInteger) return comparison;
  auto& [left, condition, right, test] = comparison;
  // A constant goes on the right.
  if (left->isConstant() && !right->isConstant()) comparison = {right, mirrored(condition), left};
  // lcmp(a, b) < 0 is a < b.
  if (left->op == Op::kCompare && left->opcode == classfile::Opcode::kLcmp && right->isConstant(0) &&
      (isEquality(condition) || condition >= Condition::kLess)) {
    return {left->inputs[0], condition, left->inputs[1]};
  }
  if (!isEquality(condition)) return comparison;
  // (test ? 1 : 0) != 0 is the test.
  if (left->op == Op::kSelect && right->isConstant(0) && left->inputs[2]->isConstant(1) &&
      left->inputs[3]->isConstant(0)) {
    return condition == Condition::kNotEqual ? left->comparison() : !left->comparison();
  }
  // (x & bit) == bit is (x & bit) != 0, which x86 tests in one instruction.
  if (left->op == Op::kAnd && left->inputs[1] == right && right->op == Op::kConstant &&
      std::has_single_bit(static_cast<uint64_t>(right->bits))) {
    return {left, negated(condition), graph_.constant(left->type, 0)};
  }
  // a.getClass() == b.getClass() and a.getClass() == B.class need no java.lang.Class.
  if (left->op == Op::kMirror && right->op == Op::kMirror) return {left->inputs[0], condition, right->inputs[0]};
  if (Object* mirror = left->op == Op::kMirror ? compilation_.objectOf(right, core.mirror) : nullptr) {
    return {left->inputs[0], condition, classConstant(classFromMirror(mirror))};
  }
  return comparison;
}

std::optional<bool> Facts::decideSubtype(Node* type, Node* target, Proof* proof) {
  if (target->op != Op::kConstant) return std::nullopt;
  if (type->op == Op::kConstant) return asClass(type)->isSubtypeOf(asClass(target));
  if (!type->isClassLoad()) return std::nullopt;
  if (isKnownInstance(type->inputs[0], asClass(target), proof)) return true;
  Class* known = typeOf(type->inputs[0], proof).type;
  // Two classes have common instances only if one extends the other.
  bool areClasses =
      known != nullptr && !known->isArray() && !asClass(target)->isArray() && !asClass(target)->isInterface();
  if (areClasses && !asClass(target)->isSubtypeOf(known)) return false;
  return std::nullopt;
}

std::optional<bool> Facts::decide(const Comparison& comparison, Proof* proof) {
  Node* left = comparison.left;
  Node* right = comparison.right;
  const Condition condition = comparison.condition;
  if (comparison.test == Test::kSubtype) {
    std::optional<bool> isSubtype = decideSubtype(left, right, proof);
    return isSubtype ? std::optional(*isSubtype == (condition == Condition::kEqual)) : std::nullopt;
  }
  if (comparison.test >= Test::kSumFits && alwaysFits(comparison.test, left, right)) {
    return condition == Condition::kEqual;
  }
  if (comparison.test != Test::kInteger) return std::nullopt;
  if (left == right) return outcomeOf(condition, kSame);

  // The fewer witnesses, the further a node can move: so first what the values say, then what was tested of the two.
  const bool areNumbers = left->type != Type::kReference;
  uint32_t ways = areNumbers ? waysOf(left->range, right->range) : kAnyWay;
  if (std::optional<bool> outcome = outcomeOf(condition, ways)) return outcome;
  forEachFact(left, [&](const Fact& fact) {
    if (fact.other != right || (ways & ~waysOf(fact.condition)) == 0) return;
    ways &= waysOf(fact.condition);
    cite(proof, fact.witness);
  });
  if (std::optional<bool> outcome = outcomeOf(condition, ways)) return outcome;

  if (areNumbers) {
    ways &= waysOf(rangeOf(left, proof), rangeOf(right, proof));
  } else if ((left->isConstant() && right->isConstant()) || (right->isConstant(0) && isNonNull(left, proof))) {
    ways &= ~kSame;
  }
  return outcomeOf(condition, ways);
}

}  // namespace tosca::jit
