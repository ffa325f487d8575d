#include "jit/method_record.h"

#include <unordered_map>

#include "jit/compile_commands.h"
#include "jit/frontend/builtins.h"
#include "runtime/objects/loader.h"
#include "runtime/objects/method.h"

namespace tosca::jit {

constinit Mutex compilerLock;

namespace {

std::unordered_map<const Method*, MethodRecord>& records() {
  static auto* const table = new std::unordered_map<const Method*, MethodRecord>;
  return *table;
}

}  // namespace

MethodRecord& MethodRecord::of(Method* method) {
  Locked locked(compilerLock);
  return records().try_emplace(method, method).first->second;
}

MethodRecord& MethodRecord::existing(const Method* method) { return records().at(method); }

void MethodRecord::forgetUnloading() {
  std::erase_if(records(), [](const auto& entry) { return entry.first->holder->loader->isUnloading(); });
}

MethodRecord::MethodRecord(Method* recorded)
    : method(recorded),
      builtin(builtinOf(recorded)),
      isExcluded(compileCommands().excludes(recorded)),
      isAlwaysInlined(compileCommands().matches(CompileCommands::Kind::kInline, recorded)),
      isNeverInlined(compileCommands().matches(CompileCommands::Kind::kDontInline, recorded)),
      isPrinted(compileCommands().matches(CompileCommands::Kind::kPrint, recorded)) {}

const MethodFlow& MethodRecord::flow() {
  if (flow_ == nullptr) flow_ = std::make_unique<MethodFlow>(method->code());
  return *flow_;
}

void MethodRecord::noteTrap(uint32_t bci, Reason reason) {
  Locked locked(compilerLock);
  trapStorage_.resize(method->code().size());
  trapStorage_[bci] |= 1U << static_cast<int>(reason);
  traps_.store(trapStorage_.data(), std::memory_order_release);
}

std::string logNameOf(const Method* method) {
  return method->holder->externalName() + "::" + std::string(method->name());
}

}  // namespace tosca::jit
