// The scan through a block: which register each input, temporary and result gets, and what has to make room.
#include "jit/registers/allocator.h"

namespace tosca::jit {

namespace {

// No instruction and no call asks for these in particular, so a value is least likely to be moved out of them.
constexpr RegisterSet kQuietRegisters = kKeptByC | setOf(kR10, kR11) | kVectorRegisters;
// How far a value's way through phis is followed for a hint. The ways form cycles, and a far hint is seldom kept.
constexpr int kMostPhiHops = 4;
// An operand that may stay in memory is loaded all the same if its next use is within so many instructions.
constexpr uint32_t kSoon = 8;

}  // namespace

void allocateRegisters(Plan& plan, RegisterSet usable) { Allocator(plan, usable).run(); }

void Allocator::run() {
  for (const Block* block : plan_.graph.blocks) {
    enter(block);
    for (Node* node : block->nodes) {
      position_++;
      allocate(node);
    }
    plan_.of(block).exit = make<RegisterState>(state_);
  }
  // Only now is the end of each back edge known.
  for (const Block* block : plan_.graph.blocks) {
    if (block->predecessors.size() < 2) continue;
    for (uint32_t edge = 0; edge < block->predecessors.size(); edge++) connect(block, edge);
  }
}

// ---- Choices ----

const Use* Allocator::nextUse(ValuePlan& value) const {
  while (value.uses != nullptr && value.uses->position <= position_) value.uses = value.uses->next;
  return value.uses;
}

uint32_t Allocator::distanceToUse(ValuePlan& value) const {
  const Use* use = nextUse(value);
  const Loop* loop = block_->loop;
  if (loop == nullptr) return use != nullptr ? use->position - position_ : kNever;
  const uint32_t loopEnd = plan_.of(loop).end;
  if (use != nullptr && use->position <= loopEnd) return use->position - position_;

  // This round has done with it. But if the loop has used it, the way round to that use is shorter than the way out.
  const BlockPlan& header = plan_.of(loop->header);
  const bool isUsedNextRound = value.previousUse >= header.start && header.liveIn.contains(value.index);
  if (isUsedNextRound) return (loopEnd - position_) + (value.previousUse - header.start);
  return use != nullptr ? kAfterLoop + use->position : kNever;
}

// The register that would save a move later: its phi's, or the one in which it is passed.
Register Allocator::preferenceOf(const Node* node) const {
  const ValuePlan& value = plan_.of(node);
  const Node* phi = value.phi;
  for (int hops = 0; phi != nullptr && hops < kMostPhiHops; hops++, phi = plan_.of(phi).phi) {
    if (plan_.of(phi).hint != kInMemory) return plan_.of(phi).hint;
  }
  return value.hint;
}

Register Allocator::pickFree(RegisterSet free, Register preferred) const {
  assert(free != 0);
  if (has(free, preferred)) return preferred;
  // The loop's own values will want their registers back.
  if (block_->loop != nullptr && plan_.of(block_->loop->header).entry != nullptr) {
    if (RegisterSet unclaimed = free & ~plan_.of(block_->loop->header).entry->occupied) free = unclaimed;
  }
  if (free != setOf(kTopRegister)) free &= ~setOf(kTopRegister);  // its guess may still be good
  // Of the others, the high ones are asked for least: they take the fifth and sixth arguments.
  return (free & kQuietRegisters) != 0 ? std::countr_zero(free & kQuietRegisters) : std::bit_width(free) - 1;
}

// An empty register. If there is none, the value that is needed last goes, as in Belady's rule for caches.
Register Allocator::take(RegisterSet allowed, Register preferred) {
  assert(allowed != 0 && "no instruction needs all the registers");
  if (RegisterSet free = allowed & ~state_.occupied) return pickFree(free, preferred);
  Register victim = kInMemory;
  uint32_t farthest = 0;
  forEachBit(allowed, [&](Register reg) {
    // A clean value wins a tie, since it needs no store.
    const uint32_t distance = distanceToUse(valueIn(reg)) + (isDirty(reg) ? 0 : 1);
    if (victim != kInMemory && distance <= farthest) return;
    victim = reg;
    farthest = distance;
  });
  spill(victim);
  return victim;
}

// ---- One instruction ----

void Allocator::allocate(Node* node) {
  step_ = &plan_.of(node);
  const Needs needs = needsOf(node);
  if (!node->inputs.empty()) step_->inputs = makeArray<Register>(node->inputs.size());
  if (node->takesArguments()) {
    placeArguments(node, needs);
  } else {
    placeOperands(node, needs);
  }
  if (node->state != nullptr || node->faultGuard != nullptr) recordValues(node);
  releaseDying(0);
  if (node->type != Type::kVoid && !step_->isUnused) define(node, step_->result);
}

// Arguments stay where they are: the code generator takes them to their registers all at once.
void Allocator::placeArguments(const Node* call, const Needs& needs) {
  RegisterSet sources = 0;
  for (uint32_t i = 0; i < call->inputs.size(); i++) {
    step_->inputs[i] = registerOf(call->inputs[i]);
    if (step_->inputs[i] != kInMemory) sources |= setOf(step_->inputs[i]);
  }
  releaseDying(step_->dyingInState);  // a value that is only passed need not be saved
  evict(needs.clobbered, ~needs.clobbered & ~sources);
  step_->result = needs.result;
}

void Allocator::placeOperands(const Node* node, const Needs& needs) {
  if (needs.clobbered != 0) {
    // A division reads its dividend before it writes anything.
    const bool divides = isDivision(node->op) && node->inputs[0] != node->inputs[1];
    const Register dividend = divides ? registerOf(node->inputs[0]) : kInMemory;
    const RegisterSet staying = has(registersOfDying(0), dividend) ? setOf(dividend) : 0;
    evict(needs.clobbered & ~staying, ~needs.clobbered);
  }
  // What this instruction has a use for, and so must not be taken for another of its operands.
  RegisterSet busy = needs.clobbered;
  for (const Node* input : node->inputs) {
    if (registerOf(input) != kInMemory) busy |= setOf(registerOf(input));
  }
  RegisterSet constants = 0;  // these hold no value afterwards
  for (uint32_t i = 0; i < node->inputs.size(); i++) {
    const Register reg = placeInput(node->inputs[i], acceptsOf(node, i), busy, i == 0 ? node : nullptr);
    step_->inputs[i] = reg;
    if (reg == kInMemory) continue;
    busy |= setOf(reg);
    if (node->inputs[i]->isConstant()) constants |= setOf(reg);
  }
  for (uint32_t i = 0; i < needs.temporaries; i++) {
    step_->temporaries[i] = take(usableFor(Type::kInt) & ~busy, kRax);
    busy |= setOf(step_->temporaries[i]);
  }
  if (node->type != Type::kVoid) step_->result = placeResult(node, needs, busy, constants);
}

// `user` is given if the result would best be in the same register.
Register Allocator::placeInput(Node* input, Accepts accepts, RegisterSet busy, const Node* user) {
  const RegisterSet allowed = usableFor(input->type) & ~busy;
  if (input->isConstant()) {
    const bool isInMemory = input->op == Op::kObject || isFloating(input->type);
    if (accepts == kAnything || ((accepts & kImmediate) != 0 && fitsImmediate(input)) ||
        ((accepts & kMemory) != 0 && isInMemory)) {
      return kInMemory;
    }
    // It is made afresh for each use (rematerialised), and so never has to be spilled.
    const Register reg = take(allowed, user != nullptr && user->type != Type::kVoid ? preferenceOf(user) : kInMemory);
    step_->moves.add({input, input, kInMemory, reg});
    return reg;
  }
  ValuePlan& value = plan_.of(input);
  value.previousUse = position_;
  if (value.current != kInMemory) return value.current;
  if ((accepts & kMemory) != 0) {
    const bool hasFreeRegister = (allowed & ~state_.occupied) != 0;
    const bool isWorthLoading = accepts != kAnything && hasFreeRegister && distanceToUse(value) < kSoon;
    if (!isWorthLoading) return kInMemory;
  }
  const Register reg = take(allowed, preferenceOf(input));
  step_->moves.add({input, input, kInMemory, reg});
  assign(input, reg, /*isDirty=*/false);
  return reg;
}

// Best is a register that saves a move later, then one that an input leaves, then any.
Register Allocator::placeResult(const Node* node, const Needs& needs, RegisterSet busy, RegisterSet constants) {
  if (needs.result != kInMemory) return needs.result;
  const RegisterSet allowed = usableFor(node->type);
  RegisterSet reusable = 0;
  if (needs.resultMayBeInput) {
    // A load that faults has written nothing, so even its state's registers can take the result.
    reusable = allowed & (constants | registersOfDying(node->op == Op::kLoad ? 0 : step_->dyingInState));
  }
  const Register preferred = preferenceOf(node);
  if (has(reusable | (allowed & ~busy & ~state_.occupied), preferred)) return preferred;
  if (reusable == 0) return take(allowed & ~busy, kInMemory);

  // x86 overwrites one operand: the left, or for a select what it gives if the comparison fails.
  const uint32_t overwritten = node->op == Op::kSelect ? 3 : 0;
  const bool savesMove = overwritten < node->inputs.size() && has(reusable, step_->inputs[overwritten]);
  return savesMove ? step_->inputs[overwritten] : std::countr_zero(reusable);
}

// Notes where deoptimisation and the collector will find the values at this instruction.
void Allocator::recordValues(const Node* node) {
  const bool isSafepoint = node->has(Traits::kSafepoint);
  step_->held.reserve(std::popcount(state_.occupied));
  forEachBit(state_.occupied, [&](Register reg) {
    Node* value = state_.values[reg];
    if (value->is(Node::kInState) || (isSafepoint && value->type == Type::kReference)) {
      step_->held.add({value, reg, isDirty(reg)});
    }
  });
  if (!isSafepoint) return;

  // The references in slots are the live ones but for those that are held. From one safepoint to the next, few come
  // and go, so only those are changed in the list, and the lists share nearly everything.
  for (const Held& held : step_->held) live_.remove(plan_.of(held.value).index);
  const std::span<uint64_t> listed = listedReferences_.words();
  for (uint32_t word = 0; word < listed.size(); word++) {
    const uint64_t inSlots = live_.words()[word] & plan_.references.words()[word];
    forEachBit(inSlots ^ listed[word], [&](int bit) {
      const uint32_t index = word * 64 + bit;
      references_.set(index, references_[index] == nullptr ? plan_.values[index] : nullptr);
    });
    listed[word] = inSlots;
  }
  for (const Held& held : step_->held) live_.add(plan_.of(held.value).index);
  step_->references = references_;
}

void Allocator::define(Node* node, Register reg) {
  ValuePlan& value = plan_.of(node);
  if (value.web != nullptr) {
    // Webs were joined in hope. If another member is live here, the two cannot share a slot.
    bool clashes = false;
    live_.forEach([&](uint32_t index) { clashes |= plan_.of(plan_.values[index]).web == value.web; });
    if (clashes) value.web = nullptr;
  }
  live_.add(value.index);
  value.result = reg;
  if (reg == kInMemory) {
    value.needsSlot = true;
    return;
  }
  assign(node, reg, /*isDirty=*/true);
  // The first input of a phi to get a register asks the others to follow.
  if (value.phi != nullptr && plan_.of(value.phi).hint == kInMemory) plan_.of(value.phi).hint = reg;
}

void Allocator::spill(Register reg) {
  if (isDirty(reg)) store(step_->moves, reg, block_);
  release(reg);
}

// Empties the registers: each value moves to a free one among `refuges`, or else is spilled.
void Allocator::evict(RegisterSet registers, RegisterSet refuges) {
  forEachBit(registers & state_.occupied, [&](Register reg) {
    Node* value = state_.values[reg];
    const RegisterSet free = usableFor(value->type) & refuges & ~state_.occupied;
    if (free == 0) return spill(reg);
    const Register other = pickFree(free, kInMemory);
    step_->moves.add({value, value, reg, other});
    const bool wasDirty = isDirty(reg);
    release(reg);
    assign(value, other, wasDirty);
  });
}

// A value's last use on this path is not its end if the loop needs it again.
bool Allocator::diesHere(const Node* value) const {
  return block_->loop == nullptr || !plan_.of(block_->loop->header).liveIn.contains(plan_.of(value).index);
}

// These two take the instruction's dying values from `first` on.
RegisterSet Allocator::registersOfDying(uint32_t first) const {
  RegisterSet set = 0;
  for (uint32_t i = first; i < step_->dying.size(); i++) {
    const Register reg = plan_.of(step_->dying[i]).current;
    if (reg != kInMemory && diesHere(step_->dying[i])) set |= setOf(reg);
  }
  return set;
}

void Allocator::releaseDying(uint32_t first) {
  for (uint32_t i = first; i < step_->dying.size(); i++) {
    if (!diesHere(step_->dying[i])) continue;
    const ValuePlan& value = plan_.of(step_->dying[i]);
    live_.remove(value.index);
    if (value.current != kInMemory) release(value.current);
  }
}

}  // namespace tosca::jit
