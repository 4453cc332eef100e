#include "jvm/layout_lookup.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "jvm/vm_structs.h"

void layout_note_missing(struct layout_lookup *lookup, const char *type, const char *field) {
    if (layout_is_whole(lookup))
        snprintf(lookup->missing, sizeof lookup->missing, "%.*s%s%s", (int)strcspn(type, " "), type, field ? "::" : "",
                 field ? field : "");
}

static long find_offset(const char *types, const char *field) {
    long offset = -1;
    while (offset < 0 && *types) {
        char type[64];
        size_t length = strcspn(types, " ");
        snprintf(type, sizeof type, "%.*s", (int)length, types);
        offset = vm_field_offset(type, field);
        types += length + (types[length] == ' ');
    }
    return offset;
}

bool layout_has(const char *types, const char *field) {
    return find_offset(types, field) >= 0;
}

int layout_offset(struct layout_lookup *lookup, const char *types, const char *field) {
    long offset = find_offset(types, field);
    if (offset < 0)
        layout_note_missing(lookup, types, field);
    return (int)offset;
}

int layout_size(struct layout_lookup *lookup, const char *type) {
    long size = vm_type_size(type);
    if (size < 0)
        layout_note_missing(lookup, type, NULL);
    return (int)size;
}

int layout_constant(struct layout_lookup *lookup, const char *name) {
    int64_t value = vm_constant(name, INT_MIN);
    if (value == INT_MIN)
        layout_note_missing(lookup, name, NULL);
    return (int)value;
}

uintptr_t layout_pointer(struct layout_lookup *lookup, const char *type, const char *field) {
    const uintptr_t *address = vm_static_address(type, field);
    if (address && *address)
        return *address;
    layout_note_missing(lookup, type, field);
    return 0;
}

int layout_java_version(struct layout_lookup *lookup) {
    enum {
        NEWEST_KNOWN = 25
    };
    /* JDK 8's HotSpot calls itself 25, and is the last without a security version. */
    const int *major = vm_static_address("Abstract_VM_Version", "_vm_major_version");
    int version = !major ? 0 : vm_static_address("Abstract_VM_Version", "_vm_security_version") ? *major : 8;
    /* Not all that the walker relies on is in the tables, so a newer release is unknown even if they look right. */
    if (version == 0 || version > NEWEST_KNOWN)
        layout_note_missing(lookup, "release", NULL);
    return version;
}

bool layout_release_is_known(void) {
    struct layout_lookup lookup = {0};
    layout_java_version(&lookup);
    return layout_is_whole(&lookup);
}
