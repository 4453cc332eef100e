/*
 * An nmethod has a sorted array of PcDescs. Each leads to a chain of scopes in a compressed stream, and each scope
 * names its method by an index into the nmethod's metadata.
 */
#include "jvm/vm_scopes.h"

#include "jvm/compressed_stream.h"

enum {
    MAX_PC_DESCS_SIZE = 1 << 24,
    MAX_INLINE_DEPTH = 1024,
    SCOPE_HEAD_SIZE = 15, /* three integers */
    HIGHEST_C1_LEVEL = 3,
};

struct debug_info {
    uintptr_t pcs, pcs_end, scopes, metadata, code;
};

/* `header` is a copy of the start of `nmethod`. */
static struct debug_info locate_debug_info(const struct vm_layout *vm, uintptr_t nmethod, uintptr_t header) {
    const struct scope_layout *layout = &vm->scopes;
    uintptr_t base = layout->immutable_data >= 0 ? load_word(header + layout->immutable_data) : nmethod;
    uintptr_t code_start = header + vm->walker.blob.code_start;
    struct debug_info info = {
        .pcs = base + load_int(header + layout->pcs_offset),
        .pcs_end = base + load_int(header + layout->pcs_end_offset),
        .scopes = layout->scopes_offset >= 0 ? base + load_int(header + layout->scopes_offset)
                                             : load_word(header + layout->scopes_address),
        .code = vm->walker.blob.code_start_is_address ? load_word(code_start) : nmethod + load_int(code_start),
    };
    if (layout->mutable_data >= 0)
        info.metadata = load_word(header + layout->mutable_data) + load_int(header + layout->relocation_size);
    else if (layout->data_offset >= 0)
        info.metadata =
            nmethod + load_int(header + layout->data_offset) + (uint16_t)load_int(header + layout->metadata_offset);
    else
        info.metadata = nmethod + load_int(header + layout->metadata_offset);
    return info;
}

/* A PcDesc describes the code that ends at its pc. Gives 0 for code without a scope. */
static uint32_t find_scope(struct vm_memory *memory, const struct debug_info *info, uintptr_t pc) {
    const struct scope_layout *layout = &memory->layout->scopes;
    size_t size = info->pcs_end - info->pcs;
    char *descs = size <= MAX_PC_DESCS_SIZE ? vm_memory_copy(memory, info->pcs, size) : NULL;
    if (!descs)
        return 0;
    size_t count = size / layout->pc_desc_size;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        uintptr_t desc = (uintptr_t)descs + middle * layout->pc_desc_size;
        if (load_int(desc + layout->pc_desc_pc) < (intptr_t)(pc - info->code))
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t scope = low < count ? load_int((uintptr_t)descs + low * layout->pc_desc_size + layout->pc_desc_scope) : 0;
    free(descs);
    return scope;
}

static bool read_scopes(struct vm_memory *memory, const struct debug_info *info, uint32_t offset,
                        struct compiled_place *place) {
    while (offset != 0) {
        uint8_t head[SCOPE_HEAD_SIZE];
        if (place->scopes.count == MAX_INLINE_DEPTH ||
            !vm_memory_read(memory, head, info->scopes + offset, sizeof head))
            return false;
        struct compressed_stream stream = {head, head + sizeof head, memory->layout->streams_avoid_zero};
        offset = stream_read_unsigned(&stream);
        uintptr_t method_number = stream_read_unsigned(&stream);
        uint32_t bci_plus_one = stream_read_unsigned(&stream); /* 0 is the entry of a synchronized method */
        struct scope scope = {.bci = bci_plus_one == 0 ? 0 : (uint16_t)(bci_plus_one - 1)};
        scope.method = vm_memory_pointer(memory, info->metadata + (method_number - 1) * WORD);
        if (!scope.method || !ARRAY_PUSH(&place->scopes, scope))
            return false;
    }
    return true;
}

static bool is_same_code(struct vm_memory *memory, const struct raw_frame *frame) {
    uint32_t id;
    return vm_memory_read(memory, &id, frame->address + memory->layout->walker.nmethod.compile_id, sizeof id) &&
           id == frame->detail;
}

bool vm_scopes_read(struct vm_memory *memory, const struct raw_frame *frame, struct compiled_place *place) {
    uint64_t copy[MAX_NMETHOD_HEADER / WORD] = {0};
    uintptr_t header = (uintptr_t)copy;
    if (!vm_memory_read(memory, copy, frame->address, memory->layout->walker.nmethod.size_of) ||
        !is_same_code(memory, frame))
        return false;
    uint8_t level = load_byte(header + memory->layout->scopes.level);
    place->by_c1 = level > 0 && level <= HIGHEST_C1_LEVEL;
    place->is_osr = load_int(header + memory->layout->scopes.entry_bci) >= 0;
    place->scopes.count = 0;

    struct debug_info info = locate_debug_info(memory->layout, frame->address, header);
    struct scope own = {.method = load_word(header + memory->layout->walker.nmethod.method)};
    uint32_t innermost = frame->offset > 0 ? find_scope(memory, &info, frame->address + frame->offset) : 0;
    bool is_read = read_scopes(memory, &info, innermost, place);
    /* Freed debug information is unlikely to lead back to the nmethod's own method. */
    if (!is_read || place->scopes.count == 0 || place->scopes.items[place->scopes.count - 1].method != own.method) {
        place->scopes.count = 0;
        if (!ARRAY_PUSH(&place->scopes, own))
            return false;
    }
    return own.method != 0 && is_same_code(memory, frame);
}
