#include "runtime/classfile/verifier/type_machine.h"

#include <algorithm>

namespace tosca::classfile {

using Kind = WordType::Kind;

TypeMachine::TypeMachine(MethodContext& context) : context_(context), types_(context.types), pool_(context.file.pool) {
  const MethodInfo& method = context.method;
  locals_.reserve(std::min<size_t>(context.code.maxLocals, context.code.size() + 8));
  stack_.reserve(std::min<size_t>(context.code.maxStack, context.code.size()));
  isThisUninitialized_ = method.name == "<init>" && types_.current() != TypeSystem::kObject;
  if (!method.isStatic()) locals_.push_back(isThisUninitialized_ ? Kind::kUninitializedThis : types_.current());
  const TypeSystem::Signature& signature = types_.signatureAt(context.file.descriptorIndex(method));
  for (WordType parameter : signature.parameters) setLocal(static_cast<uint32_t>(locals_.size()), parameter);
  returnType_ = signature.result;
}

void TypeMachine::setFrame(const TypeFrame& frame) {
  context_.spend(frame.locals.size() + frame.stack.size());
  locals_.assign(frame.locals.begin(), frame.locals.end());
  stack_.assign(frame.stack.begin(), frame.stack.end());
  isThisUninitialized_ = frame.isThisUninitialized;
  haveLocalsChanged_ = true;
}

void TypeMachine::push(WordType type) {
  stack_.push_back(type);
  if (type.isWide()) stack_.emplace_back(Kind::kSecondWord);
  if (stack_.size() > context_.code.maxStack) context_.fail("Operand stack overflow", "Exceeded max stack size.");
}

WordType TypeMachine::popWord() {
  if (stack_.empty()) context_.fail("Operand stack underflow", "Attempt to pop empty stack.");
  WordType top = stack_.back();
  stack_.pop_back();
  return top;
}

// On the stack, a second word always lies on its first.
WordType TypeMachine::pop(WordType expected) {
  WordType found = popWord();
  if (found == Kind::kSecondWord) found = popWord();
  if (!types_.isAssignable(found, expected)) failOnStack(found, types_.toString(expected));
  return found;
}

// Initialised or not.
WordType TypeMachine::popReference() {
  WordType found = pop(Kind::kTop);
  if (!found.isReference()) failOnStack(found, "reference type");
  return found;
}

void TypeMachine::failOnStack(WordType found, std::string_view expected, std::string_view message) const {
  context_.fail(message, "Type {} (current frame, stack[{}]) is not assignable to {}", types_.toString(found),
                stack_.size(), expected);
}

// Overwriting half of a long or double spoils the other half.
void TypeMachine::setLocal(uint32_t local, WordType type) {
  size_t last = local + (type.isWide() ? 1 : 0);
  if (last >= locals_.size()) {
    context_.spend(last - locals_.size() + 1);
    locals_.resize(last + 1);
  }
  if (locals_[local] == type) return;
  if (locals_[local] == Kind::kSecondWord) locals_[local - 1] = Kind::kTop;
  if (locals_[last].isWide()) locals_[last + 1] = Kind::kTop;
  locals_[last] = Kind::kSecondWord;
  locals_[local] = type;
  haveLocalsChanged_ = true;
}

void TypeMachine::replaceEverywhere(WordType from, WordType to) {
  context_.spend(locals_.size() + stack_.size());
  std::ranges::replace(stack_, from, to);
  for (WordType& local : locals_) {
    if (local != from) continue;
    local = to;
    haveLocalsChanged_ = true;
  }
}

void TypeMachine::execute(Instruction instruction) {
  const OpcodeInfo& info = instruction.info();
  Opcode opcode = info.normalForm;
  if (info.loadsLocal() || info.storesLocal()) return accessLocal(instruction);
  if (isInvoke(opcode)) return call(instruction);
  if (isFieldAccess(opcode)) return accessField(instruction);
  if (isArrayLoad(opcode) || isArrayStore(opcode)) return accessArray(info);
  if (isStackShuffle(opcode)) return shuffle(opcode);
  if (isReturn(opcode)) return returnValue(info.type);
  switch (opcode) {
    case Opcode::kAconstNull: push(Kind::kNull); [[fallthrough]];
    case Opcode::kGoto:
      if (context_.code.originalBcis != nullptr) executeInlinedJump(instruction);
      break;
    case Opcode::kLdc:
    case Opcode::kLdc2W: push(typeOfLoadable(instruction.poolIndex())); break;
    case Opcode::kNew: allocate(instruction.bci()); break;
    case Opcode::kNewarray:
      pop(Kind::kInt);
      push(WordType::arrayOf(instruction.arrayType()));
      break;
    case Opcode::kAnewarray: {
      pop(Kind::kInt);
      WordType element = types_.classAt(instruction.poolIndex());
      push(element.withDimensions(element.dimensions() + 1));
      break;
    }
    case Opcode::kMultianewarray:
      for (uint32_t i = 0; i < instruction.dimensions(); i++) pop(Kind::kInt);
      push(types_.classAt(instruction.poolIndex()));
      break;
    case Opcode::kArraylength:
      if (WordType array = popReference(); array != Kind::kNull && !array.isArray()) {
        failOnStack(array, "an array", "Bad type on operand stack in arraylength");
      }
      push(Kind::kInt);
      break;
    case Opcode::kAthrow: pop(types_.throwable()); break;
    case Opcode::kCheckcast:
    case Opcode::kInstanceof:
      pop(TypeSystem::kObject);
      push(opcode == Opcode::kCheckcast ? types_.classAt(instruction.poolIndex()) : Kind::kInt);
      break;
    default: applyFixedEffect(info);
  }
}

// Arithmetic, comparisons, switches and monitors: the opcode table says it all.
void TypeMachine::applyFixedEffect(const OpcodeInfo& info) {
  for (size_t i = info.operandCount; i-- > 0;) {
    info.operands[i] == Type::kReference ? popReference() : pop(WordType::of(info.operands[i]));
  }
  if (info.result != Type::kVoid) push(WordType::of(info.result));
}

// The null that stands for a return address gets that type back, and the jump that stands for a ret must find the
// address of the place where it goes.
void TypeMachine::executeInlinedJump(Instruction instruction) {
  const Code& code = context_.code;
  Instruction original(context_.file.code(context_.method), code.originalBci(instruction.bci()));
  if (original.opcode() == Opcode::kJsr && instruction.opcode() == Opcode::kAconstNull) {
    stack_.back() = {Kind::kReturnAddress, original.nextBci()};
  } else if (original.opcode() == Opcode::kRet) {
    WordType assumed(Kind::kReturnAddress, code.originalBci(instruction.target()));
    if (frame().local(original.local()) != assumed) {
      context_.fail(fmt::format("Register {} does not contain return address", original.local()));
    }
  }
}

void TypeMachine::accessLocal(Instruction instruction) {
  const OpcodeInfo& info = instruction.info();
  uint32_t local = instruction.local();
  bool isReference = info.type == Type::kReference;
  if (info.loadsLocal()) {
    WordType found = frame().local(local);
    if (isReference ? !found.isReference() : found != WordType::of(info.type)) {
      context_.fail("Bad local variable type", "Type {} (current frame, locals[{}]) is not assignable to {}",
                    types_.toString(found), local,
                    isReference ? "reference type" : types_.toString(WordType::of(info.type)));
    }
    if (info.result != Type::kVoid) push(found);
  } else if (!isReference) {
    setLocal(local, pop(WordType::of(info.type)));
  } else {
    bool isReturnAddress = !stack_.empty() && stack_.back().kind() == Kind::kReturnAddress;
    setLocal(local, isReturnAddress ? popWord() : popReference());
  }
}

// Whether an aastore's value suits its array is checked when it runs.
void TypeMachine::accessArray(const OpcodeInfo& info) {
  bool isReference = info.type == Type::kReference;
  bool isStore = info.result == Type::kVoid;
  if (isStore) pop(isReference ? TypeSystem::kObject : WordType::of(info.type));
  pop(Kind::kInt);
  WordType array = popReference();
  WordType expected = isReference ? TypeSystem::kObject.withDimensions(1) : WordType::arrayOf(info.type);
  bool isBooleans = info.type == Type::kByte && array == WordType::arrayOf(Type::kBoolean);
  if (!isBooleans && !types_.isAssignable(array, expected)) {
    failOnStack(array, types_.toString(expected), fmt::format("Bad type on operand stack in {}", +info.name));
  }
  if (isStore) return;
  if (!isReference) return push(WordType::of(info.type));
  push(array == Kind::kNull ? array : array.withDimensions(array.dimensions() - 1));
}

void TypeMachine::shuffle(Opcode opcode) {
  auto [moved, skipped] = shuffleOf(opcode);
  size_t depth = moved + skipped;
  if (stack_.size() < depth) context_.fail("Operand stack underflow", "Attempt to pop empty stack.");
  if (stack_[stack_.size() - moved] == Kind::kSecondWord || stack_[stack_.size() - depth] == Kind::kSecondWord) {
    context_.fail("Bad type on operand stack", "The instruction would split a long or double.");
  }
  for (WordType word : std::span(stack_).last(depth)) {
    if (word == Kind::kTop) failOnStack(word, "a value");
  }
  applyShuffle(opcode, stack_);
  if (stack_.size() > context_.code.maxStack) context_.fail("Operand stack overflow", "Exceeded max stack size.");
}

void TypeMachine::returnValue(Type type) {
  if (type == Type::kVoid) {
    context_.require(returnType_ == Kind::kTop, "Method expects a return value");
    context_.require(!isThisUninitialized_, "Constructor must call super() or this() before return");
    return;
  }
  WordType found = type == Type::kReference ? popReference() : pop(WordType::of(type));
  context_.require(returnType_ != Kind::kTop, "Method does not expect a return value");
  if (!types_.isAssignable(found, returnType_)) {
    failOnStack(found, types_.toString(returnType_) + " (from method signature)", "Bad return type");
  }
}

const TypeSystem::Signature& TypeMachine::signatureOf(uint32_t memberIndex) {
  return types_.signatureAt(pool_.second(pool_.second(memberIndex)));
}

WordType TypeMachine::typeOfLoadable(uint32_t index) {
  switch (pool_.tag(index)) {
    case Tag::kString: return types_.named("java/lang/String");
    case Tag::kClass: return types_.named("java/lang/Class");
    case Tag::kMethodHandle: return types_.named("java/lang/invoke/MethodHandle");
    case Tag::kMethodType: return types_.named("java/lang/invoke/MethodType");
    case Tag::kDynamic: return signatureOf(index).result;
    default: return WordType::of(typeOfConstant(pool_, index));
  }
}

// Initialising an object initialises all that have its type, so none from an earlier round of a loop may be left.
void TypeMachine::allocate(uint32_t bci) {
  WordType fresh(Kind::kUninitialized, bci);
  context_.require(std::ranges::find(stack_, fresh) == stack_.end(), "Uninitialized object exists on backward branch");
  replaceEverywhere(fresh, Kind::kTop);
  push(fresh);
}

bool TypeMachine::declaresField(uint32_t fieldIndex) {
  MemberRef member = pool_.member(fieldIndex);
  context_.spend(context_.file.fields.size());
  return member.className == context_.file.name &&
         std::ranges::any_of(context_.file.fields, [&](const FieldInfo& field) {
           return field.name == member.name && field.descriptor == member.descriptor;
         });
}

void TypeMachine::accessField(Instruction instruction) {
  Opcode opcode = instruction.opcode();
  uint32_t index = instruction.poolIndex();
  WordType value = signatureOf(index).result;
  bool isStore = opcode == Opcode::kPutstatic || opcode == Opcode::kPutfield;
  if (isStore) pop(value);
  if (opcode == Opcode::kPutfield && !stack_.empty() && stack_.back() == Kind::kUninitializedThis &&
      declaresField(index)) {
    popWord();  // a constructor may set its own fields before it calls another
  } else if (opcode == Opcode::kGetfield || opcode == Opcode::kPutfield) {
    WordType receiver = pop(types_.classAt(pool_.first(index)));
    if (!types_.passesProtectedCheck(index, receiver)) {
      failOnStack(receiver, types_.toString(types_.current()),
                  fmt::format("Bad access to protected data in {}", nameOf(opcode)));
    }
  }
  if (!isStore) push(value);
}

void TypeMachine::call(Instruction instruction) {
  Opcode opcode = instruction.opcode();
  uint32_t index = instruction.poolIndex();
  const TypeSystem::Signature& signature = signatureOf(index);
  bool isConstructor = opcode == Opcode::kInvokespecial && pool_.member(index).name == "<init>";
  if (opcode == Opcode::kInvokespecial && !isConstructor) checkSpecialCall(index);
  for (size_t i = signature.parameters.size(); i-- > 0;) pop(signature.parameters[i]);

  if (isConstructor) {
    callConstructor(index);
  } else if (opcode == Opcode::kInvokespecial) {
    pop(types_.current());
  } else if (opcode == Opcode::kInvokevirtual || opcode == Opcode::kInvokeinterface) {
    WordType receiver = pop(types_.classAt(pool_.first(index)));
    if (opcode == Opcode::kInvokevirtual && !types_.passesProtectedCheck(index, receiver)) {
      failOnStack(receiver, types_.toString(types_.current()), "Bad access to protected data in invokevirtual");
    }
  }
  if (signature.result != Kind::kTop) push(signature.result);
}

// It must name this class, a superclass or a direct superinterface.
void TypeMachine::checkSpecialCall(uint32_t methodIndex) {
  const ClassFile& file = context_.file;
  std::string_view holder = pool_.member(methodIndex).className;
  if (holder == file.name || holder == file.superName) return;
  context_.spend(file.interfaceNames.size());
  if (std::ranges::find(file.interfaceNames, holder) != file.interfaceNames.end()) return;
  context_.require(types_.isAssignable(types_.current(), types_.classAt(pool_.first(methodIndex))),
                   "Bad invokespecial instruction: current class isn't assignable to reference class.");
  context_.require(pool_.tag(methodIndex) == Tag::kMethodref,
                   "Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
}

void TypeMachine::callConstructor(uint32_t methodIndex) {
  WordType holder = types_.classAt(pool_.first(methodIndex));
  WordType receiver = popReference();
  if (receiver == Kind::kUninitializedThis) {
    context_.require(holder == types_.current() || pool_.member(methodIndex).className == context_.file.superName,
                     "Bad <init> method call");
    replaceEverywhere(receiver, types_.current());
    isThisUninitialized_ = false;
    haveLocalsChanged_ = true;
    return;
  }
  if (receiver.kind() != Kind::kUninitialized) {
    failOnStack(receiver, "an uninitialized object", "Bad operand type when invoking <init>");
  }
  context_.require(holder == types_.classAt(Instruction(context_.code, receiver.payload()).poolIndex()),
                   "Call to wrong <init> method");
  context_.require(types_.passesProtectedCheck(methodIndex, holder), "Bad access to protected <init> method");
  replaceEverywhere(receiver, holder);
}

}  // namespace tosca::classfile
