#include "runtime/classfile/null_message.h"

#include <gtest/gtest.h>

#include "tests/classfile/class_builder.h"

namespace tosca::classfile {
namespace {

using enum Opcode;

class NullMessage : public testing::Test {
 protected:
  // `failing` follows the method's code.
  std::string messageOf(MethodSpec method, const Blob& failing) {
    auto bci = static_cast<uint32_t>(method.code.size());
    method.code += {failing, kReturn};
    c.clearMethods();
    Code code = c.codeOf(method);
    return nullPointerMessage(*c.file, c.file->methods[0], code, bci);
  }

  ClassBuilder c;
};

TEST_F(NullMessage, NamesLocals) {
  EXPECT_EQ(messageOf({.descriptor = "(J[I)V", .code = kAload2}, kArraylength),
            R"(Cannot read the array length because "<parameter2>" is null)");
  EXPECT_EQ(messageOf({.descriptor = "(LE;)V", .code = {kAconstNull, kAstore0, kAload0}}, kAthrow),
            R"(Cannot throw exception because "<local0>" is null)");
  Blob names = c.attribute("LocalVariableTable", counted({{u2(0), u2(2), c.utf8("lock"), c.utf8("LE;"), u2(0)}}));
  EXPECT_EQ(messageOf({.descriptor = "(LE;)V", .code = kAload0, .codeAttributes = {names}}, kMonitorenter),
            R"(Cannot enter synchronized block because "lock" is null)");
}

TEST_F(NullMessage, RebuildsExpressions) {
  Blob next{kGetfield, c.member("T", "next", "LT;")};
  EXPECT_EQ(
      messageOf({.flags = 0, .code = {kAload0, next, kDup, kPop, kLconst0}}, {kPutfield, c.member("T", "sum", "J")}),
      R"(Cannot assign field "sum" because "this.next" is null)");
  EXPECT_EQ(messageOf({.flags = 0, .code = {kAload0, repeated(next, 6)}}, next),
            R"(Cannot read field "next" because "next.next.next.next.next" is null)");
  EXPECT_EQ(
      messageOf({.code = {kGetstatic, c.member("p/T", "rows", "[[B"), kIconst1, kIneg, kAaload, kIconst0}}, kBaload),
      R"(Cannot load from byte/boolean array because "p.T.rows[...]" is null)");
  EXPECT_EQ(messageOf({.code = {kAconstNull, kInvokestatic, c.member("T", "f", "([Ljava/lang/Object;)LT;"), kCheckcast,
                                c.classRef("java/lang/String"), kIconst0}},
                      {kInvokevirtual, c.member("java/lang/String", "charAt", "(I)C")}),
            R"*(Cannot invoke "String.charAt(int)" because the return value of "T.f(Object[])" is null)*");
}

TEST_F(NullMessage, SaysNoMoreThanItKnows) {
  EXPECT_EQ(messageOf({.descriptor = "(I[I[I)V", .code = {kIload0, kIfeq, u2(7), kAload1, kGoto, u2(4), kAload2}},
                      kArraylength),
            "Cannot read the array length");
  EXPECT_EQ(messageOf({.code = {kNew, c.classRef("E")}}, {kInvokespecial, c.member("E", "<init>", "()V")}), "");
}

}  // namespace
}  // namespace tosca::classfile
