// Arrays.sort. The leaves stand for the recursive step of the JDK's quicksort, so Java partitions an array that is too
// long for one leaf, and polls, until the parts are short enough. By then it has set NaNs and negative zeros aside.
#include <cstdlib>
#include <limits>

#include "interp/shared/intrinsics/leaf_support.h"
#include "interp/shared/intrinsics/vector_sort.h"

namespace tosca::interp::leaves {
namespace {

constexpr int32_t kAvx2Bytes = 32;
constexpr int32_t kMostVectorsCounted = 8;
constexpr int32_t kMostSorted = kLongestRun / 4;    // an element takes longer than in other leaves
constexpr int32_t kMostSortedInParallel = 1 << 17;  // so that Java still has parts for its other threads
constexpr int32_t kLeastMerged = 256;
constexpr int32_t kMostRunsMerged = 8;

template <typename Element>
using KeyOf = std::conditional_t<sizeof(Element) == 8, int64_t, int32_t>;

// Between an element and an integer with the same order. The larger the bits of a negative real, the smaller it is.
template <typename To, typename From>
To convert(From value) {
  if constexpr (std::is_floating_point_v<From> || std::is_floating_point_v<To>) {
    const auto bits = std::bit_cast<KeyOf<From>>(value);
    return std::bit_cast<To>(bits < 0 ? bits ^ std::numeric_limits<KeyOf<From>>::max() : bits);
  } else {
    return static_cast<To>(value);
  }
}

// An element's place is the number of those below it. That takes quadratic time, but has no branch to mispredict, and
// the counts fit in a few vector registers.
template <int32_t kVectors, typename Element>
[[gnu::target("avx2")]] LeafResult sortByCounting(Element* elements, int32_t count) {
  using Key = KeyOf<Element>;
  using Vector [[gnu::vector_size(kAvx2Bytes)]] = Key;
  constexpr int32_t kLanes = kAvx2Bytes / sizeof(Key);
  if constexpr (kVectors > 1) {
    if (count <= kVectors / 2 * kLanes) return sortByCounting<kVectors / 2>(elements, count);
  }
  Key keys[kVectors * kLanes] = {};
  for (int32_t i = 0; i < count; i++) keys[i] = convert<Key>(elements[i]);
  Vector vectors[kVectors];
  Vector below[kVectors] = {};
  std::memcpy(vectors, keys, sizeof keys);
  for (int32_t i = 0; i < count; i++) {
    for (int32_t each = 0; each < kVectors; each++) below[each] -= keys[i] < vectors[each];  // true is -1
  }
  Key places[kVectors * kLanes];
  std::memcpy(places, below, sizeof places);
  uint8_t equalsBefore[kVectors * kLanes] = {};
  for (int32_t i = 0; i < count; i++) elements[places[i] + equalsBefore[places[i]]++] = convert<Element>(keys[i]);
  return {};
}

// It sorts a copy, since Highway could run out of an array that another thread changes.
template <typename Element>
[[gnu::target("avx2")]] LeafResult sortWithVectors(Element* elements, int32_t count) {
  int32_t rises = 0;
  int32_t falls = 0;
  for (int32_t i = 1; i < count; i++) {
    rises += elements[i - 1] < elements[i];
    falls += elements[i - 1] > elements[i];
  }
  if (falls == 0) return {};
  // Java merges a few runs, rising or falling, in nearly linear time.
  if (count >= kLeastMerged && std::min(rises, falls) < kMostRunsMerged) return kDeclined;

  using Key = KeyOf<Element>;
  void* memory = nullptr;  // not from malloc(), which would give up the VM's spare memory for it
  if (posix_memalign(&memory, alignof(std::max_align_t), count * sizeof(Key)) != 0) return kDeclined;
  Key* keys = static_cast<Key*>(memory);
  for (int32_t i = 0; i < count; i++) keys[i] = convert<Key>(elements[i]);
  vectorSort(std::span(keys, count));
  for (int32_t i = 0; i < count; i++) elements[i] = convert<Element>(keys[i]);
  std::free(memory);
  return {};
}

}  // namespace

template <typename Element>
LeafResult sort(Object* parallelTask, Array* array, int32_t /*depth*/, int32_t from, int32_t end) {
  const int64_t count = int64_t{end} - from;
  if (!holds(array, from, count) || count > (parallelTask != nullptr ? kMostSortedInParallel : kMostSorted)) {
    return kDeclined;
  }
  Element* elements = array->elements<Element>() + from;
  if (!hasVectorSort()) return kDeclined;
  const bool isShort = count * sizeof(KeyOf<Element>) <= kMostVectorsCounted * kAvx2Bytes;
  return isShort ? sortByCounting<kMostVectorsCounted>(elements, count) : sortWithVectors(elements, count);
}
template LeafResult sort<int32_t>(Object*, Array*, int32_t, int32_t, int32_t);
template LeafResult sort<int64_t>(Object*, Array*, int32_t, int32_t, int32_t);
template LeafResult sort<float>(Object*, Array*, int32_t, int32_t, int32_t);
template LeafResult sort<double>(Object*, Array*, int32_t, int32_t, int32_t);

template <typename Element>
LeafResult sortNarrow(Array* array, int32_t depth, int32_t from, int32_t end) {
  return sort<Element>(nullptr, array, depth, from, end);
}
template LeafResult sortNarrow<int16_t>(Array*, int32_t, int32_t, int32_t);
template LeafResult sortNarrow<uint16_t>(Array*, int32_t, int32_t, int32_t);

}  // namespace tosca::interp::leaves
