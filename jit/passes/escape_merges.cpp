// The objects of escape analysis where paths meet. A field whose values differ gets a phi, and a phi of objects that do
// not exist becomes one such object. At a loop's header the back edges are yet to come, so each checks what was
// assumed.
#include "jit/passes/escape_walk.h"
#include "runtime/base/bit_span.h"

namespace tosca::jit {

void EscapeWalk::enter(Block* block) {
  if (block->predecessors.size() <= 1) {
    const bool isFirst = block->predecessors.empty();
    now_ = isFirst ? Progress{Snapshot(candidates_.all().size()), {}} : atEndOf_[block->predecessors[0]->id];
    return;
  }
  const bool isLoop = block->isLoopHeader();
  const std::span<Snapshot> arriving = makeSpan<Snapshot>(isLoop ? 1 : block->predecessors.size());
  now_ = atEndOf_[block->dominator->id];
  bool hasEffects = isLoop;
  for (Node* phi : block->phis) {
    Candidate* object = candidates_.of(phi);
    if (object == nullptr) continue;
    alias(phi, *object);
    if (!knowsAsMuch(object->name, *phi)) keep(*object);  // in code that never runs
  }
  for (uint32_t edge = 0; edge < arriving.size(); edge++) {
    const Progress& before = atEndOf_[block->predecessors[edge]->id];
    arriving[edge] = moveIntoPhis(block, edge, before.objects);
    hasEffects |= before.lastEffect != now_.lastEffect;
  }
  if (hasEffects) {
    if (now_.resumption.state != nullptr) now_.lastChance = block->dominator->last();
    now_.resumption = {};
    now_.lastEffect = block->nodes[0];
  }

  now_.objects = arriving[0];
  for (Candidate* object : candidates_.all()) {
    const ObjectState* first = arriving[0][*object];
    if (first != nullptr)
      now_.objects.set(*object, isLoop ? openLoop(*object, block, first) : merge(*object, block, arriving));
  }
  if (!isLoop) return;
  now_.lastChance = nullptr;
  forgetFields(nullptr);
  atHeader_[block->loop->index] = now_.objects;
}

// A guard that moves out of a loop resumes at its entry, so nothing is stored after that.
const Node* EscapeWalk::wayOutOf(const Block* block) {
  const Block* next = block->successors[0];
  return next->isLoopHeader() && next->predecessors[0] == block ? next->loop->entry() : block->last();
}

void EscapeWalk::leave(const Block* block) {
  const Block* next = block->successors[0];
  if (next->predecessors.size() == 1) return;
  const uint32_t edge = std::ranges::find(next->predecessors, block) - next->predecessors.begin();
  for (Node* phi : next->phis) {
    Candidate* heir = aliases_[phi] != nullptr ? aliases_[phi] : candidates_.of(phi);
    Node*& input = phi->inputs[edge];
    if (heir == nullptr) {
      useReal(input);  // the phi stays
    } else if (aliases_[input] == nullptr && !next->isLoopHeader() && heir->model->op == Op::kNew) {
      now_.objects.set(*heir, make<ObjectState>());
      noteMade(*heir, input);
    }
  }
  for (Candidate* object : candidates_.all()) {
    if (object->rereadFields != 0 && !next->isLoopHeader()) reread(*object);
  }
}

// A path on which the object is made reads the fields that are wanted after it has met the others. They then get phis
// like any other, and the paths without the object need not make it.
void EscapeWalk::reread(Candidate& object) {
  if (now_.objects[object] == nullptr || now_.objects[object]->status != Status::kMade) return;
  auto* state = make<ObjectState>(*now_.objects[object]);
  forEachBit(object.rereadFields, [&](int field) {
    const Access& access = (*object.fields)[field];
    if (aliases_[state->fields[field]] != nullptr) return;  // that candidate would have to be made on the other paths
    Node* load = graph_.newNode(Op::kLoad, computationalType(access.type), {state->existing()});
    load->access = access;
    load->range = rangeOfType(access.type);
    state->fields.set(field, insert(load, object));
    state->currentFields |= uint64_t{1} << field;
  });
  now_.objects.set(object, state);
  reread_ |= object.bit();
}

// The objects as they are on the other side of the edge.
Snapshot EscapeWalk::moveIntoPhis(const Block* block, uint32_t edge, const Snapshot& before) {
  Snapshot after = before;
  ObjectSet moved = 0;
  ObjectSet filled = 0;
  for (const Node* phi : block->phis) {
    Candidate* heir = aliases_[phi];
    if (heir == nullptr) continue;
    const Candidate* input = aliases_[phi->inputs[edge]];
    if (input == nullptr && before[*heir] != nullptr && !block->isLoopHeader()) continue;  // leave() has seen to it
    const ObjectState* state = input != nullptr ? before[*input] : nullptr;
    filled |= heir->bit();
    if (state == nullptr || state->status != Status::kRemoved || state->locks != 0 || (moved & input->bit()) != 0) {
      keep(*heir);
      after.set(*heir, make<ObjectState>());
      continue;
    }
    moved |= input->bit();
    after.set(*heir, state);
    // The input may be a phi of the same loop, whose name has been given to another object already.
    if ((filled & input->bit()) == 0)
      after.set(*input, make<ObjectState>(Status::kMoved, 0U, ValueList(), nullptr, heir));
  }
  return after;
}

const ObjectState* EscapeWalk::merge(Candidate& object, Block* block, std::span<const Snapshot> arriving) {
  const ObjectState* first = arriving[0][object];
  const ObjectState* moved = nullptr;
  bool differs = false;
  bool isEverMade = false;
  bool isMadeAlike = true;
  uint64_t currentFields = UINT64_MAX;
  for (const Snapshot& snapshot : arriving) {
    const ObjectState* state = snapshot[object];
    if (state == nullptr) return nullptr;  // no use of it can follow
    if (state->status == Status::kMoved) moved = state;
    differs |= state != first;
    isEverMade |= state->status != Status::kRemoved;
    isMadeAlike &= state->status == Status::kMade && state->existing() == first->existing();
    if (state->status != Status::kRemoved) currentFields &= state->currentFields;
  }
  if (!differs || moved != nullptr) return differs ? moved : first;
  const ObjectState* above = atEndOf_[block->dominator->id].objects[object];
  if (isMadeAlike && above != nullptr) return make<ObjectState>(Status::kMade, 0U, above->fields);

  auto* merged = make<ObjectState>(Status::kRemoved, first->locks, first->fields);
  if (isEverMade) {
    merged->status = Status::kEither;
    merged->meeting = above != nullptr && above->status == Status::kEither ? above->meeting : block;
    merged->currentFields = currentFields;
  }
  for (const Snapshot& other : arriving.subspan(1)) {
    if (other[object]->locks != first->locks) keep(object);
    first->fields.forEachDifference(other[object]->fields, [&](uint32_t field) {
      if (merged->fields[field] != first->fields[field]) return;  // an earlier path has differed here too
      const Access& access = (*object.fields)[field];
      Node* phi = newPhi(block, access);
      for (uint32_t edge = 0; edge < arriving.size(); edge++) {
        setPhiInput(phi, edge, arriving[edge][object]->fields[field], access);
      }
      merged->fields.set(field, phi);
    });
  }
  return merged;
}

const ObjectState* EscapeWalk::openLoop(const Candidate& object, Block* header, const ObjectState* entering) {
  const uint64_t varying = object.varyingFields[header->loop->index];
  if (entering->status != Status::kRemoved || varying == 0) return entering;
  auto* inside = make<ObjectState>(*entering);
  forEachBit(varying, [&](int field) {
    const Access& access = (*object.fields)[field];
    inside->fields.set(field, newPhi(header, access));
    setPhiInput(inside->fields[field], 0, entering->fields[field], access);
  });
  return inside;
}

void EscapeWalk::closeLoop(const Block* header, uint32_t edge) {
  const Snapshot arriving = moveIntoPhis(header, edge, now_.objects);
  for (Candidate* object : candidates_.all()) {
    const ObjectState* assumed = atHeader_[header->loop->index][*object];
    if (assumed == nullptr || assumed->status != Status::kRemoved) continue;  // it cannot have changed
    const ObjectState& state = *arriving[*object];
    if (state.status == Status::kMoved) {
      keep(*state.heir);
    } else if (state.status != Status::kRemoved) {
      makeBefore(header->loop->entry(), *object);
    } else if (state.locks != assumed->locks) {
      keep(*object);
    } else {
      for (uint32_t field = 0; field < object->fields->size(); field++) {
        Node* value = assumed->fields[field];
        if (value != nullptr && value->op == Op::kPhi && value->block == header) {
          setPhiInput(value, edge, state.fields[field], (*object->fields)[field]);
        } else if (state.fields[field] != value) {
          for (const Loop* loop = header->loop; loop != nullptr; loop = loop->parent) {
            object->varyingFields[loop->index] |= uint64_t{1} << field;
          }
          holds_ = false;
        }
      }
    }
  }
}

Node* EscapeWalk::newPhi(Block* block, const Access& access) {
  Node* phi = graph_.newNode(Op::kPhi, computationalType(access.type));
  phi->inputs = makeSpan<Node*>(block->predecessors.size());
  phi->block = block;
  phi->range = rangeOfType(access.type);
  phis_.add(phi);
  return phi;
}

// A field's phi takes only real objects. If they could go too, the pass's next turn finds that out.
void EscapeWalk::setPhiInput(Node* phi, uint32_t edge, Node* value, const Access& access) {
  phi->inputs[edge] = orZero(value, access);
  Candidate* content = aliases_[value];
  if (content == nullptr) return;
  const Block* from = phi->block->predecessors[edge];
  const ObjectState& state = *atEndOf_[from->id].objects[*content];
  phi->inputs[edge] = state.existing();
  if (state.status != Status::kMade) makeBefore(wayOutOf(from), *content);
}

}  // namespace tosca::jit
