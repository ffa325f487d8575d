#include "interp/intrinsics/array_copy.h"

#include <cstring>

#include "gc/barrier.h"
#include "runtime/objects/class.h"

namespace tosca::interp::leaves {

LeafResult arrayCopy(Array* source, int32_t from, Array* destination, int32_t to, int32_t length) {
  constexpr LeafResult kDeclined{0, 1};
  if (source == nullptr || destination == nullptr || (from | to | length) < 0) return kDeclined;
  const Class* type = classOf(destination);
  if (!type->isArray() || (classOf(source) != type && !classOf(source)->isSubtypeOf(type))) return kDeclined;
  if (length > source->length - from || length > destination->length - to) return kDeclined;

  int shift = type->elementShift;
  char* target = destination->elements<char>() + (size_t{static_cast<uint32_t>(to)} << shift);
  std::memmove(target, source->elements<char>() + (size_t{static_cast<uint32_t>(from)} << shift),
               size_t{static_cast<uint32_t>(length)} << shift);
  if (type->kind == gc::Shape::Kind::kReferenceArray) gc::markCards(reinterpret_cast<gc::Reference*>(target), length);
  return {};
}

}  // namespace tosca::interp::leaves
