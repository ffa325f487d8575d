#include "interp/shared/intrinsics/vector_sort.h"

// Only Highway's headers are used, for one instruction set. Its shared libraries would add to every start.
#define HWY_COMPILE_ONLY_STATIC
#define HWY_BASELINE_TARGETS (HWY_AVX2 | HWY_SCALAR)
#define HWY_DISABLE_PCLMUL_AES
#define HWY_IS_DEBUG_BUILD 0
#define VQSORT_ONLY_STATIC 1
#include <hwy/contrib/sort/traits-inl.h>
#include <hwy/contrib/sort/vqsort-inl.h>

#include "runtime/base/fatal.h"

void hwy::Abort(const char* /*file*/, int /*line*/, const char* format, ...) { tosca::fatal(format); }

#if HWY_MAJOR == 1 && HWY_MINOR == 0 && HWY_PATCH < 5
// What later versions have in their headers. The first is the seed for choosing pivots; bad ones lead to a heapsort.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-*): the names are Highway's
void hwy::Sorter::Fill24Bytes(const void* keys, size_t count, void* bytes) {
  const uint64_t seed[] = {0x9e37'79b9'7f4a'7c15 * count, 0xbf58'476d'1ce4'e5b9, reinterpret_cast<uintptr_t>(keys)};
  memcpy(bytes, seed, sizeof seed);
}

HWY_BEFORE_NAMESPACE();
namespace hwy::HWY_NAMESPACE {
template <typename Key>
void VQSortStatic(Key* keys, size_t count, SortAscending /*order*/) {
  using Order = detail::SharedTraits<detail::TraitsLane<detail::OrderAscending<Key>>>;
  Sort<SortTag<Key>, Order, Key>({}, {}, keys, count, nullptr);  // on x86 it has a buffer of its own
}
}  // namespace hwy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(readability-identifier-naming, readability-inconsistent-*)
#endif

namespace tosca::interp {

bool hasVectorSort() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
         __builtin_cpu_supports("fma") && __builtin_cpu_supports("f16c");
}

void vectorSort(std::span<int32_t> keys) {
  hwy::HWY_NAMESPACE::VQSortStatic(keys.data(), keys.size(), hwy::SortAscending());
}
void vectorSort(std::span<int64_t> keys) {
  hwy::HWY_NAMESPACE::VQSortStatic(keys.data(), keys.size(), hwy::SortAscending());
}

}  // namespace tosca::interp
