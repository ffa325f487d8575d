#include "gc/compaction.h"

#include <cassert>

namespace tosca::gc {
namespace {

// A dead word is worth keeping if it lets this many live words stay where they are.
constexpr int64_t kHoleCost = 32;
// A hole counts its words in 32 bits, and the dead space under a pinned object can be longer.
constexpr Word kLongestHoleWords = Word{1} << 31;

template <int kShift>
class Compaction final : public RootVisitor {
 public:
  Compaction(Generations& generations, const LiveMap& map, const ReferenceLayout& layout)
      : generations_(generations), map_(map), layout_(layout) {}

  void run(CollectionKind kind, Client& client, size_t allowedHoleBytes) {
    prefixEnd_ = chooseDensePrefix(allowedHoleBytes >> kWordShift);
    if (Object* pinned = client.highestPinned()) {
      assert(generations_.old.holds(pinned) && map_.isMarked(wordOf(pinned)) && "only a live old object is pinned");
      prefixEnd_ = std::max(prefixEnd_, wordOf(startOf(pinned) + sizeOf(pinned, kShift)));
    }
    firstMoving_ = prefixEnd_ >> kExtraShift;
    fillHoles();
    assignDestinations();

    client.visitStrongRoots(kind, *this);
    client.visitDependentRoots(kind, *this);
    client.visitWeakRoots(kind, *this);
    updateDensePrefix();
    generations_.finishCompaction(slideObjects());
  }

  void visit(Object** slot) override { *slot = decode(destinationOf(encode(*slot, kShift)), kShift); }

 private:
  static constexpr int kExtraShift = kShift - kWordShift;  // from a Reference to a Word

  // Ends the prefix at whichever hole saves the most, counting the holes before it against it.
  Word chooseDensePrefix(Word allowedHoleWords) const {
    const Word start = wordOf(generations_.old.start);
    const Word top = wordOf(generations_.old.top);
    Word best = start;
    int64_t bestSaving = 0;
    Word holeWords = 0;
    for (Word live = start; live < top && holeWords <= allowedHoleWords;) {
      const Word hole = map_.nextDead(live, top);
      const int64_t saving = static_cast<int64_t>(hole - start) - kHoleCost * static_cast<int64_t>(holeWords);
      if (saving > bestSaving) {
        best = hole;
        bestSaving = saving;
      }
      live = map_.nextLive(hole, top);
      holeWords += live - hole;
    }
    return best;
  }

  // Dead objects must go even where they take no less room as holes, for their shapes are about to be freed.
  void fillHoles() {
    generations_.holeBytes = 0;
    for (Word word = wordOf(generations_.old.start); (word = map_.nextDead(word, prefixEnd_)) < prefixEnd_;) {
      char* from = addressOfWord(word);
      word = map_.nextLive(word, std::min(prefixEnd_, word + kLongestHoleWords));
      makeHole(from, addressOfWord(word));
      generations_.starts.record(from, addressOfWord(word));
      generations_.holeBytes += addressOfWord(word) - from;
    }
  }

  Word firstMovingWord(const Space& space) const { return std::max(wordOf(space.start), prefixEnd_); }

  void assignDestinations() const {
    Word destination = prefixEnd_;
    // The prefix may end within a block, whose earlier live words will be counted again.
    if (prefixEnd_ % LiveMap::kBlockWords != 0) destination -= map_.blockOf(prefixEnd_).liveWordsBefore(prefixEnd_);
    for (const Space* space : generations_.occupiedSpaces()) {
      const Word first = roundDown(firstMovingWord(*space), LiveMap::kBlockWords);
      for (Word word = first; word < wordOf(space->top); word += LiveMap::kBlockWords) {
        LiveMap::Block& block = map_.blockOf(word);
        if (block.bits == 0) continue;  // leaves the map untouched where all is dead
        block.destination = static_cast<Reference>(destination >> kExtraShift);
        destination += block.liveWords();
      }
    }
  }

  Reference destinationOf(Reference reference) const {
    if (reference < firstMoving_) return reference;  // null too
    const Word word = Word{reference} << kExtraShift;
    assert(map_.isMarked(word) && "a live slot points at a live object, and is updated once");
    const LiveMap::Block& block = map_.blockOf(word);
    return block.destination + (block.liveWordsBefore(word) >> kExtraShift);
  }

  auto runUpdater() const {
    return [this](Reference* first, size_t count) {
      for (Reference& slot : std::span(first, count)) {
        if (slot >= firstMoving_) slot = destinationOf(slot);
      }
    };
  }

  [[gnu::flatten]] void updateDensePrefix() const {
    for (Word word = wordOf(generations_.old.start); word < prefixEnd_; word += LiveMap::kBlockWords) {
      if (map_.blockOf(word).highestTarget < firstMoving_) continue;
      char* end = addressOfWord(std::min(word + LiveMap::kBlockWords, prefixEnd_));
      generations_.forEachOldRun(addressOfWord(word), end, layout_, runUpdater());
    }
  }

  // Returns the new top of the old generation.
  [[gnu::flatten]] char* slideObjects() {
    char* top = addressOfWord(prefixEnd_);
    for (const Space* space : generations_.occupiedSpaces()) {
      const Word end = wordOf(space->top);
      for (Word word = firstMovingWord(*space); (word = map_.nextLive(word, end)) < end;) {
        char* from = addressOfWord(word);
        word = map_.nextDead(word, end);
        while (from < addressOfWord(word)) {
          const size_t bytes = sizeOf(objectAt(from), kShift);
          __builtin_prefetch(from + 2 * kCardBytes);
          assert(wordOf(from + bytes) <= word && "every word of a live object is marked");
          assert(decode(destinationOf(encode(objectAt(from), kShift)), kShift) == objectAt(top) &&
                 "it goes where its references now point");
          assert((objectAt(from)->status & status::kDeferred) == 0 && "marking has taken its notes back");
          moveObject(top, from, bytes);
          forEachRun(objectAt(top), layout_, runUpdater());
          generations_.starts.record(top, top + bytes);
          from += bytes;
          top += bytes;
        }
      }
    }
    return top;
  }

  Generations& generations_;
  const LiveMap& map_;
  const ReferenceLayout layout_;
  Word prefixEnd_ = 0;
  uint64_t firstMoving_ = 0;  // the same place as a Reference, but wide enough for the very end of their reach
};

}  // namespace

void compact(CollectionKind kind, Generations& generations, const LiveMap& map, Client& client,
             const ReferenceLayout& layout, size_t allowedHoleBytes) {
  if (referenceShift == kUsualShift) {
    Compaction<kUsualShift>(generations, map, layout).run(kind, client, allowedHoleBytes);
  } else {
    Compaction<kLargeHeapShift>(generations, map, layout).run(kind, client, allowedHoleBytes);
  }
}

}  // namespace tosca::gc
