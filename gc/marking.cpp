#include "gc/marking.h"

#include <array>
#include <limits>

#include "gc/object_walk.h"
#include "gc/work_stack.h"

namespace tosca::gc {
namespace {

class Marking final : public RootVisitor, public Tracer {
 public:
  Marking(CollectionKind kind, const LiveMap& map, Client& client, ReferenceProcessor& references)
      : kind_(kind), map_(map), client_(client), references_(references) {}

  size_t run() {
    client_.visitStrongRoots(kind_, *this);
    complete();
    references_.process(*this, client_.pendingReferences());
    client_.sweep(kind_, *this);
    return liveBytes_;
  }

  void visit(Object** slot) override { reach(encode(*slot)); }
  bool isLive(const Object* object) const override { return object == nullptr || map_.isMarked(wordOf(object)); }
  void trace(Reference* slot) override { reach(*slot); }

  void complete() override {
    do {
      drain();
      client_.visitDependentRoots(kind_, *this, *this);
    } while (!stack_.empty());
  }

 private:
  void reach(Reference reference) {
    if (!isLive(decode(reference))) stack_.push(decode(reference));
  }

  // Reading an object or its mark usually misses the cache. So each waits in a short queue, where both are fetched
  // while the objects ahead of it are scanned.
  [[gnu::flatten]] void drain() {
    std::array<Object*, 16> queue{};
    size_t entered = 0;
    size_t left = 0;
    while (!stack_.empty() || left != entered) {
      if (stack_.empty() || entered - left == queue.size()) {
        Object* object = queue[left++ % queue.size()];
        if (!map_.isMarked(wordOf(object))) scan(object);
        continue;
      }
      const WorkStack::Item item = stack_.pop();
      if (item.slots() != 0) [[unlikely]] {
        const auto* first = item.address<Reference>();
        map_.markRange(wordOf(first), wordOf(first + item.slots() - 1), reachAll(first, item.slots()));
      } else {
        __builtin_prefetch(item.address<Object>());
        __builtin_prefetch(item.address<Object>() + 3);  // the fields may start in the next cache line
        __builtin_prefetch(&map_.blockOf(wordOf(item.address<Object>())));
        queue[entered++ % queue.size()] = item.address<Object>();
      }
    }
  }

  void scan(Object* object) {
    const Shape* shape = object->shape();
    const size_t bytes = sizeOf(object);
    liveBytes_ += bytes;
    if (shape->keeper != nullptr) reach(encode(*shape->keeper));
    Reference highest = 0;
    forEachStrongRun(object, shape, [&](Reference* first, size_t count) {
      if (count > kChunkSlots) [[unlikely]] {
        stack_.push(first, count);
      } else {
        highest = std::max(highest, reachAll(first, count));
      }
    });
    if (hasReferent(shape)) [[unlikely]] {
      if (!references_.setAside(object)) reach(object->at<Reference>(references_.layout().referent));
      highest = std::numeric_limits<Reference>::max();  // the pending list may yet link it to anything
    }
    map_.markRange(wordOf(object), wordOf(startOf(object) + bytes - 1), highest);
  }

  // Returns the highest of the references. Goes backwards, so that they come off the stack in order.
  Reference reachAll(const Reference* first, size_t count) {
    Reference highest = 0;
    for (const Reference* slot = first + count; slot-- != first;) {
      highest = std::max(highest, *slot);
      if (*slot != 0) stack_.push(decode(*slot));
    }
    return highest;
  }

  const CollectionKind kind_;
  const LiveMap& map_;
  Client& client_;
  ReferenceProcessor& references_;
  WorkStack stack_;  // objects found, perhaps not for the first time, and the rest of long runs
  size_t liveBytes_ = 0;
};

}  // namespace

size_t markLiveObjects(CollectionKind kind, const LiveMap& map, Client& client, ReferenceProcessor& references) {
  return Marking(kind, map, client, references).run();
}

}  // namespace tosca::gc
