// Which bytecode the machine code came from: as a table for the sampler, and as text for a reader.
#include <fmt/core.h>

#include "interp/shared/templates/disassembler.h"
#include "jit/backend/code_generator.h"
#include "runtime/classfile/instruction.h"

namespace tosca::jit {

void CodeGenerator::beginPositions() {
  code_.positions = PositionTable::makeIfWanted(compilation_.method(), std::max(compilation_.job.entryBci, 0));
  if (code_.positions == nullptr) return;
  for (const Origin& call : compilation_.inlinedCalls) {
    code_.positions->addInlinedCall({call.method, call.bci, call.inlinedAt});
  }
}

// A node that no bytecode has asked for counts as part of the one before it.
void CodeGenerator::notePosition(const Origin& origin) {
  if (code_.positions == nullptr || origin.method == nullptr) return;
  code_.positions->add(as_.offset(), {origin.method, origin.bci, origin.inlinedAt});
}

void CodeGenerator::fillReport(CompilationReport& report) const {
  report.frameBytes = code_.frameBytes;
  auto textOf = [&](uint32_t begin, uint32_t end) {
    return interp::disassemble(code_.begin + begin, code_.begin + end);
  };
  report.code.push_back({-1, nullptr, textOf(0, comments_[0].offset), ""});
  for (uint32_t i = 0; i + 1 < comments_.size(); i++) {
    const Node* node = comments_[i].node;
    const Block* block = node->block;
    const Method* method = node->origin.method;
    std::string comment =
        node == block->nodes[0] ? fmt::format("; B{}, frequency {:.3g}\n", block->id, block->frequency) : "";
    if (node->op != Op::kGoto) {
      comment += ";   " + describe(*node);
      if (method != nullptr) {
        classfile::Instruction bytecode(method->code(), node->origin.bci);
        comment += fmt::format("   {}@{} {}", logNameOf(method), bytecode.bci(),
                               bytecode.toString(method->version->file->pool));
      }
      comment += "\n";
    }
    const bool namesCallee =
        node->op == Op::kCall && node->callKind != CallKind::kRuntime && node->callKind <= CallKind::kInterface;
    report.code.push_back({method != nullptr ? node->origin.outermostBci : -1,
                           method != compilation_.method() ? method : nullptr,
                           textOf(comments_[i].offset, comments_[i + 1].offset), comment,
                           static_cast<int32_t>(block->id), namesCallee ? node->method : nullptr});
  }
  report.code.push_back(
      {-1, nullptr, textOf(comments_.back().offset, code_.instructionBytes), "; slow paths and exits\n"});
}

}  // namespace tosca::jit
