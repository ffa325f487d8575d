// The flags of flags.h as data, for whoever handles them by name: the option parser, jinfo, jcmd and JMX.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tosca::flags {

class Flag {
 public:
  enum class Type : uint8_t { kBool, kInteger, kBytes, kText, kLines, kPercent };
  enum class Origin : uint8_t { kDefault, kCommandLine, kEnvironment, kFile, kManagement, kAttach };

  constexpr explicit Flag(uint16_t index) : index_(index) {}

  std::string_view name() const;
  std::string_view help() const;
  Type type() const;
  std::string_view typeName() const;  // as HotSpot prints it: bool, intx, size_t, ccstr, ccstrlist or double
  void* address() const;              // of the variable
  Origin origin() const;
  bool isSetByUser() const { return origin() != Origin::kDefault; }
  std::string legalValues() const;  // "0 to 2", "stack|register", or nothing if the type says it all
  bool isManageable() const;        // may change while the VM runs

  std::string value() const;  // true, 1024, stack

  // Parses and checks `text`; a bool is true, false, 1 or 0. Returns what is wrong with it, or nothing once it is set.
  std::string set(std::string_view text, Origin origin) const;
  void reset() const;

 private:
  uint16_t index_;
};

std::span<const Flag> all();  // in the table's order
const Flag* find(std::string_view name);

}  // namespace tosca::flags
