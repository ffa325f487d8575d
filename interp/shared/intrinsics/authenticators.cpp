// The hashes that make a cipher's tag: that of GCM (SP 800-38D), and Poly1305 (RFC 8439).
#include <immintrin.h>

#include "interp/shared/intrinsics/leaf_support.h"
#include "interp/shared/intrinsics/openssl.h"
#include "runtime/library/algorithms.h"
#include "runtime/objects/known.h"

namespace tosca::interp::leaves {
namespace {

constexpr int kBlockBytes = 16;

[[gnu::target("pclmul")]] Wide carrylessProduct(uint64_t left, uint64_t right) {
  return std::bit_cast<Wide>(_mm_clmulepi64_si128(_mm_cvtsi64_si128(left), _mm_cvtsi64_si128(right), 0));
}

// In GCM's field the highest bit stands for x^0, so multiplying by x shifts to the right, and x^128 is 1 + x + x^2 +
// x^7.
[[gnu::target("pclmul")]] Wide fieldProduct(Wide left, Wide right) {
  Wide middle = carrylessProduct(left >> 64, right) ^ carrylessProduct(left, right >> 64);
  Wide high = carrylessProduct(left >> 64, right >> 64) ^ middle >> 64;
  Wide low = carrylessProduct(left, right) ^ middle << 64;
  // The product has 255 bits. Moved up by one, `low` holds the powers from x^128 on.
  high = high << 1 | low >> 127;
  low <<= 1;
  low ^= low << 127 ^ low << 126 ^ low << 121;  // what the next line shifts out comes round once more
  return high ^ low ^ low >> 1 ^ low >> 2 ^ low >> 7;
}

// Evaluates a polynomial modulo 2^130 - 5. OpenSSL's cannot start from a sum, nor give all of it back.
class Poly1305 {
 public:
  // The JDK keeps a number as five signed limbs of about 26 bits, the least significant first.
  static constexpr int kLimbs = 5;

  Poly1305(const int64_t* sum, const int64_t* key) {
    Wide wholeKey = 0;
    for (int i = 0; i < kLimbs; i++) wholeKey += static_cast<Wide>(key[i]) << (kLimbBits * i);
    keyLow_ = wholeKey;
    keyHigh_ = wholeKey >> 64;
    // With four times the modulus added, no limb is negative.
    auto limb = [&](int i) { return Wide{sum[i] + 4 * (kLimbMask - (i == 0 ? 4 : 0))}; };
    Wide lower = 0;
    for (int i = 0; i < kLimbs - 1; i++) lower += limb(i) << (kLimbBits * i);
    reduce(lower, (lower >> 64) + (limb(kLimbs - 1) << (kLastLimbShift - 64)));
  }

  // sum = (sum + block + 2^128) * key, for each. The key's halves are below 2^60 and the higher is a multiple of four,
  // so the parts of the product from 2^128 on can be folded back as they are made: 2^130 is 5.
  void absorb(const char* blocks, int64_t count) {
    const uint64_t foldedHigh = keyHigh_ / 4 * 5;
    for (; count > 0; count--, blocks += kBlockBytes) {
      Wide sum = 0;
      const uint64_t top = top_ + 1 + __builtin_add_overflow(bottom_, load<Wide>(blocks), &sum);
      const uint64_t low = sum;
      const uint64_t high = sum >> 64;
      const Wide first = Wide{low} * keyLow_ + Wide{high} * foldedHigh;
      const Wide second = Wide{low} * keyHigh_ + Wide{high} * keyLow_ + (Wide{top * keyLow_} << 64 | top * foldedHigh);
      reduce(first, second + (first >> 64));
    }
  }

  void storeSum(int64_t* sum) const {
    for (int i = 0; i < kLimbs - 1; i++) sum[i] = static_cast<int64_t>(bottom_ >> (kLimbBits * i) & kLimbMask);
    sum[kLimbs - 1] = static_cast<int64_t>(bottom_ >> kLastLimbShift | top_ << (128 - kLastLimbShift));
  }

 private:
  static constexpr int kLimbBits = 26;
  static constexpr uint64_t kLimbMask = (1 << kLimbBits) - 1;
  static constexpr int kLastLimbShift = kLimbBits * (kLimbs - 1);

  // Makes the sum low + upper * 2^64, and folds it until `top_` is at most four.
  void reduce(uint64_t low, Wide upper) {
    const uint64_t top = upper >> 64;
    top_ = top % 4 + __builtin_add_overflow(upper << 64 | low, Wide{top / 4 * 5}, &bottom_);
  }

  Wide bottom_ = 0;  // the sum's first 128 bits
  uint64_t top_ = 0;
  uint64_t keyLow_;
  uint64_t keyHigh_;
};

// Null if the number is missing.
int64_t* limbsOf(Object* number) {
  if (number == nullptr || !extendsBootClass(classOf(number), library::kPolynomialElement)) return nullptr;
  Array* limbs = readField(library::PolynomialElement::limbs, number);
  return holds(limbs, 0, Poly1305::kLimbs) ? limbs->elements<int64_t>() : nullptr;
}

}  // namespace

LeafResult galoisHash(Array* data, int32_t from, int32_t blocks, Array* state, Array* key) {
  const int64_t bytes = int64_t{blocks} * kBlockBytes;
  if (!__builtin_cpu_supports("pclmul") || !mayStream(data, from, bytes) || !holds(state, 0, 2) || !holds(key, 0, 2)) {
    return kDeclined;
  }
  auto numberIn = [](Array* longs) {
    return Wide{longs->elements<uint64_t>()[0]} << 64 | longs->elements<uint64_t>()[1];
  };
  const char* start = data->elements<char>() + from;
  Wide hash = numberIn(state);
  // OpenSSL first makes a table of the key's powers, and a larger one for AVX. These many blocks repay them.
  constexpr int kWorthTable = 6;
  constexpr int kWorthLargerTable = 32;
  if (blocks < kWorthTable) {
    for (int i = 0; i < blocks; i++)
      hash = fieldProduct(hash ^ swapBytes(load<Wide>(start + i * kBlockBytes)), numberIn(key));
  } else {
    openssl::prepare();
    const bool usesAvx =
        blocks >= kWorthLargerTable && __builtin_cpu_supports("avx") && __builtin_cpu_supports("movbe");
    alignas(kBlockBytes) openssl::GaloisTable table;
    (usesAvx ? openssl::gcm_init_avx : openssl::gcm_init_clmul)(table, key->elements<uint64_t>());
    hash = swapBytes(hash);
    (usesAvx ? openssl::gcm_ghash_avx : openssl::gcm_ghash_clmul)(&hash, table, start, bytes);
    hash = swapBytes(hash);
  }
  state->elements<uint64_t>()[0] = hash >> 64;
  state->elements<uint64_t>()[1] = hash;
  return {};
}

// What does not fill a block waits in the authenticator's buffer.
LeafResult poly1305(Object* authenticator, Array* data, int32_t from, int32_t length) {
  namespace rows = library::Poly1305;
  int64_t* sum = limbsOf(readField(rows::a, authenticator));
  const int64_t* key = limbsOf(readField(rows::r, authenticator));
  Array* bufferArray = readField(rows::block, authenticator);
  int32_t buffered = readField(rows::blockOffset, authenticator);
  if (sum == nullptr || key == nullptr || !mayStream(data, from, length) || !holds(bufferArray, 0, kBlockBytes) ||
      buffered < 0 || buffered >= kBlockBytes) {
    return kDeclined;
  }
  Poly1305 polynomial(sum, key);
  char* buffer = bufferArray->elements<char>();
  const char* bytes = data->elements<char>() + from;
  while (length > 0) {
    int32_t taken = length - length % kBlockBytes;
    if (buffered == 0 && taken > 0) {
      polynomial.absorb(bytes, taken / kBlockBytes);
    } else {
      taken = std::min(length, kBlockBytes - buffered);
      moveBytes(buffer + buffered, bytes, taken);
      buffered = (buffered + taken) % kBlockBytes;
      if (buffered == 0) polynomial.absorb(buffer, 1);
    }
    bytes += taken;
    length -= taken;
  }
  polynomial.storeSum(sum);
  writeField(rows::blockOffset, authenticator, buffered);
  return {};
}

}  // namespace tosca::interp::leaves
