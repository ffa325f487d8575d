#include "runtime/exceptions/backtrace.h"

#include <algorithm>
#include <vector>

#include "runtime/base/flags.h"
#include "runtime/base/no_collection.h"
#include "runtime/memory/allocation.h"
#include "runtime/objects/access.h"
#include "runtime/objects/known.h"

namespace tosca {
namespace {

constexpr size_t kEntriesOnStack = 1024;

// Returns how many it has recorded; fewer than there is room for only at the end of the stack.
size_t record(TracedFrames& walker, std::span<BacktraceEntry> entries) {
  TracedFrames frames = walker;  // a copy stays in registers
  size_t count = 0;
  for (; count < entries.size() && !frames.done(); frames.next()) {
    if (isHiddenFrame(frames.method())) continue;
    entries[count++] = {lowAddress(frames.method()), frames.bci(), 0};
  }
  walker = frames;
  return count;
}

// Remembers two, which leaves out nearly all repeats.
template <typename Action>
void forEachEphemeronKey(std::span<const BacktraceEntry> entries, Action action) {
  Object** last = nullptr;
  Object** beforeLast = nullptr;
  for (const BacktraceEntry& entry : entries) {
    Object** key = entry.method()->version->ephemeronKey;
    if (key == nullptr || key == last || key == beforeLast) continue;
    beforeLast = std::exchange(last, key);
    action(key);
  }
}

Object* store(Thread* thread, std::span<const BacktraceEntry> entries) {
  const Handle<Array> array(
      thread, allocateArray(thread, primitiveArrayClass(Type::kLong), static_cast<int32_t>(entries.size())));
  if (array == nullptr) return nullptr;
  std::ranges::copy(entries, array->elements<BacktraceEntry>());

  int32_t keys = 0;
  forEachEphemeronKey(entries, [&](Object**) { keys++; });
  if (keys == 0) return array;
  Array* holder = allocateArray(thread, core.objectArray, 1 + keys);
  if (holder == nullptr) return nullptr;
  const NoCollection noCollection;
  size_t index = 0;
  setElement(holder, index++, array);
  forEachEphemeronKey(entries, [&](Object** key) { setElement(holder, index++, *key); });
  return holder;
}

}  // namespace

bool isHiddenFrame(const Method* method) {
  return (method->has(classfile::VmAnnotation::kHidden) || method->holder->isHidden) && !flags::ShowHiddenFrames;
}

JavaWalker framesOfTrace(const Thread* thread) {
  return flags::ShowCarrierFrames ? JavaWalker(thread) : JavaWalker::ofMountedThread(thread);
}

Object* captureBacktrace(Thread* thread, TracedFrames frames, size_t limit, bool raisedByVm) {
  if (limit == 0) limit = INT32_MAX;
  const bool marksTop = raisedByVm && !frames.done() && !isHiddenFrame(frames.method());
  BacktraceEntry entries[kEntriesOnStack];
  size_t count = record(frames, {entries, std::min(limit, kEntriesOnStack)});
  if (marksTop) entries[0].raisedByVm = 1;
  if (count == limit || frames.done()) return store(thread, {entries, count});

  std::vector<BacktraceEntry> many(entries, entries + count);
  while (count < limit && !frames.done()) {
    many.resize(std::min(2 * count, limit));
    count += record(frames, std::span(many).subspan(count));
  }
  return store(thread, {many.data(), count});
}

std::span<const BacktraceEntry> entriesOf(Object* backtrace) {
  if (backtrace == nullptr) return {};
  auto* array = static_cast<Array*>(backtrace);
  if (classOf(array) == core.objectArray) array = static_cast<Array*>(elementAt(array, 0));
  return {array->elements<BacktraceEntry>(), static_cast<size_t>(array->length)};
}

int32_t classFileBci(const Method* method, int32_t bci) {
  return method->inlinedCode != nullptr ? static_cast<int32_t>(method->inlinedCode->originalBci(bci)) : bci;
}

}  // namespace tosca
