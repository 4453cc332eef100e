/*
 * Two kinds of key lead to frames. A compile id is never used twice, so a place in compiled code is resolved once. A
 * Method's address is used again after its class is unloaded, which takes a garbage collection that began after the
 * method last ran. So a known method is checked again when the count of collections has moved, and in full
 * if classes were unloaded.
 */
#include "collect/java_frames.h"

#include "base/map.h"
#include "jvm/asgct.h"
#include "jvm/stub_names.h"
#include "jvm/unloaded_classes.h"
#include "jvm/vm_methods.h"
#include "jvm/vm_scopes.h"

enum {
    MAX_REMEMBERED = 1 << 18
}; /* methods, places or frames; beyond it, all starts afresh */

struct known_method {
    struct vm_method vm;
    jmethodID id;              /* set if JVMTI named it */
    uint64_t unloaded_classes; /* their count when it was last proved alive */
    uint32_t function;
    uint32_t collections; /* when it was last seen to be the same */
    bool recycled;        /* another method had this address before */
};

static ARRAY(struct known_method) methods;
static struct map method_by_address; /* Method* or jmethodID -> index */
static struct map frame_by_site;     /* method index, type, bci -> frame id */
static struct map frames_by_place;   /* compile id, offset -> start and count in place_frames */
static struct map stub_by_pc;        /* -> frame id */
static ARRAY(uint32_t) place_frames;
static struct method_names names;
static struct compiled_place place;

void java_frames_forget(void) {
    ARRAY_FREE(&methods);
    map_free(&method_by_address);
    map_free(&frame_by_site);
    map_free(&frames_by_place);
    map_free(&stub_by_pc);
    ARRAY_FREE(&place_frames);
    buffer_free(&names.holder);
    buffer_free(&names.name);
    buffer_free(&names.signature);
    ARRAY_FREE(&place.scopes);
}

static void limit_memory(void) {
    if (MAX(MAX(methods.count, frame_by_site.count), MAX(frames_by_place.count, stub_by_pc.count)) > MAX_REMEMBERED)
        java_frames_forget();
}

void frame_list_add(struct frame_list *list, uint32_t id) {
    if (list->count == list->capacity)
        list->is_cut = true;
    if (!list->is_cut)
        list->ids[list->count++] = id;
}

void frame_list_add_gap(struct frame_list *list, struct profile *profile, const char *marker) {
    frame_list_add(list, profile_add_marker(profile, marker));
    list->has_gap = true;
}

static void add_java_frame(struct frame_list *list, uint32_t id) {
    if (list->java_count++ == list->java_limit)
        list->is_cut = true;
    frame_list_add(list, id);
}

/* Takes the method's names from `names`. Pointers to known methods hold until the next one is added. */
static struct known_method *remember(struct java_sample sample, uintptr_t key, struct known_method method) {
    method.collections = sample.collections;
    method.function = profile_add_function(sample.profile, FUNCTION_JAVA, text_of_buffer(&names.holder),
                                           text_of_buffer(&names.name), text_of_buffer(&names.signature));
    if (!ARRAY_PUSH(&methods, method) || !map_put(&method_by_address, key, methods.count - 1))
        return NULL;
    return &methods.items[methods.count - 1];
}

static struct known_method *recall(uintptr_t key) {
    const uint64_t *index = map_find(&method_by_address, key);
    return index ? &methods.items[*index] : NULL;
}

/*
 * What is read now is the sampled method if no collection came in between. Otherwise it is doubted where there is
 * reason to: at an address that is known to change hands.
 */
static struct known_method *read_method(struct java_sample sample, uintptr_t address) {
    struct known_method fresh = {.unloaded_classes = unloaded_classes_count()};
    if (!vm_method_read(address, &fresh.vm))
        return NULL;
    uint32_t collections_since = *sample.collections_now - sample.collections;
    if (collections_since > 0)
        fresh.unloaded_classes = UNLOADED_CLASSES_UNKNOWN;
    struct known_method *known = recall(address);
    if (known && known->vm.identity == fresh.vm.identity) {
        if (known->recycled && collections_since > 0)
            return NULL;
        known->collections = sample.collections;
        known->unloaded_classes = fresh.unloaded_classes;
        return known;
    }
    fresh.recycled = known != NULL;
    bool doubted = fresh.recycled && collections_since > 0;
    if (doubted)
        sample.collections--; /* so that the next sample checks again */
    known = vm_method_names(&fresh.vm, &names) ? remember(sample, address, fresh) : NULL;
    return doubted ? NULL : known;
}

static struct known_method *find_method(struct java_sample sample, uintptr_t address) {
    struct known_method *known = recall(address);
    if (known && known->collections == sample.collections)
        return known;
    bool nothing_unloaded = known && known->unloaded_classes != UNLOADED_CLASSES_UNKNOWN &&
                            known->unloaded_classes == unloaded_classes_count();
    if (!nothing_unloaded || known->recycled || !vm_method_is_in_place(address, &known->vm))
        return read_method(sample, address);
    known->collections = sample.collections;
    return known;
}

static uint32_t frame_of(struct profile *profile, const struct known_method *method, enum frame_type type, int bci) {
    uint64_t site = (uint64_t)(method - methods.items) << 32 | (uint64_t)type << 16 | (uint16_t)bci;
    const uint64_t *known = map_find(&frame_by_site, site);
    if (known)
        return (uint32_t)*known;
    int line = method->id ? asgct_method_line(method->id, bci) : vm_method_line(&method->vm, bci);
    uint32_t id = profile_add_frame(profile, (struct frame){method->function, type, line, bci});
    map_put(&frame_by_site, site, id);
    return id;
}

/* -1 if the pointer is not into this method. */
static int bci_of(const struct known_method *method, uint32_t bytecode_pointer) {
    uint32_t bci = bytecode_pointer - (uint32_t)method->vm.code;
    if (bci < method->vm.code_size)
        return (int)bci;
    /* A frame under construction or of a native method has none. JDK 8 stores the index while it collects garbage. */
    if (method->vm.code_size == 0)
        return 0;
    return bytecode_pointer < method->vm.code_size ? (int)bytecode_pointer : -1;
}

static void add_interpreted(struct frame_list *list, struct java_sample sample, const struct raw_frame *frame,
                            uint32_t live_pointer) {
    struct known_method *method = find_method(sample, frame->address);
    if (method && bci_of(method, frame->detail) < 0) /* redefinition frees methods without a collection */
        method = read_method(sample, frame->address);
    int bci = method ? bci_of(method, frame->detail) : -1;
    if (bci < 0) {
        frame_list_add_gap(list, sample.profile, "[unknown_method]");
        return;
    }
    if (live_pointer - (uint32_t)method->vm.code < method->vm.code_size)
        bci = bci_of(method, live_pointer);
    add_java_frame(list, frame_of(sample.profile, method, FRAME_INTERPRETED, bci));
}

/* Appends the place's frames to place_frames. */
static bool resolve_place(struct java_sample sample, const struct raw_frame *frame) {
    if (!vm_scopes_read(frame, &place))
        return false;
    for (size_t i = 0; i < place.scopes.count; i++) {
        const struct known_method *method = find_method(sample, place.scopes.items[i].method);
        enum frame_type type = i + 1 < place.scopes.count ? FRAME_INLINED : place.by_c1 ? FRAME_C1 : FRAME_COMPILED;
        if (!method || !ARRAY_PUSH(&place_frames, frame_of(sample.profile, method, type, place.scopes.items[i].bci)))
            return false;
    }
    return true;
}

static void add_compiled(struct frame_list *list, struct java_sample sample, const struct raw_frame *frame) {
    uint64_t key = (uint64_t)frame->detail << 32 | frame->offset;
    const uint64_t *known = map_find(&frames_by_place, key);
    size_t start = known ? *known >> 32 : place_frames.count;
    if (!known && !resolve_place(sample, frame)) {
        place_frames.count = start;
        frame_list_add_gap(list, sample.profile, "[freed_code]");
        return;
    }
    size_t count = known ? (uint32_t)*known : place_frames.count - start;
    for (size_t i = 0; i < count; i++)
        add_java_frame(list, place_frames.items[start + i]);
    if (!known && !map_put(&frames_by_place, key, start << 32 | count))
        place_frames.count = start;
}

static void add_stub(struct frame_list *list, struct profile *profile, const struct raw_frame *frame) {
    uintptr_t pc = frame->address + frame->offset;
    const uint64_t *known = map_find(&stub_by_pc, pc);
    if (known) {
        frame_list_add(list, (uint32_t)*known);
    } else if (stub_name(frame->address, pc, &names.name)) {
        uint32_t function =
            profile_add_function(profile, FUNCTION_STUB, text_of(""), text_of_buffer(&names.name), text_of(""));
        uint32_t id = profile_add_frame(profile, (struct frame){.function = function, .type = FRAME_NATIVE});
        map_put(&stub_by_pc, pc, id);
        frame_list_add(list, id);
    } else {
        frame_list_add_gap(list, profile, "[freed_code]");
    }
}

void java_frames_add(struct frame_list *list, struct java_sample sample, const struct raw_frame *frames, size_t count) {
    limit_memory();
    for (size_t i = 0; i < count && !list->is_cut; i++) {
        const struct raw_frame *frame = &frames[i];
        if (frame->kind == RAW_COMPILED)
            add_compiled(list, sample, frame);
        else if (frame->kind == RAW_INTERPRETED)
            add_interpreted(list, sample, frame, i > 0 && frame[-1].kind == RAW_LIVE_BYTECODE ? frame[-1].detail : 0);
        else if (frame->kind == RAW_STUB)
            add_stub(list, sample.profile, frame);
        else if (frame->kind == RAW_FROZEN)
            frame_list_add_gap(list, sample.profile, "[frozen_frames]");
    }
}

/* HotSpot never gives a jmethodID to another method, so what one meant is remembered for good. */
static const struct known_method *find_method_by_id(struct java_sample sample, jmethodID id, JNIEnv *jni) {
    const struct known_method *known = id ? recall((uintptr_t)id) : NULL;
    if (known || !id)
        return known;
    struct known_method fresh = {.id = jni ? id : NULL};
    bool named = jni ? asgct_method_names(jni, id, &names)
                     : vm_method_read(vm_method_of_id(id), &fresh.vm) && vm_method_names(&fresh.vm, &names);
    return named ? remember(sample, (uintptr_t)id, fresh) : NULL;
}

void java_frames_add_asgct(struct frame_list *list, struct java_sample sample, const struct asgct_frame *frames,
                           size_t count, JNIEnv *jni) {
    limit_memory();
    for (size_t i = 0; i < count && !list->is_cut; i++) {
        const struct known_method *method = find_method_by_id(sample, frames[i].method_id, jni);
        if (method)
            add_java_frame(list, frame_of(sample.profile, method, FRAME_COMPILED, MAX(frames[i].bci, 0)));
        else
            frame_list_add_gap(list, sample.profile, "[unknown_method]");
    }
}
