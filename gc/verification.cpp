#include "gc/verification.h"

namespace tosca::gc {
namespace {

// Marks only the first word of each object.
class Verification final : public RootVisitor {
 public:
  Verification(const Generations& generations, const LiveMap& map, Client& client)
      : generations_(generations), map_(map), client_(client) {}

  bool run(const ReferenceLayout& layout) {
    for (const Space* space : generations_.occupiedSpaces()) {
      forEachObjectIn(space->start, space->top, [this](Object* object) { map_.mark(wordOf(object)); });
    }
    client_.visitStrongRoots(CollectionKind::kFull, *this);
    client_.visitDependentRoots(CollectionKind::kFull, *this);
    client_.visitWeakRoots(CollectionKind::kFull, *this);
    for (const Space* space : generations_.occupiedSpaces()) {
      forEachObjectIn(space->start, space->top, [&](Object* holder) {
        forEachRun(holder, layout, [&](Reference* first, size_t count) {
          for (Reference& slot : std::span(first, count)) checkField(holder, &slot);
        });
      });
    }
    map_.clear();
    return sound_;
  }

  void visit(Object** slot) override { report({nullptr, addressOf(slot), *slot, problemWith(*slot)}); }

 private:
  const char* problemWith(const Object* value) const {
    if (value == nullptr) return nullptr;
    const uintptr_t address = addressOf(value);
    if (address < addressOf(generations_.start()) || address >= addressOf(generations_.end())) {
      return "points outside the heap";
    }
    for (const Space* space : generations_.occupiedSpaces()) {
      if (!space->holds(value)) continue;
      const bool isStart = address % objectAlignment() == 0 && map_.isMarked(wordOf(value));
      return isStart ? nullptr : "does not point at the start of an object";
    }
    return "points at free memory";
  }

  void checkField(Object* holder, const Reference* slot) {
    const Object* value = decode(*slot);
    const char* problem = problemWith(value);
    const bool oldToYoung = !generations_.isYoung(holder) && generations_.isYoung(value);
    if (problem == nullptr && oldToYoung && *cardFor(slot) != kDirtyCard) {
      problem = "was stored without the write barrier";
    }
    report({holder, addressOf(slot) - addressOf(holder), value, problem});
  }

  void report(const BadReference& suspect) {
    if (suspect.problem == nullptr) return;
    sound_ = false;
    client_.badReference(suspect);
  }

  const Generations& generations_;
  const LiveMap& map_;
  Client& client_;
  bool sound_ = true;
};

}  // namespace

bool verifyHeap(const Generations& generations, const LiveMap& map, Client& client, const ReferenceLayout& layout) {
  return Verification(generations, map, client).run(layout);
}

}  // namespace tosca::gc
