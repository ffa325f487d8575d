// host LIBJVM CLASS [OPTION...] runs the class's main method. The tests link it without position independence.
// With OBSTACLE="FROM TO" in its environment, it first maps every free page between those addresses, and readably.
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static void occupy(unsigned long from, unsigned long to) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  if (mmap((void*)from, to - from, PROT_READ, flags, -1, 0) != MAP_FAILED || to - from == 4096) return;
  const unsigned long middle = (from + to) / 2 & ~4095UL;
  occupy(from, middle);
  occupy(middle, to);
}

int main(int count, char** arguments) {
  char* obstacle = getenv("OBSTACLE");
  if (obstacle != NULL) {
    const unsigned long from = strtoul(obstacle, &obstacle, 0);
    occupy(from, strtoul(obstacle, NULL, 0));
  }
  void* library = dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL);
  if (library == NULL) return puts(dlerror()), 2;
  jint (*create)(JavaVM**, JNIEnv**, void*) = dlsym(library, "JNI_CreateJavaVM");
  JavaVMOption options[count];
  for (int i = 3; i < count; i++) options[i - 3] = (JavaVMOption){arguments[i], NULL};
  JavaVMInitArgs settings = {JNI_VERSION_10, count - 3, options, JNI_FALSE};
  JavaVM* vm = NULL;
  JNIEnv* env = NULL;
  if (create(&vm, &env, &settings) != JNI_OK) return 2;
  jclass type = (*env)->FindClass(env, arguments[2]);
  jmethodID method = (*env)->GetStaticMethodID(env, type, "main", "([Ljava/lang/String;)V");
  (*env)->CallStaticVoidMethod(env, type, method, NULL);
  (*env)->ExceptionDescribe(env);
  return (*vm)->DestroyJavaVM(vm);
}
