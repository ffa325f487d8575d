#include <gtest/gtest.h>

#include <deque>

#include "tests/classfile/class_builder.h"
#include "tests/classfile/class_set.h"

namespace tosca::classfile {
namespace {

using enum Opcode;

constexpr int kTopItem = 0, kIntItem = 1, kUninitializedThisItem = 6, kObjectItem = 7, kUninitializedItem = 8;

Blob fullFrame(size_t delta, const std::vector<Blob>& locals, const std::vector<Blob>& stack = {}) {
  return {255, u2(delta), counted(locals), counted(stack)};
}

// The class under test is T, which like Sibling extends p/Base. Each test runs with stack maps and with inference.
class Verifier : public testing::TestWithParam<uint16_t> {
 protected:
  Verifier() : c(GetParam()) {
    c.superName = "p/Base";
    declare("java/lang/Object", "none").addMethod({.name = "clone", .flags = kAccProtected, .code = kReturn});
    declare("java/lang/Throwable", "java/lang/Object");
    declare("Sibling", "p/Base");
    declare("Face", "java/lang/Object").flags = kAccInterface | kAccAbstract;
    ClassBuilder& base = declare("p/Base", "java/lang/Object");
    base.addField(kAccProtected, "guarded", "I");
    base.addMethod({.name = "<init>", .flags = kAccProtected, .code = kReturn});
    for (ClassBuilder& builder : library_) classes.add(*builder.parsed().file);
  }

  bool isInferring() const { return GetParam() < 50; }

  // "" if the method verifies.
  std::string verdict(const MethodSpec& method) {
    c.addMethod(method);
    std::optional<Error> error = classes.verify(*c.parsed().file);
    c.clearMethods();
    return error ? error->message : "";
  }
  std::string verdict(const std::string& descriptor, const Blob& code) {
    return verdict({.descriptor = descriptor, .code = code});
  }
  std::string constructorVerdict(MethodSpec method) {
    method.name = "<init>";
    method.flags = 0;
    return verdict(method);
  }
  Blob callInit(const char* holder) { return {kInvokespecial, c.member(holder, "<init>", "()V")}; }

  ClassBuilder c;
  ClassSet classes;

 private:
  ClassBuilder& declare(const char* name, const char* superName) {
    ClassBuilder& builder = library_.emplace_back();
    builder.name = name;
    builder.superName = superName;
    return builder;
  }

  std::deque<ClassBuilder> library_;
};

#define EXPECT_SAYS(message, ...) EXPECT_PRED_FORMAT2(testing::IsSubstring, message, (__VA_ARGS__))
#define EXPECT_SOUND(...) EXPECT_EQ((__VA_ARGS__), "")

TEST_P(Verifier, ChecksStaticConstraintsEvenInDeadCode) {
  std::pair<Blob, const char*> cases[] = {
      {202, "Bad instruction"},
      {{kSipush, 0}, "Bad instruction"},
      {{kWide, kNop, 0, 0}, "Bad wide instruction"},
      {{kGoto, u2(1)}, "Illegal target of jump or branch"},
      {{kGotoW, u4(0x80000000)}, "Illegal target of jump or branch"},
      {{kLload, 7}, "Illegal local variable number"},
      {{kTableswitch, 0, 0, u4(0), u4(0x80000000), u4(0x7FFFFFFF)}, "Bad instruction"},
      {{kLookupswitch, 0, 0, u4(0), u4(2), u4(5), u4(0), u4(5), u4(0)}, "Bad lookupswitch instruction"},
      {{kLdcW, c.entry({Tag::kLong, u4(0), u4(0)})}, "Illegal type at constant pool entry"},
      {{kGetstatic, u2(9999)}, "Illegal constant pool index"},
      {{kNewarray, 12}, "Illegal primitive array type"},
      {{kNew, c.classRef("[I")}, "Illegal new instruction"},
      {{kAnewarray, c.classRef(std::string(255, '[') + "I")}, "more than 255 dimensions"},
      {{kMultianewarray, c.classRef("[I"), 2}, "Illegal dimension"},
      {{kInvokestatic, c.member("T", "<init>", "()V")}, "Illegal call to internal method"},
      {{kInvokeinterface, c.member("Face", "m", "(J)V", Tag::kInterfaceMethodref), 2, 0}, "Inconsistent args count"},
  };
  for (const auto& [code, message] : cases) EXPECT_SAYS(message, verdict("()V", {kReturn, code}));
  EXPECT_SAYS("Illegal exception table end_pc 1",
              verdict({.code = {kBipush, 0, kReturn}, .handlers = {handler(0, 1, 2)}}));
  EXPECT_SAYS("Catch type is not", verdict({.code = kReturn, .handlers = {handler(0, 1, 0, c.classRef("Sibling"))}}));
}

TEST_P(Verifier, KeepsValuesApart) {
  EXPECT_SAYS("Operand stack underflow", verdict("()V", {kPop, kReturn}));
  EXPECT_SAYS("Operand stack overflow", verdict({.maxStack = 1, .code = {kLconst0, kReturn}}));
  EXPECT_SAYS("Operand stack overflow", verdict({.maxStack = 1, .code = {kIconst0, kDup, kReturn}}));
  EXPECT_SAYS("Bad type on operand stack", verdict("()V", {kIconst0, kFconst0, kIadd, kReturn}));
  EXPECT_SAYS("split a long", verdict("()V", {kLconst0, kIconst0, kSwap, kReturn}));
  EXPECT_SAYS("split a long", verdict("()V", {kLconst0, kIconst0, kPop2, kReturn}));
  EXPECT_SOUND(verdict("()J", {kIconst0, kLconst0, kDup2X1, kLreturn}));
  EXPECT_SAYS("Bad local variable type", verdict("(I)V", {kAload0, kReturn}));
  EXPECT_SAYS("Bad local variable type", verdict("(J)V", {kIconst0, kIstore1, kLload0, kReturn}));
  EXPECT_SAYS("Bad local variable type", verdict("(IJ)V", {kLconst0, kLstore0, kLload1, kReturn}));
  EXPECT_SAYS("Bad local variable type", verdict("(F)V", {kIinc, 0, 1, kReturn}));
  EXPECT_SAYS("Method expects a return value", verdict("()I", kReturn));
  EXPECT_SAYS("Bad return type", verdict("()F", {kIconst0, kIreturn}));
  EXPECT_SAYS(isInferring() ? "Falling off the end" : "falls through code end", verdict("()V", kNop));
}

TEST_P(Verifier, KnowsAssignability) {
  auto assigns = [&](const std::string& from, const std::string& to) {
    return verdict("(" + from + ")" + to, {kAload0, kAreturn}).empty();
  };
  EXPECT_TRUE(assigns("LT;", "Lp/Base;"));
  EXPECT_FALSE(assigns("Lp/Base;", "LT;"));
  EXPECT_FALSE(assigns("LFace;", "LT;"));
  EXPECT_TRUE(assigns("[[LT;", "[[Lp/Base;"));
  EXPECT_TRUE(assigns("[[I", "[Ljava/lang/Cloneable;"));
  EXPECT_FALSE(assigns("[I", "[Ljava/lang/Object;"));
  EXPECT_FALSE(assigns("[I", "LFace;"));
  EXPECT_FALSE(assigns("[B", "[Z"));
  EXPECT_FALSE(assigns("Ljava/lang/Object;", "[I"));
  EXPECT_SOUND(verdict("([Z)I", {kAload0, kIconst0, kBaload, kIreturn}));
  EXPECT_SAYS("in caload", verdict("([S)I", {kAload0, kIconst0, kCaload, kIreturn}));
  EXPECT_SAYS("in aaload", verdict("([I)V", {kAload0, kIconst0, kAaload, kReturn}));
  EXPECT_SAYS("in arraylength", verdict("(LT;)I", {kAload0, kArraylength, kIreturn}));
}

TEST_P(Verifier, LoadsOnlyWhatItMust) {
  EXPECT_SOUND(verdict("(LMissing;)Ljava/lang/Object;", {kAload0, kAreturn}));
  EXPECT_TRUE(classes.loadedNames.empty());
  EXPECT_SOUND(verdict("(LMissing;)LFace;", {kAload0, kAreturn}));
  EXPECT_EQ(classes.loadedNames, std::vector<std::string>{"Face"});
  c.addMethod({.descriptor = "(LMissing;)LSibling;", .code = {kAload0, kAreturn}});
  EXPECT_EQ(classes.verify(*c.parsed().file).value().kind, Error::Kind::kEnvironmentFailed);
}

TEST_P(Verifier, TellsAHiddenClassFromItsNamesake) {
  c.name = "Sibling";
  classes.isCurrentHidden = true;
  Blob read{kAload0, kGetfield, c.member("Sibling", "own", "I"), kIreturn};
  EXPECT_SOUND(verdict({.descriptor = "()I", .flags = 0, .code = read}));
  EXPECT_SAYS("Bad type on operand stack", verdict("(LSibling;)I", read));
  EXPECT_SAYS("Bad return type", verdict({.descriptor = "()LSibling;", .flags = 0, .code = {kAload0, kAreturn}}));
}

TEST_P(Verifier, GuardsUninitializedObjects) {
  Blob fresh{kNew, c.classRef("Sibling")};
  EXPECT_SOUND(verdict("()Lp/Base;", {fresh, kDup, kAstore0, callInit("Sibling"), kAload0, kAreturn}));
  EXPECT_SAYS("Bad return type", verdict("()Ljava/lang/Object;", {fresh, kAreturn}));
  EXPECT_SAYS("Bad type", verdict("()V", {fresh, kCheckcast, c.classRef("Sibling"), kReturn}));
  EXPECT_SAYS("Call to wrong <init>", verdict("()V", {fresh, callInit("p/Base"), kReturn}));
  EXPECT_SAYS("Bad operand type", verdict("()V", {fresh, kDup, callInit("Sibling"), callInit("Sibling"), kReturn}));
  EXPECT_NE(
      verdict({.code = {fresh, kAstore0, kAload0, callInit("Sibling"), kReturn, kAload0, callInit("Sibling"), kReturn},
               .handlers = {handler(5, 8, 9)},
               .frames = {fullFrame(9, {{kUninitializedItem, u2(0)}},
                                    {{kObjectItem, c.classRef("java/lang/Throwable")}})}}),
      "");
}

TEST_P(Verifier, MakesConstructorsCallAnother) {
  c.addField(0, "own", "I");
  Blob finish{kAload0, callInit("p/Base"), kReturn};
  EXPECT_SOUND(constructorVerdict({.code = {kAload0, kIconst0, kPutfield, c.member("T", "own", "I"), finish}}));
  EXPECT_SAYS("Bad type",
              constructorVerdict({.code = {kAload0, kIconst0, kPutfield, c.member("T", "guarded", "I"), finish}}));
  EXPECT_SAYS("Bad type", constructorVerdict({.code = {kAload0, kGetfield, c.member("T", "own", "I"), finish}}));
  EXPECT_SAYS("must call super()", constructorVerdict({.code = {kAconstNull, kAstore0, kReturn}}));
  EXPECT_SAYS("Bad <init> method call", constructorVerdict({.code = {kAload0, callInit("java/lang/Object"), kReturn}}));
  Blob thrown{kObjectItem, c.classRef("java/lang/Throwable")};
  for (const Blob& local : {Blob(kTopItem), Blob(kUninitializedThisItem)}) {
    EXPECT_NE(
        constructorVerdict(
            {.code = {finish, kReturn}, .handlers = {handler(1, 4, 5)}, .frames = {fullFrame(5, {local}, {thrown})}}),
        "");
  }
}

TEST_P(Verifier, ChecksProtectedAndSpecialAccess) {
  Blob read{kAload0, kGetfield, c.member("p/Base", "guarded", "I"), kIreturn};
  EXPECT_SOUND(verdict("(LT;)I", read));
  EXPECT_SAYS("Bad access to protected data", verdict("(LSibling;)I", read));
  Blob clone{kAload0, kInvokevirtual, c.member("java/lang/Object", "clone", "()V"), kReturn};
  EXPECT_SOUND(verdict("([I)V", clone));
  EXPECT_SAYS("Bad access to protected data", verdict("(Ljava/lang/Object;)V", clone));
  EXPECT_SAYS("protected <init>", verdict("()V", {kNew, c.classRef("p/Base"), callInit("p/Base"), kReturn}));
  EXPECT_SAYS("Bad invokespecial",
              verdict("(LT;)V", {kAload0, kInvokespecial, c.member("Sibling", "m", "()V"), kReturn}));
  EXPECT_SAYS("Bad type", verdict("(LSibling;)V", {kAload0, kInvokespecial, c.member("p/Base", "m", "()V"), kReturn}));
}

TEST_P(Verifier, JoinsPaths) {
  auto choose = [&](const char* result) {
    return verdict({.descriptor = std::string("(ILT;LSibling;)L") + result + ";",
                    .code = {kIload0, kIfeq, u2(7), kAload1, kGoto, u2(4), kAload2, kAreturn},
                    .frames = {8, {64, kObjectItem, c.classRef("p/Base")}}});
  };
  EXPECT_SOUND(choose("p/Base"));
  EXPECT_SAYS("Bad return type", choose("T"));
  EXPECT_SAYS(isInferring() ? "Inconsistent stack height" : "stack size doesn't match",
              verdict({.code = {kIconst0, kGoto, u2(-1)}, .frames = {0}}));
  EXPECT_SAYS(isInferring() ? "Bad local variable type" : "at branch target 0",
              verdict({.descriptor = "(I)V", .code = {kIinc, 0, 1, kFconst0, kFstore0, kGoto, u2(-5)}, .frames = {0}}));
}

TEST_P(Verifier, LetsTopLieOnTheStackUntouched) {
  auto afterJoin = [&](const Blob& rest) {
    return verdict(
        {.code = {kIconst0, kIconst0, kIfeq, u2(5), kPop, kAconstNull, rest, kReturn}, .frames = {{64 + 7, kTopItem}}});
  };
  if (isInferring()) {
    EXPECT_SAYS("Mismatched stack types", afterJoin(kNop));
    return;
  }
  EXPECT_SOUND(afterJoin({kIconst0, kDup, kPop2}));
  EXPECT_EQ(classes.methodsWithTopOnStack, 1);
  for (const Blob& use : {Blob(kPop), Blob(kDup), Blob(kAstore0), Blob(kIstore0), Blob(kMonitorenter),
                          Blob{kIconst0, kPop2}, Blob{kIconst0, kSwap}, Blob{kLconst0, kDup2X1}}) {
    EXPECT_SAYS("Bad type on operand stack", afterJoin(use));
  }
}

TEST_P(Verifier, ShowsHandlersTheStateBeforeEachInstruction) {
  auto covering = [&](size_t end) {
    return verdict({.descriptor = "(I)V",
                    .code = {kFconst0, kFstore0, kReturn, kIload0, kReturn},
                    .handlers = {handler(0, end, 3)},
                    .frames = {fullFrame(3, {kIntItem}, {{kObjectItem, c.classRef("java/lang/Throwable")}})}});
  };
  EXPECT_SOUND(covering(2));
  EXPECT_NE(covering(3), "");
}

TEST_P(Verifier, FallsBackToInferenceOnlyUpToVersion50) {
  Blob withoutFrames{kGoto, u2(3), kReturn};
  EXPECT_EQ(verdict("()V", withoutFrames).empty(), isInferring());
  EXPECT_EQ(verdict("()V", {kJsr, u2(4), kReturn, kAstore0, kRet, 0}).empty(), isInferring());
  c.version = 50;
  EXPECT_SOUND(verdict("()V", withoutFrames));
}

TEST_P(Verifier, AcceptsThousandsOfLocalsButLimitsItsWork) {
  MethodSpec method{.maxLocals = 65535};
  for (int i = 0; i < 2000; i++) {
    method.code += {kIconst0, kWide, kIstore, u2(i), kGoto, u2(3)};
    method.frames.push_back({252, u2(i == 0 ? 8 : 7), kIntItem});
  }
  method.code += kReturn;
  EXPECT_SOUND(verdict(method));
  MethodSpec hostile{.maxLocals = 65535,
                     .code = {kIconst0, kWide, kIstore, u2(65534), repeated({kGoto, u2(3)}, 20000), kReturn}};
  hostile.frames.push_back(fullFrame(8, std::vector<Blob>(65000, kTopItem)));
  hostile.frames.resize(20000, {252, u2(2), kTopItem});
  for (size_t i = 2; i < hostile.frames.size(); i += 2) hostile.frames[i] = {250, u2(2)};
  EXPECT_SAYS("too complex", verdict(hostile));
}

INSTANTIATE_TEST_SUITE_P(Version, Verifier, testing::Values(49, 61), testing::PrintToStringParamName());

}  // namespace
}  // namespace tosca::classfile
