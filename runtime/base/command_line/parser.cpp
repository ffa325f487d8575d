#include "runtime/base/command_line/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/base/command_line/words.h"
#include "runtime/base/flags.h"
#include "runtime/base/options.h"

namespace tosca::command_line {

using flags::Flag;
using std::string_view;

namespace {

constexpr size_t kLargestFile = size_t{1} << 20;

// At most one byte more than kLargestFile. Nothing if it cannot be read.
std::optional<std::string> readFile(const std::string& path) {
  FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return std::nullopt;
  std::string text(kLargestFile + 1, 0);
  text.resize(std::fread(text.data(), 1, text.size(), file));
  bool failed = std::ferror(file) != 0;
  std::fclose(file);
  return failed ? std::nullopt : std::optional(text);
}

bool failForSize(string_view path) { return fail(stderr, fmt::format("Options file '{}' is larger than 1 MB", path)); }

}  // namespace

bool fail(FILE* stream, string_view message) {
  std::fprintf(stream, "%.*s\n", static_cast<int>(message.size()), message.data());
  std::fflush(stream);
  return false;
}

bool failToInitialize(string_view message) {
  return fail(stdout, fmt::format("Error occurred during initialization of VM\n{}", message));
}

bool warn(string_view message) { return !fail(stderr, fmt::format("Tosca 64-Bit Server VM warning: {}", message)); }

bool Parser::parseEnvironment(const char* variable) {
  const char* text = secure_getenv(variable);
  if (!text) return true;
  std::fprintf(stderr, "Picked up %s: %s\n", variable, text);
  auto words = splitOptions(text, false);
  if (!words) return fail(stderr, fmt::format("Unmatched quote in {}", variable));
  return parseAll(*words, Flag::Origin::kEnvironment);
}

// A file of -XX:Flags holds flags without their -XX:, and comments; one of -XX:VMOptionsFile holds whole options.
bool Parser::parseFile(const std::string& path, bool holdsFlags) {
  if (inFile_) return fail(stderr, "A VM options file may not refer to a VM options file.");
  std::optional<std::string> text = readFile(path);
  if (!text) {
    return fail(stderr,
                holdsFlags ? "Could not open settings file " + path : "Could not open options file '" + path + "'");
  }
  if (text->size() > kLargestFile) return failForSize(path);
  auto words = splitOptions(*text, holdsFlags);
  if (!words) return fail(stderr, fmt::format("Unmatched quote in {}", path));
  for (std::string& word : *words) word.insert(0, holdsFlags ? "-XX:" : "");
  Parser inner(ignoreUnrecognized_);
  inner.inFile_ = true;
  return inner.parseAll(*words, Flag::Origin::kFile);
}

// A file of -XX:CompileCommandFile holds a compile command on each line. HotSpot starts without it, so Tosca does too.
bool Parser::parseCommandFile(const std::string& path) const {
  std::optional<std::string> text = readFile(path);
  if (!text) return warn(fmt::format("Ignoring CompileCommandFile; could not open '{}'", path));
  if (text->size() > kLargestFile) return failForSize(path);
  set("CompileCommand", *text);
  return true;
}

void Parser::lookAhead(std::span<const std::string> options) const {
  if (std::ranges::count(options, "-XX:+IgnoreUnrecognizedVMOptions") > 0) set("IgnoreUnrecognizedVMOptions", "true");
}

bool Parser::parseAll(std::span<const std::string> options, Flag::Origin origin) {
  origin_ = origin;
  lookAhead(options);
  return std::all_of(options.begin(), options.end(), [&](const std::string& option) { return parse(option); });
}

bool Parser::parse(string_view option) {
  if (!isListed(option, "-Djava.class.path=* -Dsun.java.command=* -Dsun.java.launcher* -XX:VMOptionsFile=*")) {
    options().vmArguments.emplace_back(option);
  }
  for (auto family :
       {&Parser::parseProperty, &Parser::parseModuleOption, &Parser::parseAssertion, &Parser::parseShorthand,
        &Parser::parseFlag, &Parser::parseSize, &Parser::parseLog, &Parser::parseUnsupported}) {
    if (Verdict verdict = (this->*family)(option)) return *verdict;
  }
  // JNI lets an embedder ask to skip only the options that it calls non-standard.
  if (flags::IgnoreUnrecognizedVMOptions || (ignoreUnrecognized_ && isListed(option, "-X* _*"))) return true;
  return fail(stderr, fmt::format("Unrecognized option: {}", option));
}

void Parser::set(string_view flag, string_view value) const { flags::find(flag)->set(value, origin_); }

bool Parser::finish() {
  if (flags::ThreadStackSize == 0) flags::find("ThreadStackSize")->reset();
  // Stacks are made of whole pages.
  constexpr int64_t kPageKilobytes = 4;
  flags::ThreadStackSize = (flags::ThreadStackSize + kPageKilobytes - 1) / kPageKilobytes * kPageKilobytes;
  if (static_cast<uint64_t>(flags::ThreadStackSize) << 10 < kMinimumThreadStack) {
    return fail(stdout, fmt::format("\nThe Java thread stack size specified is too small. Specify at least {}k",
                                    kMinimumThreadStack >> 10));
  }

  constexpr uint64_t kMegabyte = uint64_t{1} << 20;
  if (flags::MaxHeapSize != 0 && flags::InitialHeapSize > flags::MaxHeapSize) {
    return failToInitialize("Initial heap size set to a larger value than the maximum heap size");
  }
  if (flags::MaxHeapSize != 0 && flags::MaxHeapSize < 2 * kMegabyte) return failToInitialize("Too small maximum heap");
  if (flags::InitialHeapSize != 0 && flags::InitialHeapSize < kMegabyte) {
    return failToInitialize("Too small initial heap");
  }
  if (flags::find("MaxDirectMemorySize")->isSetByUser()) {
    options().setProperty("sun.nio.MaxDirectMemorySize", std::to_string(flags::MaxDirectMemorySize));
  }
  // Whoever names a file for the collector's log does not want it among the program's output.
  if (std::ranges::any_of(options().vmArguments, [](string_view option) { return option.starts_with("-Xloggc:"); })) {
    flags::PrintGC = false;
  }
  if (!flags::UseCompiler) flags::UseInterpreter = true;

  if (flags::PrintCommandLineFlags) {
    for (const Flag& flag : flags::all()) {
      if (flag.isSetByUser()) std::printf("%s ", flag.asOption().c_str());
    }
    std::puts("");
  }
  std::fflush(stdout);
  return true;
}

}  // namespace tosca::command_line
