// Calling a JNI function needs no generated code. Under the System V convention any C function can be called as one
// that takes six integers, eight doubles and a block of stack words, and returns rax and xmm0: it looks only at its
// own.
#include "runtime/natives/native_call.h"

#include <bit>
#include <cassert>

#include "runtime/natives/jni_environment.h"
#include "runtime/natives/native_binding.h"
#include "runtime/natives/native_entry.h"
#include "runtime/natives/native_values.h"
#include "runtime/threads/float_mode.h"

namespace tosca {
namespace {

struct Returned {
  uint64_t integer;
  double floating;
};

template <size_t kWords>
struct StackBlock {
  uint64_t words[kWords];
};

// The only arguments are the registers, or those and a StackBlock.
template <typename... Block>
Returned callWithWords(void* function, const uint64_t* words, const Block&... block) {
  using Word = uint64_t;
  using Function = Returned (*)(Word, Word, Word, Word, Word, Word, double, double, double, double, double, double,
                                double, double, Block...);
  auto xmm = [words](int index) { return std::bit_cast<double>(words[JniBinding::kIntegerRegisters + index]); };
  return reinterpret_cast<Function>(function)(words[0], words[1], words[2], words[3], words[4], words[5], xmm(0),
                                              xmm(1), xmm(2), xmm(3), xmm(4), xmm(5), xmm(6), xmm(7), block...);
}

// The thread is safe during the call. A reference is passed as the address of its slot, which the collector updates.
template <size_t kStackWords>
[[gnu::noinline]] Returned marshalAndCall(JniEnvironment* env, JniBinding& binding, void* function, Object** mirror,
                                          Arguments arguments, int count) {
  uint64_t words[JniBinding::kRegisterWords + kStackWords];
  asm("" : "=m"(words));  // the function ignores the words that are not set, and zeroing them is slow
  words[0] = reinterpret_cast<uint64_t>(env);
  words[1] = reinterpret_cast<uint64_t>(mirror);  // unless a receiver takes its place
  for (int i = 0; i < count; i++) {
    JniBinding::Place place = binding.places()[i];
    Value& slot = arguments[i];
    words[place.word] = place.isReference && slot.bits != 0 ? reinterpret_cast<uint64_t>(&slot) : slot.bits;
  }
  becomeSafe(env->thread);
  if constexpr (kStackWords == 0) {
    return callWithWords(function, words);
  } else {
    static_assert(kStackWords > 2, "a smaller block could travel in registers");
    return callWithWords(function, words,
                         *reinterpret_cast<StackBlock<kStackWords>*>(words + JniBinding::kRegisterWords));
  }
}

Value resultOf(Type type, Returned returned) {
  if (type == Type::kReference) return unwrap(reinterpret_cast<jobject>(returned.integer));
  return valueFrom(
      type, isFloating(type) ? std::bit_cast<jvalue>(returned.floating) : std::bit_cast<jvalue>(returned.integer));
}

Value callJniFunction(Thread* thread, Method* method, JniBinding& binding, void* function, Arguments arguments) {
  constexpr size_t kFewWords = 8;
  JniEnvironment* env = thread->jni != nullptr ? thread->jni : jni::environment(environmentOf(thread));
  if (binding.framePc == 0) binding.framePc = thread->exitFrame->callerPc;
  JniCall kept;
  kept.begin(env, method->holder->mirror());

  auto* call = binding.stackWords == 0           ? marshalAndCall<0>
               : binding.stackWords <= kFewWords ? marshalAndCall<kFewWords>
                                                 : marshalAndCall<Thread::kMostArguments>;
  Returned returned = call(env, binding, function, &kept.mirror.object, arguments, method->argumentCount);
  assert(env->briefSections == 0 && "the zip library closes its critical sections");
  if (!isInJavaFloatMode()) [[unlikely]] {
    setJavaFloatMode();
  }
  becomeRunning(thread);
  Value result = thread->hasException() ? Value() : resultOf(method->returnType, returned);

  assert(thread->handles == &kept.mirror && "handles nest");
  kept.end(env);
  return result;
}

}  // namespace

Value callNative(Thread* thread, Method* method, Arguments arguments) {
  // Another thread may undo the binding at any time, with UnregisterNatives. Hence the loop, and reading it only once.
  while (true) {
    void* bound = method->state.nativeFunction.load(std::memory_order_acquire);
    if (bound != nullptr && method->state.isVmNative) {
      const auto native = reinterpret_cast<VmNative>(bound);
      return native(thread, arguments);
    }
    auto* binding = static_cast<JniBinding*>(bound);
    void* function = binding != nullptr ? binding->function.load() : nullptr;
    if (function != nullptr) return callJniFunction(thread, method, *binding, function, arguments);
    if (!bindNative(thread, method)) return {};
  }
}

}  // namespace tosca
