// What a trace has still to look at. An explicit stack lets a list be any length without overflowing the C++ one.
#pragma once

#include <vector>

#include "gc/mapping.h"
#include "gc/object.h"

namespace tosca::gc {

// A run longer than this is taken a chunk at a time, so that a huge array does not put all its elements on the stack.
constexpr size_t kChunkSlots = 128;

class WorkStack {
 public:
  // One word: either a lone address, whose meaning is the user's, or a run of slots.
  class Item {
   public:
    explicit Item(const void* address, size_t slots = 0) : bits_(addressOf(address) >> 2 | slots << kAddressBits) {}

    template <typename T>
    T* address() const {
      return reinterpret_cast<T*>((bits_ & ((uint64_t{1} << kAddressBits) - 1)) << 2);
    }
    size_t slots() const { return bits_ >> kAddressBits; }  // zero for a lone address

   private:
    static constexpr int kAddressBits = 33;  // 32 GB in steps of four bytes, which leaves 31 bits for a length
    uint64_t bits_;
  };

  bool empty() const { return items_.empty(); }
  void push(const void* address, size_t slots = 0) { items_.emplace_back(address, slots); }

  // Of a long run, returns the first chunk and keeps the rest.
  Item pop() {
    const Item item = items_.back();
    if (item.slots() > kChunkSlots) [[unlikely]] {
      items_.back() = Item(item.address<Reference>() + kChunkSlots, item.slots() - kChunkSlots);
      return Item(item.address<Reference>(), kChunkSlots);
    }
    items_.pop_back();
    return item;
  }

 private:
  std::vector<Item> items_;
};

}  // namespace tosca::gc
