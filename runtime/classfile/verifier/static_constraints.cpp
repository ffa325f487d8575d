// What must hold of every instruction, reachable or not, whatever the types are.
#include "runtime/classfile/descriptor.h"
#include "runtime/classfile/instruction.h"
#include "runtime/classfile/reader.h"
#include "runtime/classfile/verifier/method_context.h"

namespace tosca::classfile {

namespace {

class StaticChecker {
 public:
  explicit StaticChecker(MethodContext& context)
      : context_(context), code_(context.code), pool_(context.file.pool), isInstruction_(code_.size() + 1) {}

  std::vector<bool> check() {
    std::vector<uint32_t> jumps;
    for (uint32_t bci = 0; bci < code_.size();) {
      context_.bci = bci;
      isInstruction_[bci] = true;
      checkEncoding(bci);
      Instruction instruction(code_, bci);
      checkOperands(instruction);
      if (instruction.info().endsBlock()) jumps.push_back(bci);
      bci = instruction.nextBci();
    }
    for (uint32_t bci : jumps) {
      context_.bci = bci;
      Instruction(code_, bci).forEachTarget([&](uint32_t target) {
        require(target < code_.size() && isInstruction_[target], "Illegal target of jump or branch");
      });
    }
    isInstruction_[code_.size()] = true;  // a range may end there
    checkTables();
    isInstruction_.pop_back();
    return std::move(isInstruction_);
  }

 private:
  void require(bool condition, const char* message) const { context_.require(condition, message); }
  uint16_t version() const { return context_.file.majorVersion; }

  // The instruction is known, and lies within the code.
  void checkEncoding(uint32_t bci) const {
    Bytes rest = code_.bytes.subspan(bci);
    require(rest[0] < kOpcodeCount, "Bad instruction");
    const OpcodeInfo& info = infoOf(static_cast<Opcode>(rest[0]));
    if (info.format == Format::kWide) {
      require(rest.size() > 1 && rest[1] < kOpcodeCount, "Bad wide instruction");
      Format widened = infoOf(static_cast<Opcode>(rest[1])).format;
      require(widened == Format::kLocal || widened == Format::kIncrement, "Bad wide instruction");
    } else if (info.isSwitch()) {
      checkSwitchHeader(bci, info.normalForm == Opcode::kTableswitch);
    }
    require(Instruction(code_, bci).length() <= rest.size(), "Bad instruction");
  }

  void checkSwitchHeader(uint32_t bci, bool isTable) const {
    uint32_t header = (bci + 4) & ~3U;
    require(header + (isTable ? 12 : 8) <= code_.size(), "Bad instruction");
    for (uint32_t padding = bci + 1; padding < header && version() < 51; padding++) {
      require(code_.bytes[padding] == 0, "Nonzero padding byte in lookupswitch or tableswitch");
    }
    auto word = [&](uint32_t index) { return int64_t{static_cast<int32_t>(readU4(&code_.bytes[header + 4 * index]))}; };
    require(!isTable || word(1) <= word(2), "low must be less than or equal to high in tableswitch");
    int64_t cases = isTable ? word(2) - word(1) + 1 : word(1);
    require(cases >= 0 && cases < code_.size(), "Bad instruction");
  }

  void checkOperands(Instruction instruction) const {
    const OpcodeInfo& info = instruction.info();
    if (info.loadsLocal() || info.storesLocal()) {
      uint32_t lastLocal = instruction.local() + (isWide(info.type) ? 1 : 0);
      if (lastLocal >= code_.maxLocals) {
        context_.fail("Illegal local variable number", "Local index {} is invalid", instruction.local());
      }
    }
    switch (Opcode opcode = instruction.opcode()) {
      case Opcode::kJsr:
      case Opcode::kRet: require(context_.isInferring, "Bad instruction"); break;
      case Opcode::kLookupswitch:
        for (uint32_t i = 1; i < instruction.caseCount(); i++) {
          require(instruction.caseAt(i - 1).key < instruction.caseAt(i).key, "Bad lookupswitch instruction");
        }
        break;
      case Opcode::kLdc:
      case Opcode::kLdc2W: checkConstant(instruction.poolIndex(), opcode == Opcode::kLdc2W); break;
      case Opcode::kNewarray:
        require(instruction.arrayType() >= Type::kBoolean && instruction.arrayType() <= Type::kLong,
                "Illegal primitive array type");
        break;
      case Opcode::kNew: require(dimensionsOf(instruction.poolIndex()) == 0, "Illegal new instruction"); break;
      case Opcode::kAnewarray:
        require(dimensionsOf(instruction.poolIndex()) < kMostDimensions,
                "Illegal anewarray instruction, array has more than 255 dimensions");
        break;
      case Opcode::kMultianewarray:
        require(dimensionsOf(instruction.poolIndex()) >= instruction.dimensions() && instruction.dimensions() > 0,
                "Illegal dimension in multianewarray instruction");
        break;
      case Opcode::kCheckcast:
      case Opcode::kInstanceof: requireEntry(instruction.poolIndex(), Tag::kClass); break;
      default:
        if (isInvoke(opcode)) checkCall(instruction);
        if (isFieldAccess(opcode)) {
          requireEntry(instruction.poolIndex(), Tag::kFieldref);
          require(dimensionsOf(pool_.first(instruction.poolIndex())) == 0, "Expecting reference to class");
        }
    }
  }

  [[noreturn]] void failAtEntry(uint32_t index) const {
    const char* format = index == 0 || index >= pool_.size() ? "Illegal constant pool index {} in class {}"
                                                             : "Illegal type at constant pool entry {} in class {}";
    context_.fail(fmt::format(fmt::runtime(format), index, context_.file.name), "Constant pool index {} is invalid",
                  index);
  }

  void requireEntry(uint32_t index, Tag tag) const {
    if (pool_.tag(index) != tag) failAtEntry(index);
  }

  uint32_t dimensionsOf(uint32_t classIndex) const {
    requireEntry(classIndex, Tag::kClass);
    return context_.types.classAt(classIndex).dimensions();
  }

  void checkConstant(uint32_t index, bool wantsWide) const {
    Tag tag = pool_.tag(index);
    bool isKnown = isLoadable(tag) && (tag != Tag::kClass || version() >= 49);
    if (!isKnown || isWide(typeOfConstant(pool_, index)) != wantsWide) failAtEntry(index);
  }

  void checkCall(Instruction call) const {
    Opcode opcode = call.opcode();
    uint32_t index = call.poolIndex();
    Tag tag = opcode == Opcode::kInvokedynamic ? Tag::kInvokeDynamic : Tag::kMethodref;
    bool mayNameInterface = version() >= 52 && (opcode == Opcode::kInvokespecial || opcode == Opcode::kInvokestatic);
    if (opcode == Opcode::kInvokeinterface || (mayNameInterface && pool_.tag(index) != tag)) {
      tag = Tag::kInterfaceMethodref;
    }
    requireEntry(index, tag);

    uint32_t nameAndType = pool_.second(index);
    std::string_view name = pool_.utf8(pool_.first(nameAndType));
    require(name[0] != '<' || (name == "<init>" && opcode == Opcode::kInvokespecial),
            "Illegal call to internal method");
    // javac lets a method handle be called with 255 words besides the receiver. That fails only when the call links.
    uint32_t words = context_.types.signatureAt(pool_.second(nameAndType)).parameterWords;
    require(words <= kMostArgumentWords, "Too many arguments in method signature");

    Bytes bytes = code_.bytes.subspan(call.bci());
    if (opcode == Opcode::kInvokeinterface) {
      require(bytes[3] == words + 1, "Inconsistent args count operand in invokeinterface");
      require(bytes[4] == 0, "Fourth operand byte of invokeinterface must be zero");
    } else if (opcode == Opcode::kInvokedynamic) {
      require(bytes[3] == 0 && bytes[4] == 0, "Third and fourth operand bytes of invokedynamic must be zero");
    }
  }

  void requireBoundary(uint32_t bci, const char* what) const {
    if (isInstruction_[bci]) return;
    refuse(Error::Kind::kClassFormatError, "Illegal {} {} in method '{}.{}{}'", what, bci, context_.file.name,
           context_.method.name, context_.method.descriptor);
  }

  void checkTables() const {
    TypeSystem& types = context_.types;
    for (const ExceptionHandler& entry : code_.handlers) {
      requireBoundary(entry.start, "exception table start_pc");
      requireBoundary(entry.end, "exception table end_pc");
      requireBoundary(entry.handler, "exception table handler_pc");
      if (entry.catchTypeIndex == 0) continue;
      context_.bci = entry.handler;
      WordType caught = types.classAt(entry.catchTypeIndex);
      if (!types.isAssignable(caught, types.throwable())) {
        context_.fail(fmt::format("Catch type is not a subclass of Throwable in exception handler {}", context_.bci),
                      "Type {} is not assignable to 'java/lang/Throwable'", types.toString(caught));
      }
    }
    if (context_.isInferring) return;  // old compilers were careless with debugging tables
    for (Bytes table : code_.attributes.findAll("LocalVariableTable")) {
      for (const LocalVariable& entry : countedTableAt<LocalVariable>(table.data())) {
        requireBoundary(entry.start, "local variable table start_pc");
        requireBoundary(entry.start + entry.length, "local variable table end");
      }
    }
  }

  MethodContext& context_;
  const Code& code_;
  const ConstantPool& pool_;
  std::vector<bool> isInstruction_;
};

}  // namespace

std::vector<bool> checkStaticConstraints(MethodContext& context) { return StaticChecker(context).check(); }

}  // namespace tosca::classfile
