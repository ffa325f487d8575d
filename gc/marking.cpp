#include "gc/marking.h"

#include <array>
#include <limits>

#include "gc/object_walk.h"
#include "gc/work_stack.h"

namespace tosca::gc {
namespace {

static_assert(kChunkSlots * sizeof(Reference) <= LiveMap::kBlockWords * kObjectAlignment,
              "noteTargets assumes that a chunk touches at most two blocks");

// An object's first word is marked when it is found, and the rest when it is scanned.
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
    if (reference == 0 || map_.isMarked(reference)) return;
    map_.mark(reference);
    stack_.push(decode(reference));
  }

  // Reading an object usually misses the cache. So each waits in a short queue, where it is fetched while the ones
  // ahead of it are scanned.
  [[gnu::flatten]] void drain() {
    std::array<Object*, 8> queue{};
    size_t entered = 0;
    size_t left = 0;
    while (!stack_.empty() || left != entered) {
      if (stack_.empty() || entered - left == queue.size()) {
        scan(queue[left++ % queue.size()]);
        continue;
      }
      const WorkStack::Item item = stack_.pop();
      if (item.slots() != 0) [[unlikely]] {
        scanSlots(item.address<Reference>(), item.slots());
      } else {
        __builtin_prefetch(item.address<Object>());
        queue[entered++ % queue.size()] = item.address<Object>();
      }
    }
  }

  void scan(Object* object) {
    const Shape* shape = object->shape();
    const size_t bytes = sizeOf(object);
    liveBytes_ += bytes;
    map_.markRange(wordOf(object), wordOf(startOf(object) + bytes));
    if (shape->keeper != nullptr) reach(encode(*shape->keeper));
    forEachStrongRun(object, shape, [this](Reference* first, size_t count) {
      if (count > kChunkSlots) [[unlikely]] {
        stack_.push(first, count);
      } else if (count != 0) {
        scanSlots(first, count);
      }
    });
    if (hasReferent(shape)) [[unlikely]] {
      const ReferenceLayout& layout = references_.layout();
      if (!references_.setAside(object)) reach(object->at<Reference>(layout.referent));
      for (const uint32_t offset : {layout.referent, layout.discovered}) {  // these may yet point anywhere
        noteTargets(&object->at<Reference>(offset), 1, std::numeric_limits<Reference>::max());
      }
    }
  }

  void scanSlots(const Reference* first, size_t count) {
    Reference highest = 0;
    for (const Reference* slot = first + count; slot-- != first;) {
      highest = std::max(highest, *slot);
      reach(*slot);
    }
    noteTargets(first, count, highest);
  }

  void noteTargets(const Reference* first, size_t count, Reference highest) const {
    for (const Reference* slot : {first, first + count - 1}) {
      Reference& noted = map_.blockOf(wordOf(slot)).highestTarget;
      noted = std::max(noted, highest);
    }
  }

  const CollectionKind kind_;
  const LiveMap& map_;
  Client& client_;
  ReferenceProcessor& references_;
  WorkStack stack_;  // objects found but not scanned, and the rest of long runs
  size_t liveBytes_ = 0;
};

}  // namespace

size_t markLiveObjects(CollectionKind kind, const LiveMap& map, Client& client, ReferenceProcessor& references) {
  return Marking(kind, map, client, references).run();
}

}  // namespace tosca::gc
