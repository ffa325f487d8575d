// Copying, comparing, filling and hashing arrays.
#include <array>
#include <limits>

#include "gc/barrier.h"
#include "interp/shared/intrinsics/leaf_support.h"
#include "runtime/objects/class.h"
#include "runtime/objects/known.h"

namespace tosca::interp::leaves {
namespace {

using gc::Reference;

bool holdsReferences(const Class* type) { return type->kind == gc::Shape::Kind::kReferenceArray; }

// For ranges that exist. After a misfit the real method copies the same elements again, and then throws. Out of line,
// so that short copies save no registers for the call.
[[gnu::noinline]] LeafResult copyAny(Array* source, int32_t from, Array* destination, int32_t to, int32_t length) {
  return copyElements(source, from, destination, to, length) == length ? LeafResult{} : kDeclined;
}

// Where Unsafe's (base, offset) leads, if `bytes` from there are elements of a primitive array; else null. Memory
// outside the heap may be a mapped file that has shrunk, and only the real methods survive that.
char* primitiveElementsAt(Array* base, int64_t offset, int64_t bytes) {
  if (base == nullptr || classOf(base)->kind != gc::Shape::Kind::kPrimitiveArray) return nullptr;
  int64_t end = gc::kElementsOffset + (int64_t{base->length} << classOf(base)->elementShift);
  bool isInside = offset >= gc::kElementsOffset && bytes >= 0 && bytes <= end - offset;
  return isInside ? reinterpret_cast<char*>(base) + offset : nullptr;
}

// `pattern` is an element, repeated.
void fillBytes(char* start, size_t bytes, uint64_t pattern, int elementShift) {
  char* end = start + bytes;
  if (bytes >= kVectorBytes) {
    constexpr size_t kWorthCall = 128;
    if (bytes >= kWorthCall) {
      if (elementShift != 0) return fillElements(start, bytes, pattern);
      std::memset(start, static_cast<uint8_t>(pattern), bytes);
      return;
    }
    __m128i vector = _mm_set1_epi64x(static_cast<int64_t>(pattern));
#pragma GCC unroll 4
    for (; start < end - kVectorBytes; start += kVectorBytes) store(start, vector);
    return store(end - kVectorBytes, vector);
  }
  auto fillEnds = [=](auto piece) {
    store(start, piece);
    store(end - sizeof piece, piece);
  };
  if (bytes >= 8) return fillEnds(pattern);
  if (bytes >= 4) return fillEnds(static_cast<uint32_t>(pattern));
  if (bytes >= 2) return fillEnds(static_cast<uint16_t>(pattern));
  if (bytes == 1) *start = static_cast<char>(pattern);
}

constexpr int kHashLanes = 32;
constexpr auto kPowersOf31 = [] {
  std::array<uint32_t, kHashLanes + 1> powers{1};
  for (int i = 1; i <= kHashLanes; i++) powers[i] = 31 * powers[i - 1];
  return powers;
}();

// What the element's box would answer to hashCode(). All NaNs count as one.
template <typename Element>
uint32_t hashOf(const Element& element) {
  if constexpr (std::is_same_v<Element, bool>) {
    return load<uint8_t>(&element) != 0 ? 1231 : 1237;
  } else if constexpr (std::is_floating_point_v<Element>) {
    using Bits = std::conditional_t<sizeof(Element) == 8, int64_t, int32_t>;
    using Limits = std::numeric_limits<Element>;
    const auto bits = std::bit_cast<Bits>(element);
    const bool isNan = (bits & std::numeric_limits<Bits>::max()) > std::bit_cast<Bits>(Limits::infinity());
    return hashOf(isNan ? std::bit_cast<Bits>(Limits::quiet_NaN()) : bits);
  } else if constexpr (sizeof(Element) == 8) {
    return element ^ (element >> 32);
  } else {
    return element;
  }
}

// Lane i hashes every 32nd element from the ith on, so no multiplication waits for its neighbour.
template <typename Element>
[[gnu::target("avx2")]] uint32_t hashInLanes(uint32_t hash, const Element* elements, int32_t count) {
  uint32_t lanes[kHashLanes] = {};
  lanes[kHashLanes - 1] = hash;
  for (const Element* end = elements + count; elements != end; elements += kHashLanes) {
    for (int i = 0; i < kHashLanes; i++) lanes[i] = lanes[i] * kPowersOf31[kHashLanes] + hashOf(elements[i]);
  }
  hash = 0;
  for (int i = 0; i < kHashLanes; i++) hash += lanes[i] * kPowersOf31[kHashLanes - 1 - i];
  return hash;
}

// Of the `count` elements before `end`, a vector's worth at most. Most arrays are short strings, whose lengths no
// branch predicts, so it reads a whole vector and weighs the others with zero. At worst they are the array's header.
template <typename Element>
[[gnu::target("sse4.1")]] uint32_t hashUpTo(uint32_t hash, const Element* end, int32_t count) {
  constexpr int32_t kStep = kVectorBytes / sizeof(Element);
  static constexpr auto kWeights = [] {
    std::array<std::array<uint32_t, kStep>, kStep + 1> weights{};
    for (int used = 1; used <= kStep; used++)
      std::reverse_copy(&kPowersOf31[0], &kPowersOf31[used], weights[used].end() - used);
    return weights;
  }();
  uint32_t sum = 0;
  for (int32_t i = 0; i < kStep; i++) sum += hashOf(end[i - kStep]) * kWeights[count][i];
  return hash * kPowersOf31[count] + sum;
}

// hash = 31 * hash + hashOf(element), for each element.
template <typename Element>
[[gnu::target("sse4.1")]] LeafResult polynomialHash(uint32_t hash, const Element* elements, int32_t count) {
  if (count > kLongestRun) return kDeclined;
  constexpr int32_t kStep = kVectorBytes / sizeof(Element);
  const int32_t head = count % kStep;
  hash = hashUpTo(hash, elements + head, head);
  int32_t done = head;
  if (count >= 2 * kHashLanes && __builtin_cpu_supports("avx2")) {
    done = count - (count - head) % kHashLanes;
    hash = hashInLanes(hash, elements + head, done - head);
  }
  for (; done < count; done += kStep) hash = hashUpTo(hash, elements + done + kStep, kStep);
  return {hash, 0};
}

}  // namespace

LeafResult arrayCopy(Array* source, int32_t from, Array* destination, int32_t to, int32_t length) {
  if (source == nullptr || destination == nullptr) return kDeclined;
  const Class* type = classOf(destination);
  const Class* sourceType = classOf(source);
  if (sourceType == type ? !type->isArray() : !holdsReferences(type) || !holdsReferences(sourceType)) return kDeclined;
  if (!holds(source, from, length) || !holds(destination, to, length)) return kDeclined;
  int shift = type->elementShift;
  size_t bytes = int64_t{length} << shift;
  if (bytes > kShortMoveBytes || sourceType != type) return copyAny(source, from, destination, to, length);
  char* target = destination->elements<char>() + (int64_t{to} << shift);
  static_assert(kShortMoveBytes <= gc::kFewSlotsBytes);
  if (holdsReferences(type)) gc::writeBarrierForFew(destination->elements<Reference>() + to, length);
  moveBytes(target, source->elements<char>() + (int64_t{from} << shift), bytes);
  return {};
}

// Not for floats and doubles, whose NaNs are all equal.
LeafResult arraysEqual(Array* left, Array* right) {
  if (left == nullptr || right == nullptr) return answerIf(left == right);
  if (left->length != right->length) return answerIf(false);
  if (left->length > kLongestRun) return kDeclined;
  int64_t bytes = int64_t{left->length} << classOf(left)->elementShift;
  return answerIf(haveSameBytes(left->elements<char>(), right->elements<char>(), bytes));
}

// The index of the first difference, or else the complement of how many elements the caller has still to compare.
LeafResult mismatch(Array* left, int64_t leftOffset, Array* right, int64_t rightOffset, int32_t length, int32_t shift) {
  if (shift < 0 || shift > 3 || length < 0) return kDeclined;
  auto compared = static_cast<int32_t>(std::min<int64_t>(length, kLongestRun));
  int64_t bytes = int64_t{compared} << shift;
  const char* leftBytes = primitiveElementsAt(left, leftOffset, bytes);
  const char* rightBytes = primitiveElementsAt(right, rightOffset, bytes);
  if (leftBytes == nullptr || rightBytes == nullptr) return kDeclined;
  int64_t at = firstDifference(leftBytes, rightBytes, bytes);
  return answer(at < bytes ? static_cast<int32_t>(at >> shift) : ~(length - compared));
}

LeafResult fillRange(Array* array, int32_t from, int32_t to, uint64_t value) {
  int64_t count = int64_t{to} - from;
  if (!mayVisit(array, from, count)) return kDeclined;
  if (count == 0) return {};
  const Class* type = classOf(array);
  if (holdsReferences(type)) {
    auto* object = reinterpret_cast<Object*>(value);
    if (object != nullptr && !classOf(object)->isSubtypeOf(type->component)) return kDeclined;
    if (object != nullptr) gc::writeBarrier(array->elements<Reference>() + from, count);
    value = gc::encode(object);
  } else if (type->elementType() == Type::kBoolean) {
    value &= 1;  // as bastore does
  }
  static constexpr uint64_t kRepeaters[] = {0x0101010101010101, 0x0001000100010001, 0x0000000100000001, 1};
  int shift = type->elementShift;
  uint64_t element = value & (UINT64_MAX >> (64 - (8 << shift)));
  fillBytes(array->elements<char>() + (int64_t{from} << shift), count << shift, element * kRepeaters[shift], shift);
  return {};
}

LeafResult fill(Array* array, uint64_t value) {
  return array != nullptr ? fillRange(array, 0, array->length, value) : kDeclined;
}

template <typename Element>
LeafResult hashElements(Array* array) {
  return array != nullptr ? polynomialHash(1, array->elements<Element>(), array->length) : answer(0);
}
template LeafResult hashElements<bool>(Array*);
template LeafResult hashElements<int8_t>(Array*);
template LeafResult hashElements<int16_t>(Array*);
template LeafResult hashElements<uint16_t>(Array*);
template LeafResult hashElements<int32_t>(Array*);
template LeafResult hashElements<int64_t>(Array*);
template LeafResult hashElements<float>(Array*);
template LeafResult hashElements<double>(Array*);

template <typename Unit>
LeafResult hashUnits(Array* bytes) {
  return bytes != nullptr ? polynomialHash(0, bytes->elements<Unit>(), bytes->length / sizeof(Unit)) : kDeclined;
}
template LeafResult hashUnits<uint8_t>(Array*);
template LeafResult hashUnits<uint16_t>(Array*);

// The element type is a number of JVMS 6.5, newarray. Booleans stand for unsigned bytes, and chars may lie in a byte[].
LeafResult hashRange(Array* array, int32_t from, int32_t length, uint32_t hash, int32_t elementType) {
  auto hashAs = [&]<typename Element>(Element /*kind*/, Type stored) {
    if (array == nullptr || classOf(array) != primitiveArrayClass(stored)) return kDeclined;
    if (!holds(array, from, length, std::countr_zero(sizeof(Element)) - sizeShift(stored))) return kDeclined;
    return polynomialHash(hash, array->elements<Element>() + from, length);
  };
  if (elementType != static_cast<uint8_t>(elementType)) return kDeclined;
  switch (static_cast<Type>(elementType)) {
    case Type::kBoolean: return hashAs(uint8_t{}, Type::kByte);
    case Type::kByte: return hashAs(int8_t{}, Type::kByte);
    case Type::kShort: return hashAs(int16_t{}, Type::kShort);
    case Type::kInt: return hashAs(int32_t{}, Type::kInt);
    case Type::kChar: {
      const LeafResult ofChars = hashAs(uint16_t{}, Type::kChar);
      return ofChars.declined == 0 ? ofChars : hashAs(uint16_t{}, Type::kByte);
    }
    default: return kDeclined;
  }
}

LeafResult copyMemory(Object* /*unsafe*/, Array* source, int64_t from, Array* destination, int64_t to, int64_t bytes) {
  const char* sourceBytes = primitiveElementsAt(source, from, bytes);
  char* target = primitiveElementsAt(destination, to, bytes);
  if (sourceBytes == nullptr || target == nullptr) return kDeclined;
  moveBytes(target, sourceBytes, bytes);
  return {};
}

LeafResult setMemory(Object* /*unsafe*/, Array* array, int64_t offset, int64_t bytes, int32_t value) {
  char* target = primitiveElementsAt(array, offset, bytes);
  if (target == nullptr) return kDeclined;
  std::memset(target, value, bytes);
  return {};
}

}  // namespace tosca::interp::leaves
