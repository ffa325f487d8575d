// The native methods of tests/launcher/Intruder.java: what libraries do to a process.
#include <jni.h>
#include <unistd.h>

#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace {

sigjmp_buf recovery;
volatile bool expectsFault = false;
int* volatile nowhere = nullptr;

void recover(int /*signal*/) {
  if (!expectsFault) _exit(9);
  siglongjmp(recovery, 1);
}

// At exit it is of no more use, and then takes a while to close.
struct Table {
  ~Table() {
    isOpen = false;
    usleep(30'000);
  }
  volatile bool isOpen = true;
} table;

}  // namespace

extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*unused*/) {
  jint status = JNI_ERR;
  std::thread([&] {
    void* env = nullptr;
    status = vm->AttachCurrentThread(&env, nullptr);
    vm->DetachCurrentThread();
  }).join();
  return status == JNI_OK ? JNI_VERSION_10 : JNI_ERR;
}

JNIEXPORT void Java_Intruder_takeFaults(JNIEnv* /*env*/, jclass /*type*/, jboolean withSigaction) {
  struct sigaction action{};
  action.sa_handler = recover;
  if (withSigaction) {
    sigaction(SIGSEGV, &action, nullptr);
  } else {
    signal(SIGSEGV, recover);
  }
}

JNIEXPORT void Java_Intruder_fault(JNIEnv* /*env*/, jclass /*type*/) {
  expectsFault = true;
  if (sigsetjmp(recovery, 1) == 0) *nowhere = 1;
  expectsFault = false;
}

JNIEXPORT void Java_Intruder_roundDownwards(JNIEnv* /*env*/, jclass /*type*/) { std::fesetround(FE_DOWNWARD); }

JNIEXPORT void Java_Intruder_callAtExit(JNIEnv* env, jclass type) {
  static JNIEnv* const kEnv = env;
  static auto* const kType = static_cast<jclass>(env->NewGlobalRef(type));
  std::atexit([] { kEnv->CallStaticVoidMethod(kType, kEnv->GetStaticMethodID(kType, "faultInJava", "()V")); });
}

JNIEXPORT void Java_Intruder_lookUp(JNIEnv* /*env*/, jclass /*type*/) {
  usleep(100);
  if (!table.isOpen) _exit(9);
}
}
