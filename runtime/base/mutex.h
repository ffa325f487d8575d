// A lock for the VM's own tables. Whoever holds one runs no Java, allocates no object and waits for no safepoint, so
// taking it never delays a collection for long, and with the world stopped no Java thread holds it.
#pragma once

#include <pthread.h>

#include "runtime/base/no_collection.h"

namespace tosca {

class Mutex {
 public:
  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }
  pthread_mutex_t* native() { return &mutex_; }

 private:
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

class Locked {
 public:
  explicit Locked(Mutex& mutex) : mutex_(mutex) { mutex_.lock(); }
  ~Locked() { mutex_.unlock(); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  Mutex& mutex_;
  [[no_unique_address]] NoCollection noCollection_;
};

}  // namespace tosca
