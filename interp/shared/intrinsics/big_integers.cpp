// The inner loops of BigInteger. It keeps 32-bit words, the most significant first. Multiplying 64-bit limbs takes a
// quarter of the steps, which repays copying the numbers in and out.
#include <utility>

#include "interp/shared/intrinsics/leaf_support.h"
#include "interp/shared/intrinsics/openssl.h"
#include "runtime/objects/known.h"
#include "runtime/threads/thread.h"

namespace tosca::interp::leaves {
namespace {

using Limb = uint64_t;  // the least significant comes first

constexpr int32_t kMostWords = 512;  // of a factor; BigInteger splits larger ones
constexpr int32_t kMostLimbs = kMostWords / 2;

bool isFactor(const Array* words, int32_t length) {
  return length > 0 && length <= kMostWords && holds(words, 0, length);
}

// Returns the number of limbs.
int32_t toLimbs(Array* array, int32_t length, Limb* limbs) {
  const uint32_t* words = array->elements<uint32_t>();
  for (int32_t i = 0; i < length / 2; i++) limbs[i] = std::rotl(load<Limb>(words + length - 2 * i - 2), 32);
  if (length % 2 != 0) limbs[length / 2] = words[0];
  return (length + 1) / 2;
}

LeafResult toWords(const Limb* limbs, Array* array, int32_t length) {
  uint32_t* words = array->elements<uint32_t>();
  for (int32_t i = 0; i < length / 2; i++) store(words + length - 2 * i - 2, std::rotl(limbs[i], 32));
  if (length % 2 != 0) words[0] = limbs[length / 2];
  return answer(array);
}

// Long multiplication goes column by column, so that the sum stays in three registers.
struct Column {
  Wide low = 0;
  Limb top = 0;

  void add(Wide term) { top += __builtin_add_overflow(low, term, &low); }
  // Returns the column's digit, and keeps the carry for the next.
  Limb finish() { return std::exchange(low, low >> 64 | Wide{std::exchange(top, 0)} << 64); }
};

// The product has a limb for each of x's and each of y's.
void multiplyLimbs(const Limb* x, int64_t xCount, const Limb* y, int64_t yCount, Limb* product) {
  Column sum;
  for (int64_t column = 0; column < xCount + yCount; column++) {
    const int64_t end = std::min(column + 1, xCount);
    for (int64_t i = std::max<int64_t>(column + 1 - yCount, 0); i < end; i++) sum.add(Wide{x[i]} * y[column - i]);
    product[column] = sum.finish();
  }
}

// In a square, each product of two different limbs comes twice.
void squareLimbs(const Limb* x, int64_t count, Limb* product) {
  Column sum;
  for (int64_t column = 0; column < 2 * count; column++) {
    Column half;
    const int64_t end = (column + 1) / 2;
    for (int64_t i = std::max<int64_t>(column + 1 - count, 0); i < end; i++) half.add(Wide{x[i]} * x[column - i]);
    sum.add(half.low);
    sum.add(half.low);
    sum.top += 2 * half.top;
    if (column % 2 == 0) sum.add(Wide{x[end]} * x[end]);
    product[column] = sum.finish();
  }
}

// Null if the thread's buffer has no room, since refilling it could collect.
Array* tryAllocateWords(int32_t length) {
  auto* array = static_cast<Array*>(Thread::current()->buffer.bump(gc::arrayBytes(sizeShift(Type::kInt), length)));
  if (array == nullptr) return nullptr;
  array->shapeAddress = lowAddress(primitiveArrayClass(Type::kInt));
  array->length = length;
  return array;
}

bool isBelow(const Limb* x, const Limb* y, int32_t count) {
  int32_t highest = count - 1;
  while (highest > 0 && x[highest] == y[highest]) highest--;
  return x[highest] < y[highest];
}

// montgomeryMultiply() for one limb, which is too few for OpenSSL. The low halves of the two products cancel.
Limb reduceOnce(Wide product, Limb modulus, Limb inverse) {
  const auto low = static_cast<Limb>(product);
  const Wide result = (product >> 64) + (Wide{low * inverse} * modulus >> 64) + (low != 0);
  return result < modulus ? result : result - modulus;
}

}  // namespace

LeafResult multiply(Array* x, int32_t xLength, Array* y, int32_t yLength, Array* product) {
  if (!isFactor(x, xLength) || !isFactor(y, yLength)) return kDeclined;
  if (!holds(product, 0, xLength + yLength)) product = tryAllocateWords(xLength + yLength);
  if (product == nullptr) return kDeclined;
  Limb xLimbs[kMostLimbs];
  Limb yLimbs[kMostLimbs];
  Limb limbs[2 * kMostLimbs];
  const int32_t xCount = toLimbs(x, xLength, xLimbs);
  if (x == y && xLength == yLength) {
    squareLimbs(xLimbs, xCount, limbs);
  } else {
    multiplyLimbs(xLimbs, xCount, yLimbs, toLimbs(y, yLength, yLimbs), limbs);
  }
  return toWords(limbs, product, xLength + yLength);
}

LeafResult square(Array* x, int32_t length, Array* product, int32_t productLength) {
  bool fits = product != nullptr && product->length == productLength && productLength == 2 * int64_t{length};
  return fits ? multiply(x, length, x, length, product) : kDeclined;
}

// `offset` counts from the end of `sum`. Returns the carry.
LeafResult multiplyAdd(Array* sum, Array* x, int32_t offset, int32_t length, uint32_t factor) {
  if (!mayVisit(x, 0, length) || !holds(sum, offset, length)) return kDeclined;
  uint32_t* words = sum->elements<uint32_t>() + sum->length - offset - length;
  uint64_t carry = 0;
  for (int32_t i = length - 1; i >= 0; i--) {
    carry += uint64_t{x->elements<uint32_t>()[i]} * factor + words[i];
    words[i] = carry;
    carry >>= 32;
  }
  return {carry, 0};
}

// A step of long division, on the words after `offset`. Returns the borrow.
LeafResult multiplySubtract(Object* /*self*/, Array* rest, Array* x, uint32_t factor, int32_t length, int32_t offset) {
  if (!mayVisit(x, 0, length) || !holds(rest, int64_t{offset} + 1, length)) return kDeclined;
  uint32_t* words = rest->elements<uint32_t>() + offset + 1;
  uint32_t borrow = 0;
  for (int32_t i = length - 1; i >= 0; i--) {
    uint64_t difference = words[i] - uint64_t{x->elements<uint32_t>()[i]} * factor - borrow;
    words[i] = difference;
    borrow = -static_cast<uint32_t>(difference >> 32);
  }
  return {borrow, 0};
}

// x * y / 2^(32 * length), modulo `modulus`. `inverse` is -1 / modulus, modulo 2^64.
LeafResult montgomeryMultiply(Array* x, Array* y, Array* modulus, int32_t length, uint64_t inverse, Array* product) {
  if (!isFactor(x, length) || !holds(y, 0, length) || !holds(modulus, 0, length) || !holds(product, 0, length) ||
      length % 2 != 0) {
    return kDeclined;
  }
  Limb xLimbs[kMostLimbs];
  Limb yLimbs[kMostLimbs];
  Limb modulusLimbs[kMostLimbs];
  Limb result[kMostLimbs];
  const int32_t count = toLimbs(modulus, length, modulusLimbs);
  toLimbs(x, length, xLimbs);
  if (y != x) toLimbs(y, length, yLimbs);
  const Limb* other = y != x ? yLimbs : xLimbs;
  if (!isBelow(xLimbs, modulusLimbs, count) || !isBelow(other, modulusLimbs, count)) return kDeclined;
  if (count == 1) {
    result[0] = reduceOnce(Wide{xLimbs[0]} * other[0], modulusLimbs[0], inverse);
  } else {
    openssl::prepare();
    openssl::bn_mul_mont(result, xLimbs, other, modulusLimbs, &inverse, count);
  }
  return toWords(result, product, length);
}

LeafResult montgomerySquare(Array* x, Array* modulus, int32_t length, uint64_t inverse, Array* product) {
  return montgomeryMultiply(x, x, modulus, length, inverse, product);
}

}  // namespace tosca::interp::leaves
