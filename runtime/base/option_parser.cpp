#include "runtime/base/option_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>

#include "runtime/base/flags.h"
#include "runtime/base/options.h"
#include "runtime/base/size.h"

namespace tosca {
namespace {

using flags::Flag;
using std::string_view;

bool fail(FILE* stream, string_view message) {
  std::fprintf(stream, "%.*s\n", static_cast<int>(message.size()), message.data());
  std::fflush(stream);
  return false;
}

bool failToInitialize(string_view message) {
  return fail(stdout, fmt::format("Error occurred during initialization of VM\n{}", message));
}

// The option still counts as accepted.
bool warn(string_view message) { return !fail(stderr, fmt::format("Tosca 64-Bit Server VM warning: {}", message)); }

// Removes `prefix` from `text` if it is there.
bool consume(string_view& text, string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Removes and returns what stands before the first `separator`, which goes too.
string_view consumeUpTo(string_view& text, char separator) {
  string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

// Whether `word` is in a list separated by spaces, where a final * matches any rest.
bool isListed(string_view word, string_view list) {
  while (!list.empty()) {
    string_view entry = consumeUpTo(list, ' ');
    if (entry.ends_with('*') ? word.starts_with(entry.substr(0, entry.size() - 1)) : word == entry) return true;
  }
  return false;
}

// The library's module system reads these options from properties. One that ends in a dot gets a number per use.
constexpr struct {
  string_view option;
  string_view property;
} kModuleOptions[] = {
    {"--add-modules=", "jdk.module.addmods."},    {"--add-reads=", "jdk.module.addreads."},
    {"--add-exports=", "jdk.module.addexports."}, {"--add-opens=", "jdk.module.addopens."},
    {"--patch-module=", "jdk.module.patch."},     {"--enable-native-access=", "jdk.module.enable.native.access."},
    {"--module-path=", "jdk.module.path"},        {"--upgrade-module-path=", "jdk.module.upgrade.path"},
    {"--limit-modules=", "jdk.module.limitmods"},
};

void addModuleProperty(string_view key, string_view value) {
  if (!key.ends_with('.')) return options().setProperty(key, value);
  auto number = std::count_if(options().properties.begin(), options().properties.end(),
                              [&](const Options::Property& property) { return property.key.starts_with(key); });
  options().setProperty(fmt::format("{}{}", key, number), value);
}

size_t editDistance(string_view a, string_view b) {
  std::vector<size_t> row(b.size() + 1);
  for (size_t j = 0; j < row.size(); j++) row[j] = j;
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); j++) {
      size_t replaced = diagonal + ((letter | 0x20) != (b[j - 1] | 0x20));
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string suggestionFor(string_view name) {
  const Flag& nearest = *std::min_element(flags::all().begin(), flags::all().end(), [&](Flag a, Flag b) {
    return editDistance(name, a.name()) < editDistance(name, b.name());
  });
  if (editDistance(name, nearest.name()) > name.size() / 4) return "";
  if (nearest.type() == Flag::Type::kBool) return fmt::format("\nDid you mean '(+/-){}'?", nearest.name());
  return fmt::format("\nDid you mean '{}=<value>'?", nearest.name());
}

}  // namespace

std::optional<std::vector<std::string>> splitOptions(string_view text, bool hasComments) {
  std::vector<std::string> words;
  bool inWord = false;
  while (!text.empty()) {
    char next = text[0];
    text.remove_prefix(1);
    if (std::isspace(static_cast<unsigned char>(next))) {
      inWord = false;
    } else if (hasComments && !inWord && next == '#') {
      consumeUpTo(text, '\n');
    } else {
      if (!inWord) words.emplace_back();
      inWord = true;
      bool isQuote = next == '"' || next == '\'';
      if (isQuote && text.find(next) == text.npos) return std::nullopt;
      words.back() += isQuote ? consumeUpTo(text, next) : string_view(&next, 1);
    }
  }
  return words;
}

bool OptionParser::parseEnvironment(const char* variable) {
  const char* text = secure_getenv(variable);
  if (!text) return true;
  std::fprintf(stderr, "Picked up %s: %s\n", variable, text);
  auto words = splitOptions(text, false);
  if (!words) return fail(stderr, fmt::format("Unmatched quote in {}", variable));
  return parseAll(*words, Flag::Origin::kEnvironment);
}

// A file of -XX:Flags holds flags without their -XX:, and comments; one of -XX:VMOptionsFile holds whole options.
bool OptionParser::parseFile(const std::string& path, bool holdsFlags) {
  if (inFile_) return fail(stderr, "A VM options file may not refer to a VM options file.");
  constexpr size_t kLargestFile = size_t{1} << 20;
  std::string text(kLargestFile + 1, 0);
  FILE* file = std::fopen(path.c_str(), "re");
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file));
  bool isRead = file && !std::ferror(file);
  if (file) std::fclose(file);
  if (!isRead) {
    return fail(stderr,
                holdsFlags ? "Could not open settings file " + path : "Could not open options file '" + path + "'");
  }
  if (text.size() > kLargestFile) return fail(stderr, fmt::format("Options file '{}' is larger than 1 MB", path));
  auto words = splitOptions(text, holdsFlags);
  if (!words) return fail(stderr, fmt::format("Unmatched quote in {}", path));
  for (std::string& word : *words) word.insert(0, holdsFlags ? "-XX:" : "");
  OptionParser inner(ignoreUnrecognized_);
  inner.inFile_ = true;
  return inner.parseAll(*words, Flag::Origin::kFile);
}

bool OptionParser::parseAll(std::span<const std::string> options, Flag::Origin origin) {
  origin_ = origin;
  return std::all_of(options.begin(), options.end(), [&](const std::string& option) { return parse(option); });
}

bool OptionParser::parse(string_view option) {
  if (!isListed(option, "-Djava.class.path=* -Dsun.java.command=* -Dsun.java.launcher* -XX:VMOptionsFile=*")) {
    options().vmArguments.emplace_back(option);
  }
  for (auto family : {&OptionParser::parseProperty, &OptionParser::parseFlag, &OptionParser::parseSize,
                      &OptionParser::parseModuleOption, &OptionParser::parseAssertion, &OptionParser::parseLog,
                      &OptionParser::parseShorthand, &OptionParser::parseUnsupported}) {
    if (Verdict verdict = (this->*family)(option)) return *verdict;
  }
  // JNI lets an embedder ask to skip only the options that it calls non-standard.
  if (flags::IgnoreUnrecognizedVMOptions || (ignoreUnrecognized_ && isListed(option, "-X* _*"))) return true;
  return fail(stderr, fmt::format("Unrecognized option: {}", option));
}

void OptionParser::set(string_view flag, string_view value) const { flags::find(flag)->set(value, origin_); }

OptionParser::Verdict OptionParser::parseProperty(string_view option) {
  string_view value = option;
  if (!consume(value, "-D")) return std::nullopt;
  string_view key = consumeUpTo(value, '=');
  if (key == "java.ext.dirs" && !value.empty()) {
    return fail(stdout, fmt::format("{} is not supported.  Use -classpath instead.", option));
  }
  if (key == "java.endorsed.dirs" && !value.empty()) {
    return fail(stdout, fmt::format("{} is not supported. Use --upgrade-module-path instead.", option));
  }
  for (auto [_, property] : kModuleOptions) {
    if (key == property || (property.ends_with('.') && key.starts_with(property))) {
      return warn(fmt::format("Ignoring {}: the name is reserved for internal use.", option));
    }
  }
  if (key == "sun.nio.MaxDirectMemorySize" || key == "jdk.boot.class.path.append") return true;
  if (key.starts_with("com.sun.management") && !options().startManagementAgent) {
    options().startManagementAgent = true;
    addModuleProperty("jdk.module.addmods.", "jdk.management.agent");
  }
  options().setProperty(key, value);
  return true;
}

OptionParser::Verdict OptionParser::parseFlag(string_view option) {
  if (!consume(option, "-XX:")) return std::nullopt;
  if (consume(option, "Flags=")) return parseFile(std::string(option), true);
  if (consume(option, "VMOptionsFile=")) return parseFile(std::string(option), false);

  bool isOn = consume(option, "+");
  bool hasSign = isOn || consume(option, "-");
  string_view value = option;
  string_view name = consumeUpTo(value, '=');
  bool hasValue = name.size() < option.size();
  const Flag* flag = flags::find(name == "PrintGCDetails" ? "PrintGC" : name);
  if (!flag) return parseHotSpotFlag(name, option);

  bool isBool = flag->type() == Flag::Type::kBool;
  if (isBool && !hasSign) return fail(stderr, fmt::format("Missing +/- setting for VM option '{}'", option));
  if (!isBool && hasSign) return fail(stderr, fmt::format("Unexpected +/- setting in VM option '{}'", option));
  if (isBool != hasValue) {
    std::string error = flag->set(isBool ? (isOn ? "true" : "false") : value, origin_);
    if (error.empty()) return true;
    fail(stderr, error);
  }
  return fail(stderr, fmt::format("Improperly specified VM option '{}'", option));
}

bool OptionParser::parseHotSpotFlag(string_view name, string_view setting) {
  if (setting == "TieredStopAtLevel=0") return *parseShorthand("-Xint");
  enum Treatment : uint8_t { kAccepted, kWarned, kRefused };
  static constexpr struct {
    Treatment treatment;
    const char* subject;
    const char* names;
  } kGroups[] = {
#define HOTSPOT(treatment, subject, names) {treatment, subject, names},
#include "runtime/base/flags/hotspot.def"
#undef HOTSPOT
  };
  for (auto [treatment, subject, names] : kGroups) {
    if (!isListed(name, names)) continue;
    if (treatment == kWarned) return warn(fmt::format("Ignoring option {}; Tosca does not support it", name));
    return treatment == kAccepted || fail(stderr, fmt::format("Tosca does not support {}: -XX:{}", subject, setting));
  }
  if (flags::IgnoreUnrecognizedVMOptions || ignoreUnrecognized_) return true;
  return fail(stderr, fmt::format("Unrecognized VM option '{}'{}", setting, suggestionFor(name)));
}

OptionParser::Verdict OptionParser::parseSize(string_view option) {
  static constexpr struct {
    string_view prefix;
    const char* flag;
    const char* meaning;
    uint64_t unit;  // of the flag
    uint64_t lowest;
    uint64_t highest;
  } kSizes[] = {
      {"-Xss", "ThreadStackSize", "thread stack size", 1024, 0, uint64_t{1} << 30},
      {"-Xmx", "MaxHeapSize", "maximum heap size", 1, 1, INT64_MAX},
      {"-Xms", "InitialHeapSize", "initial heap size", 1, 0, INT64_MAX},
      {"-Xmn", "NewSize", "initial young generation size", 1, 1, INT64_MAX},
  };
  for (const auto& kind : kSizes) {
    if (!option.starts_with(kind.prefix)) continue;
    std::optional<uint64_t> size = tosca::parseSize(option.substr(kind.prefix.size()));
    if (!size || *size < kind.lowest) return fail(stderr, fmt::format("Invalid {}: {}", kind.meaning, option));
    if (*size > kind.highest) {
      return fail(stderr, fmt::format("Invalid {}: {}\nThe specified size exceeds the maximum representable size.",
                                      kind.meaning, option));
    }
    set(kind.flag, std::to_string((*size + kind.unit - 1) / kind.unit));
    return true;
  }
  return std::nullopt;
}

OptionParser::Verdict OptionParser::parseModuleOption(string_view option) {
  if (consume(option, "-Xbootclasspath/a:")) {
    std::string& path = options().bootClassPathAppend;
    path.append(path.empty() ? "" : ":").append(option);
    options().setProperty("jdk.boot.class.path.append", path);
    return true;
  }
  if (string_view path = option; consume(path, "--patch-module=")) {
    if (path.find('=') == path.npos) return fail(stdout, "Missing '=' in --patch-module specification");
    string_view module = consumeUpTo(path, '=');
    for (const Options::ModulePatch& patch : options().modulePatches) {
      if (module == "java.base" && patch.module == module) {
        return failToInitialize("Cannot specify java.base more than once to --patch-module");
      }
    }
    options().modulePatches.push_back({std::string(module), std::string(path)});
  }
  for (auto [prefix, property] : kModuleOptions) {
    if (!consume(option, prefix)) continue;
    addModuleProperty(property, option);
    return true;
  }
  return std::nullopt;
}

OptionParser::Verdict OptionParser::parseAssertion(string_view option) {
  bool enabled = option.starts_with("-e");
  if (isListed(option, "-esa -dsa -enablesystemassertions -disablesystemassertions")) {
    options().systemAssertions = enabled;
    return true;
  }
  string_view name = option;
  if (!isListed(consumeUpTo(name, ':'), "-ea -da -enableassertions -disableassertions")) return std::nullopt;
  if (name.empty()) {
    options().userAssertions = enabled;
  } else {
    bool isPackage = name.ends_with("...");
    options().assertions.push_back(
        {std::string(name.substr(0, name.size() - (isPackage ? 3 : 0))), isPackage, enabled});
  }
  return true;
}

// -Xlog:tags[=level],...[:output[:decorators]]
OptionParser::Verdict OptionParser::parseLog(string_view option) {
  static constexpr struct {
    const char* flag;
    const char* selections;  // the * of a selection is removed before it is looked up here
  } kLogs[] = {{"PrintGC", "all gc"},
               {"TraceClassLoading", "all class class+load class+unload"},
               {"TraceExceptions", "all exceptions"},
               {"PrintCompilation", "all jit jit+compilation"}};
  string_view rest = option;
  if (consumeUpTo(rest, ':') != "-Xlog") return std::nullopt;
  string_view selections = consumeUpTo(rest, ':');
  if (selections == "disable") selections = "all=off";
  if (selections.empty()) selections = "all";
  string_view output = consumeUpTo(rest, ':');
  while (!selections.empty()) {
    string_view level = consumeUpTo(selections, ',');
    string_view tags = consumeUpTo(level, '=');
    if (tags.ends_with('*')) tags.remove_suffix(1);
    if (!level.empty() && !isListed(level, "off trace debug info warning error")) {
      return fail(stderr,
                  fmt::format("Invalid level '{}' in log selection.\nInvalid -Xlog option '{}'", level, option));
    }
    bool isOn = !isListed(level, "off warning error");
    if (!output.empty() && output != "stdout") {
      if (isOn) return warn(fmt::format("Ignoring {}; Tosca logs only to stdout", option));
      continue;
    }
    bool isKnown = false;
    for (auto [flag, known] : kLogs) {
      if (!isListed(tags, known)) continue;
      set(flag, isOn ? "true" : "false");
      isKnown = true;
    }
    if (isOn && !isKnown) warn(fmt::format("Ignoring -Xlog:{}; Tosca logs gc, class+load, exceptions and jit", tags));
  }
  return true;
}

// Options that stand for a few flags, or for none.
OptionParser::Verdict OptionParser::parseShorthand(string_view option) {
  static constexpr struct {
    const char* options;
    const char* settings;
  } kShorthands[] = {
      {"-Xint", "+UseInterpreter -UseCompiler"},
      {"-Xcomp", "-UseInterpreter +UseCompiler -BackgroundCompilation"},
      {"-Xmixed", "+UseInterpreter +UseCompiler"},
      {"-Xbatch", "-BackgroundCompilation"},
      {"-Xrs", "+ReduceSignalUsage"},
      {"-Xverify -Xverify:all", "+BytecodeVerificationRemote +BytecodeVerificationLocal"},
      {"-Xverify:remote", "+BytecodeVerificationRemote -BytecodeVerificationLocal"},
      {"-Xverify:none -noverify", "-BytecodeVerificationRemote -BytecodeVerificationLocal"},
      {"-verbose -verbose:class", "+TraceClassLoading"},
      {"-verbose:gc", "+PrintGC"},
      {"-server -client -Xdebug -Xnoagent -Xnoclassgc -Xfuture exit abort vfprintf", ""},
  };
  for (auto [names, settings] : kShorthands) {
    if (!isListed(option, names)) continue;
    for (string_view rest = settings; !rest.empty();) {
      string_view setting = consumeUpTo(rest, ' ');
      set(setting.substr(1), setting[0] == '+' ? "true" : "false");
    }
    return true;
  }
  using Sharing = Options::Sharing;
  for (auto [name, sharing] : {std::pair{"-Xshare:auto", Sharing::kAuto}, std::pair{"-Xshare:on", Sharing::kOn},
                               std::pair{"-Xshare:off", Sharing::kOff}, std::pair{"-Xshare:dump", Sharing::kDump}}) {
    if (option != name) continue;
    options().sharing = sharing;
    return true;
  }
  if (option != "--enable-preview") return std::nullopt;
  options().enablePreview = true;
  return true;
}

OptionParser::Verdict OptionParser::parseUnsupported(string_view option) {
  if (isListed(option, "-agentlib:jdwp* -Xrunjdwp*")) {
    return fail(stderr, fmt::format("Tosca does not support debuggers (JDWP): {}", option));
  }
  if (isListed(option, "-javaagent:* -agentlib:* -agentpath:* -Xrun*")) {
    return fail(stderr, fmt::format("Tosca does not support agents (JVMTI): {}", option));
  }
  if (isListed(option, "-Xbootclasspath:* -Xbootclasspath/p:*")) {
    return fail(stdout, fmt::format("{} is no longer a supported option.", consumeUpTo(option, ':')));
  }
  if (option.starts_with("-Xverify")) return fail(stderr, fmt::format("Unrecognized verification option: {}", option));
  if (option.starts_with("--illegal-access=")) {
    return warn(fmt::format("Ignoring option {}; support was removed in 17.0", option));
  }
  if (isListed(option, "-Xcheck:jni -Xloggc:* -verbose:*")) {
    return warn(fmt::format("Ignoring option {}; Tosca does not support it", option));
  }
  return std::nullopt;
}

bool OptionParser::finish() {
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

}  // namespace tosca
