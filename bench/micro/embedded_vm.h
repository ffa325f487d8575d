// Runs the methods of Micro.java under Google Benchmark, in the image's libjvm.so. Arguments that are not Google
// Benchmark's go to the VM:  build/bench/dispatch --benchmark_filter=fields -XX:TosRegisters=0
#pragma once

#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <jni.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace tosca::bench {

inline JNIEnv* env;
inline jclass micro;

[[noreturn]] inline void fail(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  if (env != nullptr && env->ExceptionCheck()) env->ExceptionDescribe();
  std::exit(1);
}

inline jlong callMicro(const char* name, jint count) {
  jmethodID method = env->GetStaticMethodID(micro, name, "(I)J");
  jlong result = method != nullptr ? env->CallStaticLongMethod(micro, method, count) : 0;
  if (env->ExceptionCheck()) fail(name);
  return result;
}

// The time of one round of a loop.
inline void loop(benchmark::State& state, const char* name) {
  constexpr jint kRounds = 1 << 18;
  while (state.KeepRunningBatch(kRounds)) callMicro(name, kRounds);
}

// The time of the slowest among the first calls of a new method: the one in which the VM works on it.
inline void slowestCall(benchmark::State& state, jint calls) {
  while (state.KeepRunning()) state.SetIterationTime(static_cast<double>(callMicro("slowestCall", calls)) / 1e9);
}

inline int runBenchmarks(int count, char** arguments, std::vector<const char*> texts) {
  benchmark::Initialize(&count, arguments);
  // The shell gets the paths as variables, so that any character may be in them.
  setenv("JDK", TOSCA_JDK_HOME, 1);
  setenv("SOURCES", TOSCA_SOURCE "/bench/micro", 1);
  setenv("CLASSES", TOSCA_IMAGE "/../bench_classes/micro", 1);
  if (std::system(R"("$JDK/bin/javac" -d "$CLASSES" "$SOURCES"/*.java)") != 0) fail("javac failed");

  texts.push_back("-Djava.class.path=" TOSCA_IMAGE "/../bench_classes/micro");
  texts.insert(texts.end(), arguments + 1, arguments + count);
  std::vector<JavaVMOption> options(texts.size());
  for (size_t i = 0; i < texts.size(); i++) options[i].optionString = const_cast<char*>(texts[i]);
  JavaVMInitArgs given{JNI_VERSION_10, static_cast<jint>(options.size()), options.data(), JNI_FALSE};

  void* library = dlopen(TOSCA_IMAGE "/lib/server/libjvm.so", RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) fail(dlerror());
  auto* create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(dlsym(library, "JNI_CreateJavaVM"));
  JavaVM* vm = nullptr;
  if (create(&vm, reinterpret_cast<void**>(&env), &given) != JNI_OK) fail("Could not create the VM");
  micro = env->FindClass("Micro");
  if (micro == nullptr) fail("Could not load Micro");
  return benchmark::RunSpecifiedBenchmarks() != 0 ? 0 : 1;
}

}  // namespace tosca::bench
