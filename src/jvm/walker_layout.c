#include "jvm/walker_layout.h"

#include "arch/arch.h"
#include "jvm/vm_methods.h"
#include "jvm/vm_structs.h"
#include "signal/safe_read.h"

static void load_threads(struct hotspot_layout *layout, struct layout_lookup *lookup) {
    layout->thread.state = layout_offset(lookup, "JavaThread", "_thread_state");
    layout->thread.anchor = layout_offset(lookup, "JavaThread", "_anchor");
    layout->thread.stack_base = layout_offset(lookup, "JavaThread Thread", "_stack_base");
    layout->thread.stack_size = layout_offset(lookup, "JavaThread Thread", "_stack_size");
    layout->thread.in_java = layout_constant(lookup, "_thread_in_Java");
    layout->anchor.sp = layout_offset(lookup, "JavaFrameAnchor", "_last_Java_sp");
    layout->anchor.pc = layout_offset(lookup, "JavaFrameAnchor", "_last_Java_pc");
    layout->anchor.fp = layout_offset(lookup, "JavaFrameAnchor", "_last_Java_fp");
    layout->call_wrapper.anchor = layout_offset(lookup, "JavaCallWrapper", "_anchor");
    layout->call_wrapper.slot = layout_constant(lookup, "frame::entry_frame_call_wrapper_offset");
    layout->call_stub_return = layout_pointer(lookup, "StubRoutines", "_call_stub_return_address");
}

static void load_blobs(struct hotspot_layout *layout, struct layout_lookup *lookup) {
    layout->heap_block.used = layout_offset(lookup, "HeapBlock::Header", "_used");
    layout->heap_block.size_of = layout_size(lookup, "HeapBlock");
    layout->blob.size = layout_offset(lookup, "CodeBlob", "_size");
    layout->blob.header_size = layout_offset(lookup, "CodeBlob", "_header_size");
    layout->blob.frame_size = layout_offset(lookup, "CodeBlob", "_frame_size");
    layout->blob.frame_complete = layout_offset(lookup, "CodeBlob", "_frame_complete_offset");
    layout->blob.size_of = layout_size(lookup, "CodeBlob");
    layout->blob.code_start_is_address = layout_has("CodeBlob", "_code_begin");
    layout->blob.code_start =
        layout_offset(lookup, "CodeBlob", layout->blob.code_start_is_address ? "_code_begin" : "_code_offset");
    layout->nmethod.method = layout_offset(lookup, "nmethod CompiledMethod", "_method");
    layout->nmethod.compile_id = layout_offset(lookup, "nmethod", "_compile_id");
    layout->nmethod.stub_offset = layout_offset(lookup, "nmethod", "_stub_offset");
    layout->nmethod.orig_pc_offset = layout_offset(lookup, "nmethod", "_orig_pc_offset");
    layout->nmethod.size_of = layout_size(lookup, "nmethod");
}

static void add_heap(struct hotspot_layout *layout, struct layout_lookup *lookup, uintptr_t heap) {
    uintptr_t memory = heap + layout_offset(lookup, "CodeHeap", "_memory");
    uintptr_t map = heap + layout_offset(lookup, "CodeHeap", "_segmap");
    int shift = layout_offset(lookup, "CodeHeap", "_log2_segment_size");
    int low = layout_offset(lookup, "VirtualSpace", "_low");
    int high = layout_offset(lookup, "VirtualSpace", "_high");
    int high_boundary = layout_offset(lookup, "VirtualSpace", "_high_boundary");
    if (layout->heap_count == MAX_CODE_HEAPS)
        layout_note_missing(lookup, "CodeCache", "_heaps");
    if (!layout_is_whole(lookup))
        return;
    layout->heaps[layout->heap_count++] = (struct code_heap){
        .start = load_word(memory + low),
        .reserved_end = load_word(memory + high_boundary),
        .end = (const uintptr_t *)(memory + high),
        .segment_map = load_word(map + low),
        .segment_map_end = (const uintptr_t *)(map + high),
        .segment_shift = load_int(heap + shift),
    };
}

static void load_heaps(struct hotspot_layout *layout, struct layout_lookup *lookup) {
    if (vm_static_address("CodeCache", "_heap")) {
        add_heap(layout, lookup, layout_pointer(lookup, "CodeCache", "_heap"));
        return;
    }
    uintptr_t heaps = layout_pointer(lookup, "CodeCache", "_heaps");
    int length = layout_offset(lookup, "GrowableArrayBase GenericGrowableArray", "_len");
    int data = layout_offset(lookup, "GrowableArray<int>", "_data");
    for (int i = 0; layout_is_whole(lookup) && i < load_int(heaps + length); i++)
        add_heap(layout, lookup, load_word(slot_at(load_word(heaps + data), i)));
}

/* The interpreter is a row of codelets, each with its size and a description. */
static void load_interpreter(struct hotspot_layout *layout, struct layout_lookup *lookup) {
    uintptr_t queue = layout_pointer(lookup, "AbstractInterpreter", "_code");
    int buffer = layout_offset(lookup, "StubQueue", "_stub_buffer");
    int used = layout_offset(lookup, "StubQueue", "_queue_end");
    int size = layout_offset(lookup, "InterpreterCodelet", "_size");
    int description = layout_offset(lookup, "InterpreterCodelet", "_description");
    if (!layout_is_whole(lookup))
        return;
    layout->interpreter.start = load_word(queue + buffer);
    layout->interpreter.end = layout->interpreter.start + load_int(queue + used);
    for (uintptr_t start = layout->interpreter.start, end; start < layout->interpreter.end; start = end) {
        end = start + load_int(start + size);
        if (end <= start || end > layout->interpreter.end || layout->interpreter.entry_count == MAX_METHOD_ENTRIES) {
            layout_note_missing(lookup, "InterpreterCodelet", NULL);
            return;
        }
        const char *text = (const char *)load_word(start + description);
        if (text && strstr(text, "method entry point"))
            layout->interpreter.entries[layout->interpreter.entry_count++] =
                (struct method_entry){start, end, arch_find_frame_setup(start, end)};
    }
}

void walker_layout_load(struct hotspot_layout *layout, struct layout_lookup *lookup) {
    int version = layout_java_version(lookup);
    layout->has_continuations = version >= 19;
    layout->blob.has_short_fields = version >= 23;
    layout->slots = arch_frame_slots(version);
    load_threads(layout, lookup);
    load_blobs(layout, lookup);
    load_heaps(layout, lookup);
    load_interpreter(layout, lookup);
}

struct field_finder {
    JNIEnv *jni;
    jobject unsafe;
    jmethodID offset_of;
};

static jclass find_class(JNIEnv *jni, const char *name) {
    return (*jni)->ExceptionCheck(jni) ? NULL : (*jni)->FindClass(jni, name);
}

static bool open_field_finder(struct field_finder *finder, JNIEnv *jni) {
    jclass class = find_class(jni, "jdk/internal/misc/Unsafe");
    jfieldID instance = class ? (*jni)->GetStaticFieldID(jni, class, "theUnsafe", "Ljdk/internal/misc/Unsafe;") : NULL;
    if (!instance)
        return false;
    finder->jni = jni;
    finder->unsafe = (*jni)->GetStaticObjectField(jni, class, instance);
    finder->offset_of = (*jni)->GetMethodID(jni, class, "objectFieldOffset", "(Ljava/lang/Class;Ljava/lang/String;)J");
    return finder->offset_of != NULL;
}

/* After a failure an exception is pending, and later calls do nothing. */
static int field_offset(const struct field_finder *finder, jclass class, const char *field) {
    JNIEnv *jni = finder->jni;
    jstring name = (*jni)->ExceptionCheck(jni) ? NULL : (*jni)->NewStringUTF(jni, field);
    return name ? (int)(*jni)->CallLongMethod(jni, finder->unsafe, finder->offset_of, class, name) : 0;
}

/* A chunk's frames follow its fields, some of which the JVM adds, so only the class knows where. */
static int instance_size(JNIEnv *jni, jclass chunk_class) {
    long layout_helper = vm_field_offset("Klass", "_layout_helper");
    jmethodID any_method = (*jni)->ExceptionCheck(jni) ? NULL : (*jni)->GetMethodID(jni, chunk_class, "isEmpty", "()Z");
    struct vm_method method;
    int32_t size;
    if (layout_helper < 0 || !any_method || !vm_method_read(vm_method_of_id(any_method), &method) ||
        !safe_read(&size, method.holder + layout_helper, sizeof size))
        return 0;
    return size & -WORD;
}

static bool load_references(struct chunk_layout *chunk) {
    const bool *generational = vm_flag_address("ZGenerational"); /* gone since ZGC has no other mode */
    chunk->colored = vm_flag_is_on("UseZGC") && (!generational || *generational);
    chunk->compressed = vm_flag_is_on("UseCompressedOops");
    bool nested = !vm_static_address("CompressedOops", "_base");
    const uintptr_t *base = vm_static_address("CompressedOops", nested ? "_narrow_oop._base" : "_base");
    const int *shift = vm_static_address("CompressedOops", nested ? "_narrow_oop._shift" : "_shift");
    if (!base || !shift)
        return false;
    chunk->heap_base = *base;
    chunk->heap_shift = *shift;
    return true;
}

static bool load_chunk_fields(struct chunk_layout *chunk, JNIEnv *jni) {
    struct field_finder finder;
    if (!open_field_finder(&finder, jni))
        return false;
    jclass continuation = find_class(jni, "jdk/internal/vm/Continuation");
    jclass chunk_class = find_class(jni, "jdk/internal/vm/StackChunk");
    if (!continuation || !chunk_class)
        return false;
    chunk->continuation_tail = field_offset(&finder, continuation, "tail");
    chunk->parent = field_offset(&finder, chunk_class, "parent");
    chunk->size = field_offset(&finder, chunk_class, "size");
    chunk->sp = field_offset(&finder, chunk_class, "sp");
    chunk->bottom = field_offset(&finder, chunk_class, "bottom");
    chunk->frames = instance_size(jni, chunk_class);
    return chunk->frames > 0 && chunk->frames <= MAX_CHUNK_HEADER;
}

void walker_layout_load_chunks(struct hotspot_layout *layout, JNIEnv *jni) {
    if ((*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
        if (load_references(&layout->chunk) && load_chunk_fields(&layout->chunk, jni))
            atomic_store_explicit(&layout->chunk_known, true, memory_order_release);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    (*jni)->ExceptionClear(jni);
}
