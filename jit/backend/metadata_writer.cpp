#include "jit/backend/metadata_writer.h"

namespace tosca::jit {

void MetadataWriter::grow() {
  capacity_ = std::max(4 * capacity_, 1024U);
  stream_ = std::copy_n(stream_, size_, makeArray<uint8_t>(capacity_)) - size_;
}

void MetadataWriter::writeValue(const Node* value) {
  auto writeTag = [&](ValueKind kind, uint64_t payload) { write(payload << kValueKindBits | static_cast<int>(kind)); };
  if (value == nullptr || value->isConstant(0)) return writeTag(ValueKind::kDead, 0);
  if (value->is(Node::kVirtual)) return writeTag(ValueKind::kVirtual, value->id);
  if (value->op == Op::kUnallocated) {
    writeTag(ValueKind::kUnallocated, value->id);
    return write(lowAddress(value->allocated));
  }
  if (value->op == Op::kObject) {
    usedObjects_.add(value->bits);
    return writeTag(ValueKind::kObject, value->bits);
  }
  if (value->op == Op::kConstant) {
    writeTag(ValueKind::kConstant, 0);
    return write(isWide(value->type) ? value->bits : static_cast<uint32_t>(value->bits));
  }
  ValueKind kind = isWide(value->type) ? ValueKind::kWide : ValueKind::kNarrow;
  writeTag(value->type == Type::kReference ? ValueKind::kReference : kind, plan_.of(value).index);
  write(plan_.slotOf(value) + 1);
}

uint32_t MetadataWriter::addState(FrameState* state) {
  if (state == nullptr) return 0;
  if (std::exchange(state->mark, mark_) == mark_) return state->scratch;
  uint32_t caller = addState(state->caller);
  auto covers = [&](const classfile::ExceptionHandler& handler) { return handler.covers(state->bci); };
  bool hasHandlers =
      (caller != 0 && states_[caller - 1].hasHandlers) || std::ranges::any_of(state->method->code().handlers, covers);
  auto isReal = [](const Node* object) { return !object->is(Node::kVirtual); };
  auto realLocks = static_cast<uint16_t>(std::ranges::count_if(state->ownValues().last(state->lockCount), isReal));
  states_.add({state->method, caller, size_, state->bci, realLocks, hasHandlers});

  for (uint32_t count : {state->localCount, state->stackCount, state->lockCount}) write(count);
  for (const Node* value : state->ownValues()) writeValue(value);
  write(state->objects.size());
  for (const VirtualObject& object : state->objects) {
    const Node* allocation = object.allocation;
    write(allocation->id);
    write(lowAddress(allocation->allocated));
    write(allocation->op == Op::kNewArray ? allocation->inputs[0]->bits : 0);
    writeValue(allocation->op == Op::kBox ? allocation->inputs[1] : nullptr);
    write(object.fields.size());
    for (size_t i = 0; i < object.fields.size(); i++) {
      write(object.fields[i].offset);
      write(static_cast<int>(object.fields[i].type));
      writeValue(object.values[i]);
    }
  }
  return state->scratch = states_.size();
}

void MetadataWriter::writeRegisters(const Node* node) {
  const List<Held>& held = plan_.of(node).held;
  RegisterSet registers = 0;
  for (const Held& each : held) registers |= setOf(each.reg);
  write(registers);
  for (const Held& each : held) write(plan_.of(each.value).index);
}

void MetadataWriter::addSafepoint(uint32_t pcOffset, const Node* node, uint32_t landingPad) {
  uint32_t state = addState(node->state);
  SiteKind kind = node->is(Node::kResumesAfter) ? SiteKind::kContinues : SiteKind::kRepeats;
  sites_.add(Site{pcOffset, state, size_, kind, node->op == Op::kCall});
  write(static_cast<int>(node->type));
  write(landingPad);

  // A reference may be in a register and in its slot at once, and then the collector must update both.
  const NodePlan& step = plan_.of(node);
  RegisterSet registers = 0;
  List<Node*> inSlots = step.references;
  for (const Held& held : step.held) {
    if (held.value->type != Type::kReference) continue;
    registers |= setOf(held.reg);
    const NodePlan& value = plan_.of(held.value);
    if (!held.isDirty || value.isStoredAtOnce) inSlots.add(held.value);
  }
  write(registers);
  write(inSlots.size());
  for (const Node* value : inSlots) write(plan_.slotOf(value));
  writeRegisters(node);
}

void MetadataWriter::addTrap(uint32_t pcOffset, SiteKind kind, const Node* guard, const Node* node) {
  uint32_t state = addState(guard->state);
  sites_.add(Site{pcOffset, state, size_, kind, false});
  write(lowAddress(guard->trap.method));
  write(guard->trap.bci);
  write(static_cast<int>(guard->trap.reason));
  writeRegisters(node);
}

Metadata MetadataWriter::finish() const {
  return {{sites_.begin(), sites_.end()}, {states_.begin(), states_.end()}, {stream_, stream_ + size_}};
}

}  // namespace tosca::jit
