// The instructions of threaded code.
//
//   | handler | operands of pushes | of sources | of the result | profile | payload | ... trailer |
//
// A Form says what an instruction does and where its values are, and so determines its handler and its layout. The
// stack machine and the register machine have the same forms; they differ in the places that the translator chooses.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/base/address_map.h"
#include "runtime/base/java_type.h"
#include "runtime/classfile/opcodes.h"

namespace tosca::interp {

enum class Place : uint8_t {
  kNone,
  kStack,  // the top of the stack in memory: a source is popped, a result pushed
  kCache0,
  kCache1,
  kPin0,  // as a result, a pin is written through to its slot
  kPin1,
  kPin2,
  kSlot,  // a local, or a register of the register machine
  // Only as sources:
  kZero,
  kConstant,  // 32 bits, extended with zeros
  kWideConstant,
  // Only as results: the value is not kept, but decides a forward jump.
  kJumpIfZero,
  kJumpUnlessZero,
};

constexpr bool isCache(Place place) { return place == Place::kCache0 || place == Place::kCache1; }
constexpr bool isPin(Place place) { return place >= Place::kPin0 && place <= Place::kPin2; }
constexpr int distance(Place from, Place to) { return static_cast<int>(to) - static_cast<int>(from); }
constexpr Place operator+(Place first, int index) { return static_cast<Place>(static_cast<int>(first) + index); }

// ACTION(name, whether it may stop or throw)
#define TOSCA_ACTIONS(ACTION)     \
  ACTION(Nothing, false)          \
  ACTION(Move, false)             \
  ACTION(Shuffle, false)          \
  ACTION(Arithmetic, false)       \
  ACTION(Divide, true)            \
  ACTION(Convert, false)          \
  ACTION(Compare, false)          \
  ACTION(Branch, false)           \
  ACTION(Goto, false)             \
  ACTION(TableSwitch, false)      \
  ACTION(LookupSwitch, false)     \
  ACTION(Return, false)           \
  ACTION(Throw, true)             \
  ACTION(ArrayLength, true)       \
  ACTION(ArrayLoad, true)         \
  ACTION(ArrayStore, true)        \
  ACTION(GetField, true)          \
  ACTION(PutField, true)          \
  ACTION(GetStatic, true)         \
  ACTION(PutStatic, true)         \
  ACTION(LoadRoot, true)          \
  ACTION(New, true)               \
  ACTION(NewArray, true)          \
  ACTION(NewMultiArray, true)     \
  ACTION(CheckCast, true)         \
  ACTION(InstanceOf, true)        \
  ACTION(MonitorEnter, true)      \
  ACTION(MonitorExit, true)       \
  ACTION(Call, true)              \
  ACTION(CallNative, true)        \
  ACTION(ProbeStack, false)       \
  ACTION(CountCall, true)         \
  ACTION(LoadPins, false)         \
  ACTION(Poll, true)              \
  ACTION(ExitMonitors, true)      \
  ACTION(CheckReservedZone, true) \
  ACTION(RegisterFinalizer, true) \
  ACTION(Probe, true)             \
  ACTION(Count, false)

enum class Action : uint8_t {
#define ACTION(name, mayStop) k##name,
  TOSCA_ACTIONS(ACTION)
#undef ACTION
};

// How a resolved call finds its method.
enum class Dispatch : uint8_t { kStatic, kDirect, kInlineCache, kVtable, kItable };

// What a call does in place of entering a method that is too small to be worth a frame.
enum class Shortcut : uint8_t { kNone, kEmpty, kGetter, kSetter, kObjectConstructor, kIntrinsic };

struct Form {
  static constexpr int kMostPushes = 4;
  static constexpr int kMostSources = 3;

  bool operator==(const Form&) const = default;
  bool mayStop() const;
  int pushCount() const;
  // Such as "Arithmetic iadd pin1, constant -> cache0".
  std::string name() const;

  Action action = Action::kNothing;
  classfile::Opcode opcode = classfile::Opcode::kNop;  // which arithmetic, conversion or comparison
  Type type = Type::kVoid;                             // of the field, element, result or compared values
  uint8_t payloadBytes = 0;

  // Values that go onto the stack in memory first: a call's last arguments, or whatever must leave the cache.
  Place pushes[kMostPushes] = {};
  Place sources[kMostSources] = {};  // a call has one, its first argument, which it only looks at
  Place result = Place::kNone;

  uint8_t condition = 0;   // of a branch, as x86 numbers them
  uint8_t valueCount = 0;  // arguments that a shortcut takes or a return drops; values that a shuffle moves
  uint8_t skipCount = 0;   // values that a shuffle moves them past
  Dispatch dispatch = Dispatch::kStatic;
  Shortcut shortcut = Shortcut::kNone;
  uint8_t unusedByte = 0;

  bool isUnresolved : 1 = false;
  bool isWide : 1 = false;       // slot offsets take four bytes instead of two
  bool isProfiled : 1 = false;   // has the address of a profile cell
  bool isBackward : 1 = false;   // a branch that polls
  bool increments : 1 = false;   // a branch that adds to its first source first
  bool keepsSource : 1 = false;  // does not pop it
  bool isVolatile : 1 = false;
  bool isConstant : 1 = false;      // a primitive dynamic constant, whose value is the payload
  bool isSynchronized : 1 = false;  // the method whose monitors are exited
  bool checksReceiver : 1 = false;
  bool hasAppendix : 1 = false;
  bool isSlow : 1 = false;     // a `new` that only the runtime can do
  bool isCounted : 1 = false;  // a call that follows a Count, and tells it what became of it
  uint8_t unusedBits : 3 = 0;
  uint32_t intrinsic = 0;  // its place in the table
};
static_assert(sizeof(Form) == 24 && std::has_unique_object_representations_v<Form>, "forms are hashed as three words");

// The interpreter that the flags ask for.
struct Machine {
  bool hasRegisters;  // the register machine
  int cacheSize;
  bool superinstructions;
  bool pins;
};
extern Machine machine;

// Where the parts of an instruction are, in bytes from its start.
struct Layout {
  explicit Layout(const Form& form, const Machine& forMachine = machine);

  uint8_t pushes[Form::kMostPushes] = {};
  uint8_t sources[Form::kMostSources] = {};
  uint8_t result = 0;
  uint8_t payload = 0;
  uint8_t profile = 0;
  uint8_t length = 0;  // a multiple of four, so that a handler can be replaced in one store
};

// ---- Payloads. An instruction may have only the first members of its own. ----

struct BranchPayload {
  uint32_t target;
  int32_t increment;
};

// The targets follow it; for a lookupswitch, each after its key. The default comes last.
struct SwitchPayload {
  int32_t lowest;
  uint32_t count;
};

struct StaticPayload {
  uint32_t root;  // the slot that holds the mirror, or a constant
  uint32_t offset;
};

struct ClassPayload {
  uint32_t type;
  uint32_t detail;      // an instance's size, or the number of dimensions
  int32_t firstLength;  // the slot of multianewarray's first operand
};

// The inline cache is `target` and `expected`. They are written once, before the handler that reads them is published,
// and a miss replaces the handler, so no thread ever sees half of an update.
struct CallPayload {
  uint32_t target;    // the Method, or for a getter or setter the field's offset
  uint32_t expected;  // the receiver's class, or the appendix's root slot
  uint32_t selector;  // the vtable index, or the interface's Method
  uint32_t receiverCheck;
};

// Indices of counters; see counting/counters.h.
struct CountPayload {
  uint32_t step;
  uint32_t binding;
};

// The end of every call, where the returning callee finds it just before its return address. The stack machine has only
// the last member.
struct CallTrailer {
  int32_t pushesStart;  // all as offsets from the frame pointer
  int32_t frameBottom;
  int32_t resultSlot;
  int16_t unused;
  int16_t firstLocal;
};

// Lies just before whatever Method::threadedEntry points at.
struct EntryHeader {
  uint64_t frameBytes;  // what entering takes off the stack pointer
};

// How far below a new frame's link its caller probes. A larger frame starts with a ProbeStack instruction.
constexpr uint32_t kProbedFrameBytes = 1024;

}  // namespace tosca::interp
