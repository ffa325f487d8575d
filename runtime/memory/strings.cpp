#include "runtime/memory/strings.h"

#include <algorithm>
#include <string>

#include "runtime/memory/allocation.h"
#include "runtime/memory/string_table.h"
#include "runtime/objects/known.h"

namespace tosca {
namespace {

constinit KnownField<Array*> stringValue{"java/lang/String", "value"};
constinit KnownField<int8_t> stringCoder{"java/lang/String", "coder"};

constexpr int8_t kLatin1 = 0;
constexpr int8_t kUtf16 = 1;
constexpr char16_t kReplacementCharacter = 0xFFFD;

// What a String holds. It is Latin-1 whenever it can be, so equal strings have equal contents.
struct Contents {
  std::string_view bytes;
  int8_t coder;

  bool operator==(const Contents&) const = default;
  uint32_t hash() const { return static_cast<uint32_t>(std::hash<std::string_view>()(bytes)); }
};

// Good until the next collection.
Contents contentsOf(Object* string) {
  Array* value = stringValue.get(string);
  return {{value->elements<char>(), static_cast<size_t>(value->length)}, stringCoder.get(string)};
}

bool isAscii(std::string_view text) {
  uint8_t all = 0;
  for (const char byte : text) all |= static_cast<uint8_t>(byte);
  return all < 0x80;
}

// Takes modified UTF-8's long zero and lone surrogates, and standard UTF-8's four-byte form.
std::u16string decodeUtf8(std::string_view text) {
  std::u16string result;
  result.reserve(text.size());
  for (size_t at = 0; at < text.size();) {
    const auto lead = static_cast<uint8_t>(text[at++]);
    const int length = std::countl_one(lead);
    uint32_t point = lead & (0x7FU >> length);
    int read = 1;
    for (; read < length && at < text.size() && (text[at] & 0xC0) == 0x80; read++) {
      point = point << 6 | (text[at++] & 0x3F);
    }
    if (length == 1 || length > 4 || read < length || point > 0x10FFFF) {
      result += kReplacementCharacter;
    } else if (point > 0xFFFF) {
      result += static_cast<char16_t>(0xD800 + ((point - 0x10000) >> 10));
      result += static_cast<char16_t>(0xDC00 + (point & 0x3FF));
    } else {
      result += static_cast<char16_t>(point);
    }
  }
  return result;
}

using Maker = Object* (*)(Thread*, Contents);

Object* makeFrom(Thread* thread, std::u16string_view text, Maker make) {
  if (std::ranges::any_of(text, [](char16_t character) { return character > 0xFF; })) {
    return make(thread, {{reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char16_t)}, kUtf16});
  }
  return make(thread, {std::string(text.begin(), text.end()), kLatin1});
}

Object* makeFrom(Thread* thread, std::string_view text, Maker make) {
  return isAscii(text) ? make(thread, {text, kLatin1}) : makeFrom(thread, decodeUtf8(text), make);
}

Object* allocateString(Thread* thread, Contents contents) {
  const Handle<Array> value(
      thread, allocateBytes(thread, {reinterpret_cast<const uint8_t*>(contents.bytes.data()), contents.bytes.size()}));
  Object* string = value != nullptr ? allocateInstance(thread, core.string) : nullptr;
  if (string == nullptr) return nullptr;
  stringValue.set(string, value);
  stringCoder.set(string, contents.coder);
  return string;
}

Object* findOrAdd(Contents contents, uint32_t hash, Object* candidate) {
  return stringTable().findOrAdd(
      hash, [&](Object* other) { return contentsOf(other) == contents; }, candidate,
      core.string->instanceBytes + gc::arrayBytes(0, contents.bytes.size()));
}

Object* findOrAllocate(Thread* thread, Contents contents) {
  const uint32_t hash = contents.hash();
  if (Object* known = findOrAdd(contents, hash, nullptr)) return known;
  Object* string = allocateString(thread, contents);
  return string != nullptr ? findOrAdd(contents, hash, string) : nullptr;
}

}  // namespace

Object* newString(Thread* thread, std::string_view text) { return makeFrom(thread, text, allocateString); }
Object* newString(Thread* thread, std::u16string_view text) { return makeFrom(thread, text, allocateString); }

Object* internString(Thread* thread, std::string_view text) { return makeFrom(thread, text, findOrAllocate); }

Object* internString(Thread* /*thread*/, Object* string) {
  if (string == nullptr) return nullptr;
  const Contents contents = contentsOf(string);
  return findOrAdd(contents, contents.hash(), string);
}

}  // namespace tosca
