// The graph as text, for -XX:+PrintGraph, the comments of -XX:+PrintAssembly, and `tosca-lab explain`.
#include <fmt/core.h>

#include "jit/graph/graph.h"
#include "jit/graph/vector_program.h"

namespace tosca::jit {

namespace {

std::string namesOf(std::span<Node*> nodes) {
  std::string text;
  for (const Node* node : nodes) text += (text.empty() ? "" : ", ") + nameOf(node);
  return text;
}

std::string namesOf(const ValueList& list, uint32_t count) {
  std::string text;
  for (uint32_t i = 0; i < count; i++) text += (i == 0 ? "" : ", ") + nameOf(list[i]);
  return text;
}

std::string detailOf(const Node& node) {
  constexpr const char* kConditions[] = {"", "", "<u", ">=u", "==", "!=", "<=u", ">u",
                                         "", "", "",   "",    "<",  ">=", "<=",  ">"};
  constexpr const char* kTests[] = {"", "bits ", "", "", "subtype ", "storable ", "+ fits ", "- fits ", "* fits "};
  if (node.isTest()) {
    return fmt::format("{}{}", kTests[static_cast<int>(node.test)], kConditions[static_cast<int>(node.condition)]);
  }
  if (node.isAllocation()) return node.allocated->externalName();
  switch (node.op) {
    case Op::kConvert:
    case Op::kCompare: return classfile::nameOf(node.opcode);
    case Op::kPin:
    case Op::kNarrow:
      if (node.type != Type::kReference) return fmt::format("{}..{}", node.range.low, node.range.high);
      return node.knownClass != nullptr ? node.knownClass->externalName() : node.is(Node::kArray) ? "array" : "";
    case Op::kIntrinsic:
    case Op::kReadThread:
    case Op::kWriteThread:
    case Op::kFence:
    case Op::kAtomic: return std::string(node.intrinsic->name());
    case Op::kVectorRounds: return fmt::format("{} lanes", node.vectorProgram->lanes);
    case Op::kCall:
      return node.callKind != CallKind::kRuntime && node.method != nullptr ? node.method->externalName() : "";
    default: return "";
  }
}

std::string describe(const Access& access) {
  if (isField(access.aliasClass)) return fmt::format(".{}", fromLowAddress<Field>(access.aliasClass)->name());
  if (access.aliasClass == kLengths) return ".length";
  return fmt::format("{}[{}]", descriptorOf(access.type), access.offset);
}

}  // namespace

std::string nameOf(const Node* node) {
  if (node == nullptr) return "_";
  if (node->op == Op::kObject) return fmt::format("object#{}", node->objectIndex);
  if (node->type == Type::kVoid) return fmt::format("#{}", node->id);
  if (node->op != Op::kConstant) return fmt::format("{}{}", descriptorOf(node->type), node->id);
  if (node->type == Type::kReference) return "null";
  auto value = std::bit_cast<Value>(node->bits);
  if (isFloating(node->type)) return fmt::format("{}", node->type == Type::kFloat ? value.asFloat() : value.asDouble());
  return fmt::format("{}", node->bits);
}

std::string describe(const FrameState& innermost) {
  std::string text;
  for (const FrameState* state = &innermost; state != nullptr; state = state->caller) {
    const AbstractFrame& frame = state->frame;
    uint32_t locals = 0;
    frame.locals.forEach([&](uint32_t index, Node* /*value*/) { locals = index + 1; });
    text += fmt::format(" {{{}@{}: {}", state->method->name(), state->bci, namesOf(frame.locals, locals));
    if (frame.depth != 0) text += "; stack " + namesOf(frame.stack, frame.depth);
    if (frame.lockCount != 0) text += "; locks " + namesOf(frame.locks, frame.lockCount);
    text += "}";
    for (const ReplacedObject& object : state->objects) {
      text += fmt::format(" {}=({})", nameOf(object.allocation), namesOf({object.values, object.fields.size()}));
    }
  }
  return text;
}

std::string describe(const Node& node) {
  bool isNamed = node.type != Type::kVoid || node.isTest() || node.has(Traits::kMarker | Traits::kResumable);
  std::string text = isNamed ? nameOf(&node) + " = " : "";
  text += rowOf(node.op).name;
  if (std::string detail = detailOf(node); !detail.empty()) text += " " + detail;
  if (!node.inputs.empty()) text += " " + namesOf(node.inputs);
  if (node.access.type != Type::kVoid) text += " " + describe(node.access);
  if (!node.dependences.empty()) text += " after " + namesOf({node.dependences.begin(), node.dependences.size()});
  for (const Node* exit :
       std::initializer_list<const Node*>{node.faultGuard, node.has(Traits::kExits) ? &node : nullptr}) {
    if (exit == nullptr) continue;
    text += fmt::format(" ({}{})", exit != &node ? "fault: " : "", nameOf(exit->trap.reason));
    if (exit->resumePoint != nullptr) text += " resumes " + nameOf(exit->resumePoint);
  }
  return text;
}

std::string describe(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks) {
    text += fmt::format("B{} frequency {:.3g}{}", block->id, block->frequency, block->isLoopHeader() ? " loop" : "");
    for (const Block* predecessor : block->predecessors) text += fmt::format(" <B{}", predecessor->id);
    for (const Block* successor : block->successors) text += fmt::format(" >B{}", successor->id);
    text += "\n";
    for (const List<Node*>& nodes : {block->phis, block->nodes}) {
      for (const Node* node : nodes) {
        text += fmt::format("  {}{}\n", describe(*node), node->state != nullptr ? describe(*node->state) : "");
      }
    }
  }
  return text;
}

}  // namespace tosca::jit
