// Arrays.sort. The leaves stand for the recursive step of the JDK's quicksort, so Java partitions an array that is too
// long for one leaf, and polls, until the parts are short enough. By then it has set NaNs and negative zeros aside.
#include <cstdlib>
#include <limits>

#include "interp/shared/intrinsics/leaf_support.h"
#include "interp/shared/intrinsics/vector_sort.h"

namespace tosca::interp::leaves {
namespace {

constexpr int32_t kMostInserted = 12;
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

template <typename Element>
void sortByInsertion(Element* elements, int32_t count) {
  for (int32_t sorted = 1; sorted < count; sorted++) {
    const Element next = elements[sorted];
    int32_t place = sorted;
    for (; place > 0 && next < elements[place - 1]; place--) elements[place] = elements[place - 1];
    elements[place] = next;
  }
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
  if (count > kMostInserted) return hasVectorSort() ? sortWithVectors(elements, count) : kDeclined;
  sortByInsertion(elements, count);
  return {};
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
