/*
 * The tables in which libjvm describes its own types, fields, constants and -XX flags. Look-ups scan the tables, so
 * do them once. Results point into libjvm. Any thread after vm_structs_load, not the handler.
 */
#pragma once

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* False when the JVM is not HotSpot. `vm` is NULL where the JVM has not given one yet. */
bool vm_structs_load(JavaVM *vm);

/* An exported symbol of libjvm, or NULL. */
void *vm_symbol(const char *name);

/* -1 when there is no such field or type. Base classes are not searched. */
long vm_field_offset(const char *type, const char *field);
long vm_type_size(const char *type);

bool vm_field_has_type(const char *type, const char *field, const char *field_type);

/* NULL when there is none. */
void *vm_static_address(const char *type, const char *field);
void *vm_flag_address(const char *flag);

/* Whether a boolean -XX flag exists and is on. */
bool vm_flag_is_on(const char *flag);

/* Whether a -XX flag exists and nobody has set it. */
bool vm_flag_is_default(const char *flag);

/* An int or long constant, or `fallback`. */
int64_t vm_constant(const char *name, int64_t fallback);
