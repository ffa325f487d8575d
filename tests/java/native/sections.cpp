// The native methods of OpenSections.java.
#include <jni.h>

extern "C" {

// Adds one to the first element before the action and one after it, all inside one critical section.
JNIEXPORT void Java_OpenSections_around(JNIEnv* env, jclass /*type*/, jintArray array, jobject action) {
  jmethodID run = env->GetMethodID(env->GetObjectClass(action), "run", "()V");
  auto* elements = static_cast<jint*>(env->GetPrimitiveArrayCritical(array, nullptr));
  elements[0]++;
  env->CallVoidMethod(action, run);
  elements[0]++;
  env->ReleasePrimitiveArrayCritical(array, elements, 0);
}

JNIEXPORT jlong Java_OpenSections_open(JNIEnv* env, jclass /*type*/, jintArray array) {
  return reinterpret_cast<jlong>(env->GetPrimitiveArrayCritical(array, nullptr));
}

JNIEXPORT void Java_OpenSections_write(JNIEnv* /*env*/, jclass /*type*/, jlong elements, jint index, jint value) {
  reinterpret_cast<jint*>(elements)[index] = value;
}

JNIEXPORT void Java_OpenSections_close(JNIEnv* env, jclass /*type*/, jintArray array, jlong elements, jint mode) {
  env->ReleasePrimitiveArrayCritical(array, reinterpret_cast<void*>(elements), mode);
}

JNIEXPORT jboolean Java_OpenSections_isCopied(JNIEnv* env, jclass /*type*/, jintArray array) {
  jboolean isCopy = JNI_FALSE;
  env->ReleasePrimitiveArrayCritical(array, env->GetPrimitiveArrayCritical(array, &isCopy), JNI_ABORT);
  return isCopy;
}
}
