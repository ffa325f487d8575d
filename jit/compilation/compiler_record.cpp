#include "jit/compilation/compiler_record.h"

#include <cassert>

#include "jit/compilation/builtins.h"
#include "jit/compilation/compile_commands.h"
#include "runtime/interfaces/debugger.h"
#include "runtime/objects/loader.h"
#include "runtime/objects/method.h"

namespace tosca::jit {

constinit Mutex compilerLock;

namespace {

// Only to free them. All else finds a record through its method's state.
std::vector<std::unique_ptr<CompilerRecord>>& records() {
  static auto* const all = new std::vector<std::unique_ptr<CompilerRecord>>;
  return *all;
}

}  // namespace

CompilerRecord& CompilerRecord::of(Method* method) {
  if (CompilerRecord* record = method->state.compiler) return *record;
  Locked locked(compilerLock);
  if (method->state.compiler == nullptr) {
    method->state.compiler = records().emplace_back(std::make_unique<CompilerRecord>(method)).get();
  }
  return existing(method);
}

CompilerRecord& CompilerRecord::existing(const Method* method) {
  assert(method->state.compiler != nullptr);
  return *method->state.compiler;
}

void CompilerRecord::forgetUnloading() {
  std::erase_if(records(), [](const auto& record) { return record->method->version->loader->isUnloading(); });
  for (const auto& record : records()) {
    if (record->contexts != nullptr) record->contexts->forgetUnloading();
  }
}

CompilerRecord::CompilerRecord(Method* recorded)
    : method(recorded),
      builtin(builtinOf(recorded)),
      isExcluded(compileCommands().excludes(recorded)),
      isAlwaysInlined(compileCommands().matches(CompileCommands::Kind::kInline, recorded)),
      isNeverInlined(compileCommands().matches(CompileCommands::Kind::kDontInline, recorded)),
      isPrinted(compileCommands().matches(CompileCommands::Kind::kPrint, recorded)) {
  // Compiled callers do the work of Object's constructor themselves, unless an agent has changed it.
  if (method->holder->super == nullptr && method->isConstructor()) whyNotCompilable = "it registers finalizers";
}

const MethodFlow& CompilerRecord::flow() {
  if (flow_ == nullptr)
    flow_ = std::make_unique<MethodFlow>(method->code(), debugger != nullptr ? method->info : nullptr);
  return *flow_;
}

void CompilerRecord::noteTrap(uint32_t bci, Reason reason) {
  Locked locked(compilerLock);
  trapStorage_.resize(method->code().size());
  trapStorage_[bci] |= 1U << static_cast<int>(reason);
  traps_.store(trapStorage_.data(), std::memory_order_release);
}

std::string logNameOf(const Method* method) {
  return method->holder->externalName() + "::" + std::string(method->name());
}

}  // namespace tosca::jit
