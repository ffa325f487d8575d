#include "runtime/linking/backtrace.h"

#include <algorithm>
#include <vector>

#include "runtime/base/flags.h"
#include "runtime/base/no_collection.h"
#include "runtime/linking/calls.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/modules.h"
#include "runtime/memory/allocation.h"
#include "runtime/memory/strings.h"
#include "runtime/objects/access.h"
#include "runtime/objects/known.h"

namespace tosca {
namespace {

constexpr size_t kEntriesOnStack = 1024;
constexpr int32_t kNativeLine = -2;

constexpr const char* kElement = "java/lang/StackTraceElement";
constinit KnownClass elementClass{kElement};
constinit KnownField<Object*> elementClassObject{kElement, "declaringClassObject"};
constinit KnownField<Object*> elementClassName{kElement, "declaringClass"};
constinit KnownField<Object*> elementMethodName{kElement, "methodName"};
constinit KnownField<Object*> elementFileName{kElement, "fileName"};
constinit KnownField<Object*> elementLoaderName{kElement, "classLoaderName"};
constinit KnownField<Object*> elementModuleName{kElement, "moduleName"};
constinit KnownField<Object*> elementModuleVersion{kElement, "moduleVersion"};
constinit KnownField<int32_t> elementLine{kElement, "lineNumber"};
constinit KnownField<Object*> loaderName{"java/lang/ClassLoader", "name"};

// Returns how many it has recorded; fewer than there is room for only at the end of the stack.
size_t record(JavaWalker& walker, std::span<BacktraceEntry> entries) {
  JavaWalker frames = walker;  // a copy stays in registers
  size_t count = 0;
  for (; count < entries.size() && !frames.done(); frames.next()) {
    if (isHiddenFrame(frames.method())) continue;
    entries[count++] = {lowAddress(frames.method()), static_cast<uint32_t>(frames.bci()), 0};
  }
  walker = frames;
  return count;
}

// Remembers two, which leaves out nearly all repeats.
template <typename Action>
void forEachKeeper(std::span<const BacktraceEntry> entries, Action action) {
  Object** last = nullptr;
  Object** beforeLast = nullptr;
  for (const BacktraceEntry& entry : entries) {
    Object** keeper = entry.method()->holder->keeper;
    if (keeper == nullptr || keeper == last || keeper == beforeLast) continue;
    beforeLast = std::exchange(last, keeper);
    action(keeper);
  }
}

Object* store(Thread* thread, std::span<const BacktraceEntry> entries) {
  const Handle<Array> array(
      thread, allocateArray(thread, primitiveArrayClass(Type::kLong), static_cast<int32_t>(entries.size())));
  if (array == nullptr) return nullptr;
  std::ranges::copy(entries, array->elements<BacktraceEntry>());

  int32_t keepers = 0;
  forEachKeeper(entries, [&](Object**) { keepers++; });
  if (keepers == 0) return array;
  Array* holder = allocateArray(thread, core.objectArray, 1 + keepers);
  if (holder == nullptr) return nullptr;
  const NoCollection noCollection;
  size_t index = 0;
  setElement(holder, index++, array);
  forEachKeeper(entries, [&](Object** keeper) { setElement(holder, index++, *keeper); });
  return holder;
}

// Empty text leaves the field null.
bool setText(Thread* thread, const Handle<>& element, KnownField<Object*>& field, std::string_view text) {
  if (text.empty()) return true;
  Object* string = internString(thread, text);
  field.set(element, string);
  return string != nullptr;
}

}  // namespace

bool isHiddenFrame(const Method* method) {
  return (method->has(classfile::VmAnnotation::kHidden) || method->holder->isHidden) && !flags::ShowHiddenFrames;
}

Object* captureBacktrace(Thread* thread, JavaWalker frames, size_t limit, bool raisedByVm) {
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

bool fillStackTraceElement(Thread* thread, Object* element, Method* method, int32_t classFileBci) {
  const Class* holder = method->holder;
  elementClassObject.set(element, holder->mirror());
  elementLine.set(element,
                  method->info->hasCode() ? holder->file->code(*method->info).lineAt(classFileBci) : kNativeLine);
  if (Object* loader = holder->loader->object()) elementLoaderName.set(element, loaderName.get(loader));

  const Handle<> target(thread, element);
  const Module* module = moduleOf(holder);
  return setText(thread, target, elementClassName, holder->externalName()) &&
         setText(thread, target, elementMethodName, method->name()) &&
         setText(thread, target, elementFileName, holder->file->sourceFile().value_or("")) &&
         setText(thread, target, elementModuleName, moduleName(module)) &&
         setText(thread, target, elementModuleVersion, moduleVersion(module));
}

bool fillStackTraceElements(Thread* thread, Array* elements, Object* backtrace) {
  const Handle<Array> array(thread, elements);
  const Handle<> trace(thread, backtrace);
  const size_t count = std::min<size_t>(elements->length, entriesOf(backtrace).size());
  for (size_t index = 0; index < count; index++) {
    Object* element = elementAt(array, index);
    if (element == nullptr) {
      element = allocateInstance(thread, classOf(array)->component);
      if (element == nullptr) return false;
      setElement(array, index, element);
    }
    const BacktraceEntry entry = entriesOf(trace)[index];
    if (!fillStackTraceElement(thread, element, entry.method(), classFileBci(entry.method(), entry.bci))) return false;
  }
  return true;
}

Array* newStackTrace(Thread* thread, Object* backtrace) {
  const Handle<> trace(thread, backtrace);
  Class* type = elementClass.initialize(thread);
  Class* arrayType = type != nullptr ? arrayClassOf(thread, type) : nullptr;
  if (arrayType == nullptr) return nullptr;
  const Handle<Array> elements(thread, allocateArray(thread, arrayType, static_cast<int32_t>(entriesOf(trace).size())));
  return elements != nullptr && fillStackTraceElements(thread, elements, trace) ? elements.get() : nullptr;
}

}  // namespace tosca
