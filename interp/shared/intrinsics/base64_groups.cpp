// The vector loops follow the methods of Wojciech Mula and Daniel Lemire. Each returns how many groups it has done, and
// leaves the rest to a plain loop.
#include "interp/shared/intrinsics/base64_groups.h"

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"  // GCC 12 says so of its own _mm512_undefined_epi32()
#endif
#include <immintrin.h>

namespace tosca::interp::base64 {
namespace {

// A shuffle that takes the same places from each group. The first group starts at `start`.
template <size_t kPlaces>
constexpr std::array<uint8_t, 64> fromEachGroup(const uint8_t (&places)[kPlaces], size_t groupBytes, size_t start = 0) {
  std::array<uint8_t, 64> shuffle{};
  for (size_t i = 0; i < shuffle.size(); i++) shuffle[i] = start + i / kPlaces * groupBytes + places[i % kPlaces];
  return shuffle;
}

// To encode, a group's bytes a, b, c become the 16-bit numbers ab and bc. Then the values start at bits 10 and 4 of
// the first, and 6 and 0 of the second.
constexpr uint8_t kSpread[] = {1, 0, 2, 1};
// To decode, two multiplications that add neighbours join four values to a number, whose bytes are then reversed.
constexpr int32_t kJoinValues = 0x0140'0140;
constexpr int32_t kJoinPairs = 0x0001'1000;
constexpr auto kGather = fromEachGroup({2, 1, 0}, 4);

// ---- AVX-512 with VBMI: 16 groups at a time, and the whole alphabet in registers ----

constexpr uint64_t kBytesOf16Groups = (uint64_t{1} << 48) - 1;

bool hasVbmi() { return __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512bw"); }

[[gnu::target("avx512vbmi")]] int64_t encodeWithVbmi(const uint8_t* bytes, int64_t groups, uint8_t* text,
                                                     const Alphabet& alphabet) {
  static constexpr auto kShuffle = fromEachGroup(kSpread, 3);
  const __m512i spread = _mm512_loadu_si512(kShuffle.data());
  const __m512i firstBits = _mm512_set1_epi64(0x3036'242a'1016'040a);
  const __m512i characters = _mm512_loadu_si512(alphabet.characters.data());
  int64_t done = 0;
  for (; done + 16 <= groups; done += 16) {
    const __m512i pairs = _mm512_permutexvar_epi8(spread, _mm512_maskz_loadu_epi8(kBytesOf16Groups, bytes + 3 * done));
    const __m512i values = _mm512_multishift_epi64_epi8(firstBits, pairs);
    _mm512_storeu_si512(text + 4 * done, _mm512_permutexvar_epi8(values, characters));
  }
  return done;
}

[[gnu::target("avx512vbmi")]] int64_t decodeWithVbmi(const uint8_t* text, int64_t groups, uint8_t* bytes,
                                                     const Alphabet& alphabet) {
  const __m512i lowerHalf = _mm512_loadu_si512(alphabet.values.data());
  const __m512i upperHalf = _mm512_loadu_si512(alphabet.values.data() + 64);
  const __m512i gather = _mm512_loadu_si512(kGather.data());
  int64_t done = 0;
  for (; done + 16 <= groups; done += 16) {
    const __m512i characters = _mm512_loadu_si512(text + 4 * done);
    const __m512i values = _mm512_permutex2var_epi8(lowerHalf, characters, upperHalf);
    if (_mm512_movepi8_mask(_mm512_or_si512(characters, values)) != 0) break;  // not ASCII, or kNone
    const __m512i pairs = _mm512_maddubs_epi16(values, _mm512_set1_epi32(kJoinValues));
    const __m512i numbers = _mm512_madd_epi16(pairs, _mm512_set1_epi32(kJoinPairs));
    _mm512_mask_storeu_epi8(bytes + 3 * done, kBytesOf16Groups, _mm512_permutexvar_epi8(gather, numbers));
  }
  return done;
}

// ---- AVX2: four groups in each half of a register ----

__m128i loadHalf(const void* address) { return _mm_loadu_si128(static_cast<const __m128i*>(address)); }

[[gnu::target("avx2")]] __m256i loadWhole(const void* address) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(address));
}

[[gnu::target("avx2")]] __m256i inBothHalves(const void* table) { return _mm256_broadcastsi128_si256(loadHalf(table)); }

[[gnu::target("avx2")]] __m256i rowsOf(__m256i characters) {
  return _mm256_srli_epi32(characters, 4) & _mm256_set1_epi8(15);
}

[[gnu::target("avx2")]] __m256i bitsOf(__m256i rows) {
  return _mm256_shuffle_epi8(_mm256_set1_epi64x(static_cast<int64_t>(0x8040'2010'0804'0201)), rows);
}

[[gnu::target("avx2")]] int64_t encodeWithAvx2(const uint8_t* bytes, int64_t groups, uint8_t* text,
                                               const Alphabet& alphabet) {
  constexpr int kEarly = 4;  // a load that starts so much too early gives each half its 12 bytes
  static constexpr auto kFirstShuffle = fromEachGroup(kSpread, 3, kEarly);
  static constexpr auto kSecondShuffle = fromEachGroup(kSpread, 3);
  const __m256i spread = _mm256_set_m128i(loadHalf(kSecondShuffle.data()), loadHalf(kFirstShuffle.data()));
  const __m256i toCharacter = inBothHalves(alphabet.toCharacter.data());
  int64_t done = 0;
#pragma GCC unroll 2
  for (; done + 8 <= groups; done += 8) {
    const uint8_t* start = bytes + 3 * done - kEarly;
    const bool mayReadOn = done + 10 <= groups;
    const __m256i source = __builtin_expect(mayReadOn, true)
                               ? loadWhole(start)
                               : _mm256_set_m128i(_mm_srli_si128(loadHalf(start + 12), kEarly), loadHalf(start));
    const __m256i pairs = _mm256_shuffle_epi8(source, spread);
    // A multiplication shifts each 16 bits by a count of their own: the even values down, and the odd ones up.
    const __m256i values = _mm256_mulhi_epu16(pairs & _mm256_set1_epi32(0x0fc0'fc00), _mm256_set1_epi32(0x0400'0040)) |
                           _mm256_mullo_epi16(pairs & _mm256_set1_epi32(0x003f'03f0), _mm256_set1_epi32(0x0100'0010));
    const __m256i kinds = _mm256_sub_epi8(_mm256_subs_epu8(values, _mm256_set1_epi8(51)),
                                          _mm256_cmpgt_epi8(values, _mm256_set1_epi8(25)));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(text + 4 * done),
                        _mm256_add_epi8(values, _mm256_shuffle_epi8(toCharacter, kinds)));
  }
  return done;
}

[[gnu::target("avx2")]] int64_t decodeWithAvx2(const uint8_t* text, int64_t groups, uint8_t* bytes,
                                               const Alphabet& alphabet) {
  const __m256i rowsOfColumn = inBothHalves(alphabet.rowsOfColumn.data());
  const __m256i toValue = inBothHalves(alphabet.toValue.data());
  const __m256i exception = _mm256_set1_epi8(alphabet.characters.back());
  const __m256i gather = inBothHalves(kGather.data());
  int64_t done = 0;
#pragma GCC unroll 2
  for (; done + 8 <= groups; done += 8) {
    const __m256i characters = loadWhole(text + 4 * done);
    const __m256i rows = rowsOf(characters);
    // A shuffle finds zero, and so no row, for a character beyond ASCII.
    const __m256i allowed = _mm256_shuffle_epi8(rowsOfColumn, characters);
    if (_mm256_testc_si256(allowed, bitsOf(rows)) == 0) break;
    const __m256i kinds = _mm256_andnot_si256(_mm256_cmpeq_epi8(characters, exception), rows);
    const __m256i values = _mm256_add_epi8(characters, _mm256_shuffle_epi8(toValue, kinds));
    const __m256i pairs = _mm256_maddubs_epi16(values, _mm256_set1_epi32(kJoinValues));
    const __m256i twelves = _mm256_shuffle_epi8(_mm256_madd_epi16(pairs, _mm256_set1_epi32(kJoinPairs)), gather);
    uint8_t* target = bytes + 3 * done;
    const __m128i second = _mm256_extracti128_si256(twelves, 1);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(target), _mm256_castsi256_si128(twelves));
    _mm_storeu_si64(target + 12, second);
    _mm_storeu_si32(target + 20, _mm_srli_si128(second, 8));
  }
  return done;
}

// 32 characters at a time. Returns how many it has looked at.
[[gnu::target("avx2,popcnt")]] int64_t countWithAvx2(const uint8_t* text, int64_t length, const Alphabet& alphabet,
                                                     int64_t& others) {
  const __m256i rowsOfColumn = inBothHalves(alphabet.rowsOfColumn.data());
  int64_t done = 0;
  for (; done + 32 <= length; done += 32) {
    const __m256i characters = loadWhole(text + done);
    const __m256i found = _mm256_shuffle_epi8(rowsOfColumn, characters) & bitsOf(rowsOf(characters));
    others += __builtin_popcount(_mm256_movemask_epi8(_mm256_cmpeq_epi8(found, _mm256_setzero_si256())));
  }
  return done;
}

}  // namespace

int64_t countCharacters(const uint8_t* text, int64_t length, const Alphabet& alphabet) {
  int64_t others = 0;
  int64_t done = __builtin_cpu_supports("avx2") ? countWithAvx2(text, length, alphabet, others) : 0;
  for (; done < length; done++) others += alphabet.values[text[done]] == Alphabet::kNone;
  return length - others;
}

void encodeGroups(const uint8_t* bytes, int64_t groups, uint8_t* text, const Alphabet& alphabet) {
  int64_t done = hasVbmi()                        ? encodeWithVbmi(bytes, groups, text, alphabet)
                 : __builtin_cpu_supports("avx2") ? encodeWithAvx2(bytes, groups, text, alphabet)
                                                  : 0;
  for (; done < groups; done++) {
    const uint8_t* group = bytes + 3 * done;
    const uint32_t number = group[0] << 16 | group[1] << 8 | group[2];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) text[4 * done + i] = alphabet.characters[number >> (18 - 6 * i) & 63];
  }
}

int64_t decodeGroups(const uint8_t* text, int64_t groups, uint8_t* bytes, const Alphabet& alphabet) {
  int64_t done = hasVbmi()                        ? decodeWithVbmi(text, groups, bytes, alphabet)
                 : __builtin_cpu_supports("avx2") ? decodeWithAvx2(text, groups, bytes, alphabet)
                                                  : 0;
  for (; done < groups; done++) {
    auto valueAt = [&](int i) { return alphabet.values[text[4 * done + i]] << (18 - 6 * i); };
    const int32_t number = valueAt(0) | valueAt(1) | valueAt(2) | valueAt(3);
    if (number < 0) break;  // one was kNone
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) bytes[3 * done + i] = number >> (16 - 8 * i);
  }
  return done;
}

}  // namespace tosca::interp::base64
