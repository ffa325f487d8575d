// The leaf functions, by the file that defines them. Each takes the arguments of the Java method that its row in
// supplied.def names. Unit is uint8_t for a Latin-1 string, and uint16_t for a UTF-16 one.
#pragma once

#include "interp/shared/intrinsics/intrinsics.h"

namespace tosca::interp::leaves {

// arrays.cpp
LeafResult arrayCopy(Array* source, int32_t from, Array* destination, int32_t to, int32_t length);
LeafResult arraysEqual(Array* left, Array* right);
LeafResult mismatch(Array* left, int64_t leftOffset, Array* right, int64_t rightOffset, int32_t length, int32_t shift);
LeafResult fillRange(Array* array, int32_t from, int32_t to, uint64_t value);
LeafResult fill(Array* array, uint64_t value);
template <typename Element>
LeafResult hashElements(Array* array);
template <typename Unit>
LeafResult hashUnits(Array* bytes);
LeafResult hashRange(Array* array, int32_t from, int32_t length, uint32_t hash, int32_t elementType);
LeafResult copyMemory(Object* unsafe, Array* source, int64_t from, Array* destination, int64_t to, int64_t bytes);
LeafResult setMemory(Object* unsafe, Array* array, int64_t offset, int64_t bytes, int32_t value);

// strings.cpp
LeafResult bytesEqual(Array* left, Array* right);
template <typename Unit>
LeafResult compare(Array* left, Array* right);
LeafResult indexOfByte(Array* text, int32_t character, int32_t from);
LeafResult lastIndexOfByte(Array* text, int32_t character, int32_t from);
template <typename Unit>
LeafResult indexOfUnit(Array* text, int32_t character, int32_t from, int32_t end);
template <typename Unit, typename PatternUnit>
LeafResult indexOf(Array* text, int32_t textLength, Array* pattern, int32_t patternLength, int32_t from);
LeafResult startsWith(Object* string, Object* prefix, int32_t offset);
LeafResult stringEquals(Object* string, Object* other);
LeafResult stringHash(Object* string);
LeafResult stringLength(Object* string);
LeafResult charAt(Object* string, int32_t index);
LeafResult appendChar(Object* builder, int32_t character);
LeafResult appendString(Object* builder, Object* string);

// encodings.cpp. kShift is 0 if the chars are in a char[], and 1 if they are in a byte[].
LeafResult countPositives(Array* bytes, int32_t from, int32_t length);
LeafResult hasNegatives(Array* bytes, int32_t from, int32_t length);
template <int kShift>
LeafResult inflate(Array* bytes, int32_t from, Array* chars, int32_t to, int32_t length);
template <int kShift, uint16_t kHighest>
LeafResult encode(Array* chars, int32_t from, Array* bytes, int32_t to, int32_t length);
template <int kShift>
LeafResult compress(Array* chars, int32_t from, Array* bytes, int32_t to, int32_t length);
LeafResult getChars(Array* bytes, int32_t from, int32_t end, Array* chars, int32_t to);
LeafResult getChar(Array* bytes, int32_t index);
LeafResult putChar(Array* bytes, int32_t index, int32_t character);

// big_integers.cpp
LeafResult multiply(Array* x, int32_t xLength, Array* y, int32_t yLength, Array* product);
LeafResult square(Array* x, int32_t length, Array* product, int32_t productLength);
LeafResult multiplyAdd(Array* sum, Array* x, int32_t offset, int32_t length, uint32_t factor);
LeafResult multiplySubtract(Object* self, Array* rest, Array* x, uint32_t factor, int32_t length, int32_t offset);
LeafResult montgomeryMultiply(Array* x, Array* y, Array* modulus, int32_t length, uint64_t inverse, Array* product);
LeafResult montgomerySquare(Array* x, Array* modulus, int32_t length, uint64_t inverse, Array* product);

// checksums.cpp
LeafResult crc32OfByte(uint32_t crc, int32_t byte);
LeafResult crc32(uint32_t crc, Array* bytes, int32_t from, int32_t length);
LeafResult crc32c(uint32_t crc, Array* bytes, int32_t from, int32_t end);
LeafResult adler32(uint32_t checksum, Array* bytes, int32_t from, int32_t length);

// digests.cpp
enum class Digest : uint8_t { kMd5, kSha1, kSha256, kSha512, kSha3 };
template <Digest kKind>
LeafResult digestBlock(Object* digest, Array* bytes, int32_t from);
LeafResult digestBlocks(Object* digest, Array* bytes, int32_t from, int32_t last);

// ciphers.cpp
template <bool kEncrypts>
LeafResult aesBlock(Object* cipher, Array* input, int32_t from, Array* output, int32_t to);
template <bool kEncrypts>
LeafResult aesCodeBook(Object* mode, Array* input, int32_t from, int32_t length, Array* output, int32_t to);
template <bool kEncrypts>
LeafResult aesChaining(Object* mode, Array* input, int32_t from, int32_t length, Array* output, int32_t to);
LeafResult aesCounterMode(Object* mode, Array* input, int32_t from, int32_t length, Array* output, int32_t to);
LeafResult chaCha20(Object* cipher, Array* input, int32_t from, int32_t length, Array* output, int32_t to);

// authenticators.cpp
LeafResult galoisHash(Array* data, int32_t from, int32_t blocks, Array* state, Array* key);
LeafResult poly1305(Object* authenticator, Array* data, int32_t from, int32_t length);

// base64.cpp
LeafResult encodeBase64(Object* encoder, Array* source, int32_t from, int32_t end, Array* destination);
LeafResult measureBase64(Object* decoder, Array* source, int32_t from, int32_t end);
LeafResult decodeBase64(Object* decoder, Array* source, int32_t from, int32_t end, Array* destination);

// sorting.cpp
template <typename Element>
LeafResult sort(Object* parallelTask, Array* array, int32_t depth, int32_t from, int32_t end);
template <typename Element>
LeafResult sortNarrow(Array* array, int32_t depth, int32_t from, int32_t end);

// numbers.cpp
enum class StrictFunction : uint8_t {
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kLog,
  kLog10,
  kSinh,
  kCosh,
  kTanh,
  kExpm1,
  kLog1p,
  kAtan2
};
template <StrictFunction kFunction>
LeafResult strictMath(Value first, Value second);
LeafResult widenHalf(int32_t half);
LeafResult narrowToHalf(Value value);
template <typename Integer>
LeafResult minimum(Integer left, Integer right);
template <typename Integer>
LeafResult maximum(Integer left, Integer right);
template <typename Unsigned>
LeafResult compareUnsigned(Unsigned left, Unsigned right);
template <typename Unsigned>
LeafResult divideUnsigned(Unsigned dividend, Unsigned divisor);
template <typename Unsigned>
LeafResult remainderUnsigned(Unsigned dividend, Unsigned divisor);
template <typename Unsigned>
LeafResult compressBits(Unsigned value, Unsigned mask);
template <typename Unsigned>
LeafResult expandBits(Unsigned value, Unsigned mask);
LeafResult checkIndex(int32_t index, int32_t length);

// system.cpp
LeafResult nanoTime();
LeafResult currentTimeMillis();
LeafResult referent(Object* reference);
LeafResult refersTo(Object* reference, Object* object);
LeafResult clearReference(Object* reference);
LeafResult holdsLock(Object* object);
LeafResult pin();
LeafResult unpin();
LeafResult letEscape(Object* object);
LeafResult arrayLength(Array* array);
LeafResult isInstanceOf(Object* mirror, Object* object);
LeafResult cast(Object* mirror, Object* object);
LeafResult isAssignableFrom(Object* mirror, Object* other);
LeafResult isArray(Object* mirror);
LeafResult isPrimitive(Object* mirror);
LeafResult isInterface(Object* mirror);
LeafResult superclass(Object* mirror);
LeafResult modifiers(Object* mirror);
LeafResult clone(Object* original);

}  // namespace tosca::interp::leaves
