// The native methods of CriticalSections.java.
#include <jni.h>
#include <unistd.h>

// Swaps the contents of two arrays slowly, inside nested critical sections.
extern "C" JNIEXPORT void Java_CriticalSections_swap(JNIEnv* env, jclass /*type*/, jintArray first, jintArray second) {
  const jsize length = env->GetArrayLength(first);
  auto* left = static_cast<jint*>(env->GetPrimitiveArrayCritical(first, nullptr));
  auto* right = static_cast<jint*>(env->GetPrimitiveArrayCritical(second, nullptr));
  usleep(200);
  for (jsize i = 0; i < length; i++) {
    const jint saved = left[i];
    left[i] = right[i];
    right[i] = saved;
  }
  env->ReleasePrimitiveArrayCritical(second, right, 0);
  env->ReleasePrimitiveArrayCritical(first, left, 0);
}

extern "C" JNIEXPORT jchar Java_CriticalSections_firstCharacter(JNIEnv* env, jclass /*type*/, jstring text) {
  const jchar* characters = env->GetStringCritical(text, nullptr);
  usleep(200);
  const jchar result = characters[0];
  env->ReleaseStringCritical(text, characters);
  return result;
}
