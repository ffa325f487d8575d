// The graph as text, for -XX:+PrintGraph and the comments of -XX:+PrintAssembly.
#include <fmt/core.h>

#include "jit/graph/graph.h"

namespace tosca::jit {

namespace {

constexpr const char* kOpNames[] = {
#define OP(name) #name,
#include "jit/graph/ops.def"
#undef OP
};

std::string nameOf(const Node* node) {
  if (node == nullptr) return "_";
  if (node->op == Op::kObject) return fmt::format("object#{}", node->bits);
  if (node->op != Op::kConstant) return fmt::format("{}{}", descriptorOf(node->type), node->id);
  if (node->type == Type::kReference) return "null";
  auto value = std::bit_cast<Value>(node->bits);
  if (isFloating(node->type)) return fmt::format("{}", node->type == Type::kFloat ? value.asFloat() : value.asDouble());
  return fmt::format("{}", node->bits);
}

std::string namesOf(std::span<Node*> nodes) {
  std::string text;
  for (const Node* node : nodes) text += (text.empty() ? "" : ", ") + nameOf(node);
  return text;
}

std::string detailOf(const Node& node) {
  constexpr const char* kConditions[] = {"", "", "<u", ">=u", "==", "!=", "<=u", ">u",
                                         "", "", "",   "",    "<",  ">=", "<=",  ">"};
  constexpr const char* kTests[] = {"", "bits ", "", "", "subtype ", "storable "};
  if (node.isTest()) {
    return fmt::format("{}{}", kTests[static_cast<int>(node.test)], kConditions[static_cast<int>(node.condition)]);
  }
  if (node.isAllocation()) return node.allocated->externalName();
  switch (node.op) {
    case Op::kConvert:
    case Op::kCompare: return classfile::nameOf(node.opcode);
    case Op::kIntrinsic:
    case Op::kAtomic: return node.intrinsic->name;
    case Op::kCall:
      return node.dispatch != Dispatch::kRuntime && node.method != nullptr ? node.method->externalName() : "";
    default: return "";
  }
}

std::string describe(const Access& access) {
  if (isField(access.location)) return fmt::format(".{}", fromLowAddress<Field>(access.location)->name());
  if (access.location == kLengthLocation) return ".length";
  return fmt::format("{}[{}]", descriptorOf(access.type), access.offset);
}

std::string describe(const FrameState& innermost) {
  std::string text;
  for (const FrameState* state = &innermost; state != nullptr; state = state->caller) {
    text += fmt::format(" {{{}@{}: {}}}", state->method->name(), state->bci, namesOf(state->ownValues()));
  }
  for (const VirtualObject& object : innermost.objects) {
    text += fmt::format(" {}=({})", nameOf(object.allocation), namesOf({object.values, object.fields.size()}));
  }
  return text;
}

}  // namespace

std::string describe(const Node& node) {
  std::string text = node.type != Type::kVoid ? nameOf(&node) + " = " : "";
  text += kOpNames[static_cast<int>(node.op)];
  if (std::string detail = detailOf(node); !detail.empty()) text += " " + detail;
  if (!node.inputs.empty()) text += " " + namesOf(node.inputs);
  if (node.access.type != Type::kVoid) text += " " + describe(node.access);
  if (node.op == Op::kGuard || node.op == Op::kDeoptimize) text += fmt::format(" ({})", nameOf(node.trap.reason));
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
