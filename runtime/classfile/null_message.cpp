// One pass over the method finds which instruction pushed each operand. That makes the null operand the root of an
// expression tree, which is printed much as the source would have it.
#include "runtime/classfile/null_message.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "runtime/classfile/descriptor.h"
#include "runtime/classfile/flow.h"
#include "runtime/classfile/instruction.h"

namespace tosca::classfile {

namespace {

constexpr uint16_t kUnknown = UINT16_MAX;  // no instruction, or different ones on different paths
constexpr int kDeepestExpression = 5;      // array indices do not count
constexpr int kMostTerms = 32;
constexpr size_t kMostKeptWords = 1 << 20;

std::string dotted(std::string_view name) {
  std::string result(name);
  std::ranges::replace(result, '/', '.');
  return result;
}

std::string withoutJavaLang(const std::string& name) { return name.substr(std::string_view("java.lang.").size()); }

std::string classToString(std::string_view name) {
  return name == "java/lang/Object" || name == "java/lang/String" ? withoutJavaLang(dotted(name)) : dotted(name);
}

// HotSpot shortens every parameter that merely starts like Object or String.
std::string parameterToString(std::string_view descriptor) {
  size_t dimensions = descriptor.find_first_not_of('[');
  Type element = typeFromDescriptor(descriptor[dimensions]);
  std::string text =
      element == Type::kReference ? dotted(classNameOf(descriptor.substr(dimensions))) : keywordOf(element);
  if (text.starts_with("java.lang.Object") || text.starts_with("java.lang.String")) text = withoutJavaLang(text);
  for (; dimensions > 0; dimensions--) text += "[]";
  return text;
}

std::string methodToString(const MemberRef& method) {
  std::string parameters;
  for (Parameter parameter : MethodDescriptor(method.descriptor)) {
    parameters += (parameters.empty() ? "" : ", ") + parameterToString(parameter.descriptor);
  }
  return fmt::format("{}.{}({})", classToString(method.className), method.name, parameters);
}

bool callsNamedMethod(Opcode opcode) { return isInvoke(opcode) && opcode != Opcode::kInvokedynamic; }

// Empty if the instruction dereferences nothing. If it does, that is its deepest operand.
std::string failedAction(const ConstantPool& pool, Instruction instruction) {
  Opcode opcode = instruction.opcode();
  if (isArrayLoad(opcode) || isArrayStore(opcode)) {
    Type element = instruction.info().type;
    return fmt::format("Cannot {} {} array", isArrayLoad(opcode) ? "load from" : "store to",
                       element == Type::kByte ? "byte/boolean" : keywordOf(element));
  }
  switch (opcode) {
    case Opcode::kArraylength: return "Cannot read the array length";
    case Opcode::kAthrow: return "Cannot throw exception";
    case Opcode::kMonitorenter: return "Cannot enter synchronized block";
    case Opcode::kMonitorexit: return "Cannot exit synchronized block";
    case Opcode::kGetfield: return fmt::format("Cannot read field \"{}\"", pool.member(instruction.poolIndex()).name);
    case Opcode::kPutfield: return fmt::format("Cannot assign field \"{}\"", pool.member(instruction.poolIndex()).name);
    case Opcode::kInvokevirtual:
    case Opcode::kInvokespecial:
    case Opcode::kInvokeinterface: {
      MemberRef method = pool.member(instruction.poolIndex());
      return method.name == "<init>" ? "" : fmt::format("Cannot invoke \"{}\"", methodToString(method));
    }
    default: return "";
  }
}

class Explainer {
 public:
  Explainer(const ClassFile& file, const MethodInfo& method, const Code& code)
      : pool_(file.pool), method_(method), code_(code), uses_(code.size()) {}

  // Empty if there is nothing useful to say.
  std::string causeAt(uint32_t bci) {
    traceUpTo(bci);
    std::string expression = operandToString(bci, 0, kDeepestExpression);
    if (expression.empty()) return "";
    bool isResult = callsNamedMethod(Instruction(code_, uses_[bci].sources[0]).opcode());
    return fmt::format(" because {}\"{}\" is null", isResult ? "the return value of " : "", expression);
  }

 private:
  struct State {
    std::vector<uint16_t> sources;  // for each word of the stack
    uint64_t writtenLocals = 0;     // of the first 64
  };

  struct Use {
    uint16_t sources[2] = {kUnknown, kUnknown};  // of the two deepest words that an instruction pops
    uint64_t writtenLocals = 0;
  };

  // Back edges are not followed: compilers keep nothing on the stack around a loop.
  void traceUpTo(uint32_t bci) {
    Blocks blocks(code_);
    std::vector<std::optional<State>> entries(blocks.size());
    entries[0].emplace();
    size_t keptWords = 0;
    for (uint32_t index : blocks.reversePostOrder()) {
      const Block& block = blocks[index];
      State state = std::move(entries[index]).value_or(State{{kUnknown}});  // a handler, unless something jumped here
      for (Instruction instruction : Instructions(code_, block.start, block.end)) execute(instruction, state);
      keptWords += state.sources.size() * block.successors.size();
      if (index == blocks.at(bci).index || keptWords > kMostKeptWords) return;
      for (uint32_t successor : block.successors) {
        if (blocks[successor].order > block.order) flowTo(entries[successor], state);
      }
    }
  }

  static void flowTo(std::optional<State>& entry, const State& state) {
    if (!entry) entry = state;
    entry->writtenLocals |= state.writtenLocals;
    for (size_t i = 0; i < state.sources.size(); i++) {
      if (entry->sources[i] != state.sources[i]) entry->sources[i] = kUnknown;
    }
  }

  void execute(Instruction instruction, State& state) {
    Opcode opcode = instruction.opcode();
    if (opcode == Opcode::kCheckcast) return;
    if (isStackShuffle(opcode)) return applyShuffle(opcode, state.sources);
    if (instruction.info().storesLocal() && opcode != Opcode::kIinc && instruction.local() < 64) {
      state.writtenLocals |= uint64_t{isWide(instruction.info().type) ? 3U : 1U} << instruction.local();
    }
    auto [popped, pushed] = stackEffectOf(pool_, instruction);
    size_t deepest = state.sources.size() - popped;
    Use& use = uses_[instruction.bci()];
    for (size_t i = 0; i < popped && i < std::size(use.sources); i++) use.sources[i] = state.sources[deepest + i];
    use.writtenLocals = state.writtenLocals;
    state.sources.resize(deepest);
    state.sources.resize(deepest + wordsOf(pushed), static_cast<uint16_t>(instruction.bci()));
  }

  std::string operandToString(uint32_t user, int operand, int depth) {
    uint16_t bci = uses_[user].sources[operand];
    if (depth == 0 || bci == kUnknown || ++termCount_ > kMostTerms) return "";
    Instruction source(code_, bci);
    switch (source.opcode()) {
      case Opcode::kAconstNull: return "null";
      case Opcode::kSipush: return std::to_string(source.constant());
      case Opcode::kIload:
      case Opcode::kAload: return localToString(source, uses_[user].writtenLocals);
      case Opcode::kIaload:
      case Opcode::kAaload: {
        std::string array = operandToString(bci, 0, depth - 1);
        std::string index = operandToString(bci, 1, depth);
        return fmt::format("{}[{}]", array.empty() ? "<array>" : array, index.empty() ? "..." : index);
      }
      case Opcode::kGetstatic: {
        MemberRef field = pool_.member(source.poolIndex());
        return fmt::format("{}.{}", classToString(field.className), field.name);
      }
      case Opcode::kGetfield: {
        std::string object = operandToString(bci, 0, depth - 1);
        return fmt::format("{}{}{}", object, object.empty() ? "" : ".", pool_.member(source.poolIndex()).name);
      }
      default: return callsNamedMethod(source.opcode()) ? methodToString(pool_.member(source.poolIndex())) : "";
    }
  }

  std::string localToString(Instruction load, uint64_t writtenLocals) const {
    uint32_t local = load.local();
    if (const LocalVariable* variable = code_.localVariableAt(local, load.bci())) {
      return std::string(pool_.utf8(variable->nameIndex));
    }
    if (local < 64 && (writtenLocals >> local & 1) == 0) {
      uint32_t end = method_.isStatic() ? 0 : 1;
      if (local < end) return "this";
      int number = 1;
      for (Parameter parameter : MethodDescriptor(method_.descriptor)) {
        end += wordsOf(parameter.type);
        if (local < end) return fmt::format("<parameter{}>", number);
        number++;
      }
    }
    return fmt::format("<local{}>", local);
  }

  const ConstantPool& pool_;
  const MethodInfo& method_;
  const Code& code_;
  std::vector<Use> uses_;  // by bci
  int termCount_ = 0;
};

}  // namespace

std::string nullPointerMessage(const ClassFile& file, const MethodInfo& method, const Code& code, uint32_t bci) {
  std::string action = failedAction(file.pool, Instruction(code, bci));
  return action.empty() ? action : action + Explainer(file, method, code).causeAt(bci);
}

}  // namespace tosca::classfile
