// A raw reference is good only until the next collection. Code that keeps some says so with a scope, and in a checked
// build whatever could collect asserts that there is none, whether or not it does collect this time.
#pragma once

#include <cassert>

namespace tosca {

// While one exists, its thread allocates no object, runs no Java and lets no other thread stop the world.
class NoCollection {
 public:
  NoCollection() { count(1); }
  ~NoCollection() { count(-1); }
  NoCollection(const NoCollection&) = delete;
  NoCollection& operator=(const NoCollection&) = delete;

  static void assertNone() { assert(count(0) == 0 && "this may collect"); }

 private:
#ifdef NDEBUG
  static void count(int /*change*/) {}
#else
  static int count(int change) {
    static thread_local int scopes = 0;
    return scopes += change;
  }
#endif
};

}  // namespace tosca
