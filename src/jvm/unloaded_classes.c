/* The counts of unloaded classes are among the performance counters that jstat shows. */
#include "jvm/unloaded_classes.h"

#include "arch/hotspot_layout.h"
#include "jvm/layout_lookup.h"

static uintptr_t unloaded, shared_unloaded;

static uintptr_t find_counter(const char *name) {
    struct layout_lookup lookup = {""};
    uintptr_t prologue = layout_pointer(&lookup, "PerfMemory", "_prologue");
    uintptr_t top = layout_pointer(&lookup, "PerfMemory", "_top");
    int first = layout_offset(&lookup, "PerfDataPrologue", "entry_offset");
    int length_field = layout_offset(&lookup, "PerfDataEntry", "entry_length");
    int name_field = layout_offset(&lookup, "PerfDataEntry", "name_offset");
    int data_field = layout_offset(&lookup, "PerfDataEntry", "data_offset");
    if (!layout_is_whole(&lookup))
        return 0;
    /* The counters can be in a file, so nothing in them is trusted. */
    uintptr_t length;
    for (uintptr_t entry = prologue + (uint32_t)load_int(prologue + first); entry + data_field + 4 <= top;
         entry += length) {
        length = (uint32_t)load_int(entry + length_field);
        uintptr_t text = entry + (uint32_t)load_int(entry + name_field);
        uintptr_t data = entry + (uint32_t)load_int(entry + data_field);
        if (length == 0 || text >= top || data + WORD > top)
            break;
        if (strncmp((const char *)text, name, top - text) == 0)
            return data;
    }
    return 0;
}

void unloaded_classes_load(void) {
    unloaded = find_counter("java.cls.unloadedClasses");
    shared_unloaded = find_counter("java.cls.sharedUnloadedClasses");
}

uint64_t unloaded_classes_count(void) {
    if (!unloaded || !shared_unloaded)
        return UNLOADED_CLASSES_UNKNOWN;
    return load_word(unloaded) + load_word(shared_unloaded);
}
