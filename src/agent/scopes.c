#include "agent/scopes.h"

void scopes_adopt(JNIEnv *jni) {
    (void)jni;
}
