// A program that embeds a VM: host LIBJVM CLASS_PATH.
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <sys/mman.h>

#include <atomic>
#include <cfenv>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#define REQUIRE(condition) ((condition) ? void() : fail(__LINE__, #condition))

namespace {

constexpr int kVisitors = 6;
JavaVM* vm = nullptr;
jclass guest = nullptr;
std::atomic<bool> hookRanAfterWorker = false;

void fail(int line, const char* condition) {
  std::fprintf(stderr, "host.cpp:%d: %s is false\n", line, condition);
  std::_Exit(1);
}

std::string printed;

jint print(FILE* /*stream*/, const char* format, va_list arguments) {
  char text[256];
  const int length = std::vsnprintf(text, sizeof text, format, arguments);
  printed += text;
  return length;
}

volatile std::sig_atomic_t wasTerminated = 0;

// Deeper than the VM has let this thread go.
[[gnu::noinline]] void useStack() {
  volatile char room[2 << 20];
  for (size_t at = sizeof room; at > 0; at -= 1024) room[at - 1] = 1;
}

void checkFloatMode(JNIEnv* env) {
  jmethodID isRight = env->GetStaticMethodID(guest, "computesAsJava", "()Z");
  std::fesetround(FE_DOWNWARD);
  feenableexcept(FE_DIVBYZERO | FE_INVALID);
  REQUIRE(env->CallStaticBooleanMethod(guest, isRight));
  REQUIRE(std::fegetround() == FE_DOWNWARD && fegetexcept() == (FE_DIVBYZERO | FE_INVALID));
  std::fesetenv(FE_DFL_ENV);
}

// A thread ends without detaching, and its stack is put to another use, which loading a library must not disturb.
void abandonThread(JNIEnv* env) {
  constexpr size_t kBytes = 1 << 20;
  void* stack = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const auto attach = [](void* /*unused*/) -> void* {
    void* slot = nullptr;
    REQUIRE(vm->AttachCurrentThreadAsDaemon(&slot, nullptr) == JNI_OK);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  REQUIRE(pthread_attr_init(&attributes) == 0 && pthread_attr_setstack(&attributes, stack, kBytes) == 0);
  REQUIRE(pthread_create(&thread, &attributes, attach, nullptr) == 0 && pthread_join(thread, nullptr) == 0);
  REQUIRE(mmap(stack, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == stack);
  env->CallStaticVoidMethod(guest, env->GetStaticMethodID(guest, "loadLibrary", "()V"));
  REQUIRE(!env->ExceptionCheck() && *static_cast<volatile char*>(stack) == 0);
}

void hookRan(JNIEnv* /*env*/, jclass /*guest*/, jboolean workerFinished) {
  hookRanAfterWorker = workerFinished && vm->DetachCurrentThread() == JNI_ERR;  // Java frames are below this one
}

// Attaches twice over, and each time leaves a monitor for detaching to release.
void visit(int number) {
  for (bool asDaemon : {false, true}) {
    void* slot = nullptr;
    REQUIRE(vm->GetEnv(&slot, JNI_VERSION_10) == JNI_EDETACHED);
    std::string name = "visitor " + std::to_string(number);
    JavaVMAttachArgs arguments{JNI_VERSION_10, name.data(), nullptr};
    REQUIRE((asDaemon ? vm->AttachCurrentThreadAsDaemon(&slot, &arguments)
                      : vm->AttachCurrentThread(&slot, &arguments)) == JNI_OK);
    auto* env = static_cast<JNIEnv*>(slot);
    REQUIRE(vm->AttachCurrentThread(&slot, nullptr) == JNI_OK && slot == env);
    REQUIRE(env->CallStaticBooleanMethod(guest, env->GetStaticMethodID(guest, "visit", "()Z")) == asDaemon);
    REQUIRE(!env->ExceptionCheck() && env->MonitorEnter(guest) == JNI_OK);
    REQUIRE(vm->DetachCurrentThread() == JNI_OK);
  }
}

}  // namespace

int main(int argc, char** argv) {
  REQUIRE(argc == 3);
  void* library = dlopen(argv[1], RTLD_NOW);
  REQUIRE(library != nullptr);
  auto* create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(dlsym(library, "JNI_CreateJavaVM"));
  auto* getCreated = reinterpret_cast<decltype(&JNI_GetCreatedJavaVMs)>(dlsym(library, "JNI_GetCreatedJavaVMs"));

  std::string texts[] = {std::string("-Djava.class.path=") + argv[2], "-Dvisitor=visitor", "-Xnonsense", "vfprintf"};
  JavaVMOption options[] = {{texts[0].data(), nullptr},
                            {texts[1].data(), nullptr},
                            {texts[2].data(), nullptr},
                            {texts[3].data(), reinterpret_cast<void*>(print)}};
  JavaVMInitArgs arguments{JNI_VERSION_10, 4, options, JNI_FALSE};
  void* slot = nullptr;
  JavaVM* other = nullptr;
  jsize count = -1;
  std::signal(SIGTERM, [](int) { wasTerminated = 1; });
  REQUIRE(create(&vm, &slot, &arguments) != JNI_OK && printed == "Unrecognized option: -Xnonsense\n");
  REQUIRE(getCreated(&other, 1, &count) == JNI_OK && count == 0);

  arguments.ignoreUnrecognized = JNI_TRUE;
  REQUIRE(create(&vm, &slot, &arguments) == JNI_OK);
  auto* env = static_cast<JNIEnv*>(slot);
  REQUIRE(create(&other, &slot, &arguments) == JNI_EEXIST);
  REQUIRE(env->GetJavaVM(&other) == JNI_OK && other == vm);
  REQUIRE(env->GetVersion() == JNI_VERSION_10 && vm->GetEnv(&slot, 0x7f0000) == JNI_EVERSION);

  guest = static_cast<jclass>(env->NewGlobalRef(env->FindClass("Guest")));
  REQUIRE(guest != nullptr);
  checkFloatMode(env);
  abandonThread(env);
  std::vector<std::thread> visitors;
  visitors.reserve(kVisitors);
  for (int i = 0; i < kVisitors; i++) visitors.emplace_back(visit, i);
  for (std::thread& visitor : visitors) visitor.join();
  REQUIRE(env->CallStaticIntMethod(guest, env->GetStaticMethodID(guest, "countVisitors", "()I")) == kVisitors);

  JNINativeMethod hook{const_cast<char*>("hookRan"), const_cast<char*>("(Z)V"), reinterpret_cast<void*>(hookRan)};
  REQUIRE(env->RegisterNatives(guest, &hook, 1) == JNI_OK);
  env->CallStaticVoidMethod(guest, env->GetStaticMethodID(guest, "leaveWork", "()V"));
  REQUIRE(!env->ExceptionCheck() && vm->DetachCurrentThread() == JNI_OK);
  REQUIRE(vm->DestroyJavaVM() == JNI_OK && hookRanAfterWorker);
  REQUIRE(getCreated(&other, 1, &count) == JNI_OK && count == 0);
  useStack();
  REQUIRE(std::raise(SIGTERM) == 0 && wasTerminated == 1);
}
