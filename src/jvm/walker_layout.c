#include "jvm/walker_layout.h"

#include "arch/arch.h"
#include "jvm/fields.h"
#include "jvm/heap_layout.h"
#include "jvm/vm_methods.h"
#include "jvm/vm_structs.h"

#define CHUNK_CLASS "jdk/internal/vm/StackChunk"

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

/* The walker can do without. */
static void load_deoptimization(struct hotspot_layout *layout) {
    struct layout_lookup lookup = {0};
    layout->deoptimization.current = layout_offset(&lookup, "JavaThread", "_vframe_array_head");
    layout->deoptimization.old_frame = layout_offset(&lookup, "vframeArray", "_original");
    layout->deoptimization.caller = layout_offset(&lookup, "vframeArray", "_caller");
    layout->deoptimization.compile_level = layout_offset(&lookup, "nmethod", "_comp_level");
    layout->deoptimization.is_known =
        layout_is_whole(&lookup) && layout->deoptimization.caller > layout->deoptimization.old_frame;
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
    load_deoptimization(layout);
    load_heaps(layout, lookup);
    load_interpreter(layout, lookup);
}

/* A chunk's frames follow its fields, some of which the JVM adds, so only the class knows where. */
static int chunk_header_size(struct vm_memory *memory, JNIEnv *jni) {
    long layout_helper = vm_field_offset("Klass", "_layout_helper");
    jclass class = (*jni)->FindClass(jni, CHUNK_CLASS);
    if (layout_helper < 0 || !class)
        return 0;
    jmethodID any_method = (*jni)->GetMethodID(jni, class, "isEmpty", "()Z");
    (*jni)->DeleteLocalRef(jni, class);
    struct vm_method method;
    if (!any_method || !vm_method_read(memory, vm_memory_pointer(memory, (uintptr_t)any_method), &method))
        return 0;
    int32_t size;
    if (!vm_memory_read(memory, &size, method.holder + layout_helper, sizeof size))
        return 0;
    return size & -WORD;
}

void walker_layout_load_chunks(struct vm_memory *memory, struct hotspot_layout *layout, JNIEnv *jni) {
    struct chunk_layout *chunk = &layout->chunk;
    chunk->continuation_tail = field_offset(jni, "jdk/internal/vm/Continuation", "tail", "L" CHUNK_CLASS ";");
    chunk->parent = field_offset(jni, CHUNK_CLASS, "parent", "L" CHUNK_CLASS ";");
    chunk->size = field_offset(jni, CHUNK_CLASS, "size", "I");
    chunk->sp = field_offset(jni, CHUNK_CLASS, "sp", "I");
    chunk->bottom = field_offset(jni, CHUNK_CLASS, "bottom", "I");
    chunk->frames = chunk_header_size(memory, jni);
    (*jni)->ExceptionClear(jni);
    bool has_fields = chunk->continuation_tail && chunk->parent && chunk->size && chunk->sp && chunk->bottom;
    if (!has_fields || chunk->frames <= 0 || chunk->frames > MAX_CHUNK_HEADER)
        return;
    if (heap_layout_learn_references(&chunk->references))
        atomic_store_explicit(&layout->chunk_known, true, memory_order_release); /* with frozen_frames.c's acquire */
}
