// Memory that is handed out by bumping a pointer and given back all at once. A class loader's metadata and a
// compilation's graph both have that lifetime. Destructors never run, and the memory comes zeroed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <string_view>
#include <utility>

namespace tosca {

// Not thread-safe.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  virtual ~Arena() = default;

  // Aligned to 8 bytes.
  void* allocate(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > static_cast<size_t>(end_ - top_)) grow(bytes);
    return std::exchange(top_, top_ + bytes);
  }

  template <typename T, typename... Arguments>
  T* make(Arguments&&... arguments) {
    return new (allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
  }

  template <typename T>
  std::span<T> makeArray(size_t count) {
    T* elements = static_cast<T*>(allocate(count * sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
    for (size_t i = 0; i < count; i++) new (elements + i) T;
    return {elements, count};
  }

  template <typename T>
  std::span<T> copy(std::span<const T> source) {
    T* elements = static_cast<T*>(allocate(source.size_bytes()));
    for (size_t i = 0; i < source.size(); i++) new (elements + i) T(source[i]);
    return {elements, source.size()};
  }

  // The copy is followed by a zero byte.
  std::string_view copy(std::string_view text) {
    char* characters = static_cast<char*>(allocate(text.size() + 1));
    text.copy(characters, text.size());
    return {characters, text.size()};
  }

 protected:
  // Points top_ and end_ at zeroed memory of at least `bytes`.
  virtual void grow(size_t bytes) = 0;

  char* top_ = nullptr;
  char* end_ = nullptr;
};

// An arena on the C heap, for work that ends.
class ScratchArena final : public Arena {
 public:
  ~ScratchArena() override;

 private:
  void grow(size_t bytes) override;

  void* newestChunk_ = nullptr;  // each chunk starts with a pointer to the one before
  size_t nextChunkBytes_ = 4096;
};

}  // namespace tosca
