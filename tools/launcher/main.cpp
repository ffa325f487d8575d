// The `tosca` command. The JDK's libjli does a launcher's work: it reads the command line, loads
// ../lib/server/libjvm.so, and calls main on a new thread. Called by the name of one of the JDK's tools (bin/javac is a
// link to this program), it runs that tool on Tosca.
#include <malloc.h>
#include <sys/sysinfo.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/size.h"
#include "tools/launcher/jli.h"

namespace {

struct Tool {
  std::string_view name;
  const char* mainClass;
  bool expandsWildcards;
  const char* vmOptions[5];  // up to the first null
};

constexpr Tool kTools[] = {
#define TOOL(name, mainClass, expandsWildcards, ...) {name, mainClass, expandsWildcards, {__VA_ARGS__}},
#include "runtime/base/size.h"
#include "tools/launcher/jdk_tools.def"
#undef TOOL
};

constexpr const char* kHelp =
    "Tosca " TOSCA_VERSION R"(, a Java 17 virtual machine. It takes the command line of `java`:

    tosca Hello.java
    tosca -Xss256k -Xint -XX:TosRegisters=0 -cp classes Main

Each of its mechanisms has a switch; `tosca -XX:+PrintFlagsFinal -version` lists them.

)";

const Tool* findTool(std::string_view command) {
  command.remove_prefix(command.rfind('/') + 1);
  for (const Tool& tool : kTools) {
    if (tool.name == command) return &tool;
  }
  return nullptr;
}

// Inserts JDK_JAVA_OPTIONS and the contents of @files. The list is never freed.
JliList* expand(std::span<char*> arguments, bool isTool) {
  JLI_InitArgProcessing(isTool, isTool);
  JliList* expanded = JLI_List_new(arguments.size() + 1);
  JLI_List_add(expanded, arguments[0]);
  JLI_AddArgsFromEnvVar(expanded, "JDK_JAVA_OPTIONS");
  for (char* argument : arguments.subspan(1)) {
    JliList* inFile = JLI_PreprocessArg(argument, JNI_TRUE);
    for (char* each : inFile ? std::span(inFile->elements, inFile->size) : std::span(&argument, 1)) {
      JLI_List_add(expanded, each);
    }
  }
  JLI_List_add(expanded, nullptr);
  return expanded;
}

// libjli sizes the main thread by -Xss alone, and takes -Xss0 for the smallest stack. So it is told in its own terms.
void respellStackSize(char*& option) {
  std::string_view text = option;
  constexpr std::string_view kFlag = "-XX:ThreadStackSize=";
  bool isFlag = text.starts_with(kFlag);
  if (!isFlag && !text.starts_with("-Xss")) return;
  std::optional<uint64_t> size = tosca::parseSize(text.substr(isFlag ? kFlag.size() : 4));
  if (size == 0U) {
    option = strdup("-Xss1m");
  } else if (isFlag && size && *size <= 1U << 20) {
    option = strdup(("-Xss" + std::to_string(*size) + "k").c_str());
  }
}

}  // namespace

int main(int argc, char** argv) {
  // glibc would make up to eight malloc arenas for each processor as threads come and go, and each keeps megabytes.
  if (std::getenv("MALLOC_ARENA_MAX") == nullptr) mallopt(M_ARENA_MAX, get_nprocs());
  const Tool* tool = findTool(argv[0]);
  std::vector<const char*> toolArguments;
  if (tool) {
    for (const char* const* option = tool->vmOptions; *option; option++) toolArguments.push_back(*option);
    toolArguments.insert(toolArguments.end(), {"-m", tool->mainClass});
  } else if (argc == 2 && std::string_view(argv[1]) == "--help") {
    std::fputs(kHelp, stdout);  // libjli goes on with the options of `java`
    std::fflush(stdout);
  }
  JliList* arguments = expand({argv, static_cast<size_t>(argc)}, tool != nullptr);
  int programArguments = JLI_GetAppArgIndex();  // negative if there is no program
  size_t optionsEnd = programArguments < 0 ? arguments->size - 1 : programArguments;
  for (size_t i = 1; i < optionsEnd; i++) respellStackSize(arguments->elements[i]);
  return JLI_Launch(static_cast<int>(arguments->size) - 1, arguments->elements, static_cast<int>(toolArguments.size()),
                    toolArguments.data(), 0, nullptr, "17", "17", tool ? tool->name.data() : "tosca", "openjdk",
                    tool != nullptr, !tool || tool->expandsWildcards, JNI_FALSE, 0);
}
