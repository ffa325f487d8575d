// What the compiler prints, seen from outside the VM.
#include <gmock/gmock.h>

#include <cstdio>
#include <string>

namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// `tosca -Xcomp OPTIONS --list-modules`, which must succeed.
std::string outputWith(const std::string& options) {
  FILE* pipe = popen(("'" TOSCA_IMAGE "/bin/tosca' -Xcomp " + options + " --list-modules 2>&1").c_str(), "r");
  std::string output;
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) output += static_cast<char>(byte);
  EXPECT_EQ(pclose(pipe), 0) << options;
  return output;
}

TEST(Output, ListsCompilationsAndInlining) {
  std::string output = outputWith("-XX:+PrintCompilation -XX:+PrintInlining");
  EXPECT_THAT(output, ContainsRegex("[0-9]+ +[0-9]+ +sun.launcher.LauncherHelper::listModules \\([0-9]+ bytes\\)\n"));
  EXPECT_THAT(output, ContainsRegex("@ [0-9]+   java.lang.String::length \\([0-9]+ bytes\\)   inline"));
}

TEST(Output, CommandsExcludeAndPrint) {
  std::string output = outputWith(
      "-XX:+PrintCompilation '-XX:CompileCommand=exclude,*::listModules' "
      "'-XX:CompileCommand=print,*LauncherHelper::showModule'");
  EXPECT_THAT(output, HasSubstr("made not compilable on all levels  sun.launcher.LauncherHelper::listModules"));
  EXPECT_THAT(output, HasSubstr("Compiled method sun.launcher.LauncherHelper.showModule"));
  EXPECT_THAT(output, ContainsRegex("LauncherHelper::showModule@[0-9]+ invokevirtual"));
  EXPECT_THAT(output, Not(HasSubstr("Compiled method java.")));
}

TEST(Output, CommandsForceAndForbidInlining) {
  std::string output = outputWith(
      "-XX:+PrintInlining -XX:CompileCommand=inline,java.util.HashMap::putVal "
      "-XX:CompileCommand=blackhole,java.lang.String::length -XX:CompileCommand=option,a.B::c,PrintInlining");
  EXPECT_THAT(output, ContainsRegex("HashMap::putVal \\([0-9]+ bytes\\)   force inline by CompileCommand"));
  EXPECT_THAT(output, ContainsRegex("String::length \\([0-9]+ bytes\\)   disallowed by CompileCommand"));
  EXPECT_THAT(output, Not(HasSubstr("error occurred")));
}

TEST(Output, NearlyEveryCalledMethodRanCompiled) {
  EXPECT_THAT(outputWith("-XX:+CITime"), ContainsRegex("Ran compiled +: +[0-9]+ \\((99\\.[0-9]|100\\.0)%\\)"));
}

TEST(Output, IsTheSameWithEachOptimizationOff) {
  std::string expected = outputWith("");
  ASSERT_THAT(expected, HasSubstr("java.base@"));
  for (const char* flag :
       {"Inline", "UseValueNumbering", "DoEscapeAnalysis", "HoistLoopInvariants", "RangeCheckElimination",
        "UseConditionalMoves", "ReduceDivision", "UseMemoryOperands", "ImplicitNullChecks", "ReduceInitialCardMarks",
        "BlockLayoutByFrequency", "RebuildGraph", "DuplicateTails", "GuessBufferTop", "CoarsenLocks"}) {
    EXPECT_EQ(outputWith(std::string("-XX:-") + flag), expected) << flag;
  }
}

}  // namespace
