// The native methods of NativeMonitors.java.
#include <jni.h>

extern "C" JNIEXPORT void Java_NativeMonitors_enter(JNIEnv* env, jclass /*type*/, jobject lock) {
  env->MonitorEnter(lock);
}
extern "C" JNIEXPORT void Java_NativeMonitors_exit(JNIEnv* env, jclass /*type*/, jobject lock) {
  env->MonitorExit(lock);
}
