// Reading well-formed descriptors (JVMS 4.3) without allocating:
//
//   for (Parameter parameter : MethodDescriptor("(I[JLjava/lang/String;)V")) ...
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/base/java_type.h"

namespace tosca::classfile {

constexpr uint32_t kMostDimensions = 255;
constexpr uint32_t kMostArgumentWords = 255;  // with the receiver

// How many local variables or stack words the class file counts for a value.
constexpr uint32_t wordsOf(Type type) {
  if (type == Type::kVoid) return 0;
  return isWide(type) ? 2 : 1;
}

// The field descriptor that `text` starts with.
constexpr std::string_view firstDescriptor(const char* text) {
  const char* last = text;
  while (*last == '[') last++;
  if (*last == 'L') {
    while (*last != ';') last++;
  }
  return {text, static_cast<size_t>(last + 1 - text)};
}

// The name that the constant pool gives a reference type: "Lp/C;" is "p/C", and "[I" stays "[I".
constexpr std::string_view classNameOf(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

struct Parameter {
  Type type;
  std::string_view descriptor;
};

// No count includes the receiver.
class MethodDescriptor {
 public:
  struct End {};

  class Iterator {
   public:
    constexpr explicit Iterator(const char* at) : current_(firstDescriptor(at)) {}
    constexpr Parameter operator*() const { return {typeFromDescriptor(current_[0]), current_}; }
    constexpr Iterator& operator++() { return *this = Iterator(position() + current_.size()); }
    constexpr bool operator==(End /*end*/) const { return current_[0] == ')'; }
    constexpr const char* position() const { return current_.data(); }

   private:
    std::string_view current_;
  };

  constexpr explicit MethodDescriptor(std::string_view text) : text_(text) {}

  constexpr Iterator begin() const { return Iterator(text_.data() + 1); }
  static constexpr End end() { return {}; }

  constexpr uint32_t parameterCount() const {
    uint32_t count = 0;
    for (Iterator at = begin(); at != end(); ++at) count++;
    return count;
  }

  constexpr uint32_t parameterWords() const {
    uint32_t words = 0;
    for (Parameter parameter : *this) words += wordsOf(parameter.type);
    return words;
  }

  // A class name may contain ')', so this walks the parameters.
  constexpr std::string_view returnDescriptor() const {
    Iterator at = begin();
    while (at != end()) ++at;
    return text_.substr(static_cast<size_t>(at.position() + 1 - text_.data()));
  }

  constexpr Type returnType() const {
    bool isReference = text_.back() == ';' || text_[text_.size() - 2] == '[';
    return isReference ? Type::kReference : typeFromDescriptor(text_.back());
  }

 private:
  std::string_view text_;
};

}  // namespace tosca::classfile
