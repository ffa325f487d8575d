#include "runtime/base/flag_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "runtime/base/flags.h"
#include "runtime/base/size.h"

namespace tosca::flags {
namespace {

using Type = Flag::Type;

constexpr Type typeNamed(std::string_view name) {
  if (name == "bool") return Type::kBool;
  if (name == "int64_t") return Type::kInteger;
  if (name == "Bytes") return Type::kBytes;
  if (name == "Text") return Type::kText;
  if (name == "Lines") return Type::kLines;
  if (name == "Percent") return Type::kPercent;
  throw "a flag's type is bool, int64_t, Bytes, Text, Lines or Percent";
}

struct Row {
  std::string_view name;
  Type type;
  void* address;
  void (*reset)();
  const char* help;
};

constexpr Row kRows[] = {
#define FLAG(type, name, initial, help) {#name, typeNamed(#type), &name, [] { name = initial; }, help},
#include "runtime/base/flags/table.def"
#undef FLAG
};
constexpr size_t kCount = std::size(kRows);

constexpr auto kFlags = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array{Flag(kIndex)...};
}(std::make_index_sequence<kCount>());

Flag::Origin origins[kCount];

struct Limits {
  int64_t lowest = 0;
  int64_t highest = INT64_MAX;
  std::string_view choices;
  bool manageable = false;
};

Limits limitsOf(const void* address) {
  Limits limits;
#define RANGE(name, low, high) \
  if (address == &name) limits.lowest = (low), limits.highest = (high);
#define CHOICES(name, words) \
  if (address == &name) limits.choices = words;
#define MANAGEABLE(name) \
  if (address == &name) limits.manageable = true;
#include "runtime/base/flags/limits.def"
#undef RANGE
#undef CHOICES
#undef MANAGEABLE
  return limits;
}

template <typename T>
T& variableOf(const Flag& flag) {
  return *static_cast<T*>(flag.address());
}

std::optional<int64_t> parseNumber(const Flag& flag, std::string_view text) {
  bool negative = flag.type() == Type::kInteger && text.starts_with('-');
  std::optional<uint64_t> size = parseSize(text.substr(negative));
  if (size && flag.type() == Type::kBytes)
    size = std::min<uint64_t>(*size, INT64_MAX);  // HotSpot's "no limit" is 2^64-1
  if (!size || *size > INT64_MAX) return std::nullopt;
  return negative ? -static_cast<int64_t>(*size) : static_cast<int64_t>(*size);
}

bool isOneOf(std::string_view word, std::string_view choices) {
  return word.find('|') == word.npos && fmt::format("|{}|", choices).find(fmt::format("|{}|", word)) != word.npos;
}

}  // namespace

std::string_view Flag::name() const { return kRows[index_].name; }
std::string_view Flag::help() const { return kRows[index_].help; }
Type Flag::type() const { return kRows[index_].type; }
void* Flag::address() const { return kRows[index_].address; }
Flag::Origin Flag::origin() const { return origins[index_]; }
bool Flag::isManageable() const { return limitsOf(address()).manageable; }

std::string_view Flag::typeName() const {
  static constexpr const char* kNames[] = {"bool", "intx", "size_t", "ccstr", "ccstrlist", "double"};
  return kNames[static_cast<int>(type())];
}

std::string Flag::legalValues() const {
  if (type() == Type::kPercent) return "0.0 to 100.0";
  Limits limits = limitsOf(address());
  if (limits.highest != INT64_MAX) return fmt::format("{} to {}", limits.lowest, limits.highest);
  return std::string(limits.choices);
}

std::string Flag::value() const {
  if (type() == Type::kBool) return variableOf<bool>(*this) ? "true" : "false";
  if (type() == Type::kInteger || type() == Type::kBytes) return std::to_string(variableOf<int64_t>(*this));
  if (type() == Type::kPercent) return fmt::format("{:#}", variableOf<Percent>(*this));
  return variableOf<Text>(*this);
}

std::string Flag::set(std::string_view text, Origin origin) const {
  Limits limits = limitsOf(address());
  switch (type()) {
    case Type::kBool:
      if (!isOneOf(text, "true|false|1|0")) return "flag value must be a boolean (1 or 0)";
      variableOf<bool>(*this) = text == "true" || text == "1";
      break;
    case Type::kInteger:
    case Type::kBytes: {
      std::optional<int64_t> number = parseNumber(*this, text);
      if (!number) return fmt::format("{} takes a number, with an optional k, m, g or t", name());
      if (*number < limits.lowest || *number > limits.highest) {
        return fmt::format("{} {}={} is outside the allowed range [ {} ... {} ]", typeName(), name(), *number,
                           limits.lowest, limits.highest);
      }
      variableOf<int64_t>(*this) = *number;
      break;
    }
    case Type::kPercent: {
      std::optional<double> share = parseReal(text);
      if (!share || !(*share >= 0 && *share <= 100)) return fmt::format("{} takes a number from 0 to 100", name());
      variableOf<Percent>(*this) = *share;
      break;
    }
    case Type::kText:
    case Type::kLines: {
      if (!limits.choices.empty() && !isOneOf(text, limits.choices)) {
        return fmt::format("Syntax error, expecting -XX:{}=[{}]", name(), limits.choices);
      }
      std::string lines = type() == Type::kLines ? value() : "";
      if (!lines.empty()) lines += '\n';
      // The old text is not freed: another thread may be reading it.
      variableOf<Text>(*this) = strdup(lines.append(text).c_str());
      break;
    }
  }
  origins[index_] = origin;
  return {};
}

void Flag::reset() const {
  kRows[index_].reset();
  origins[index_] = Origin::kDefault;
}

std::span<const Flag> all() { return kFlags; }

const Flag* find(std::string_view name) {
  for (const Flag& flag : kFlags) {
    if (flag.name() == name) return &flag;
  }
  return nullptr;
}

}  // namespace tosca::flags
