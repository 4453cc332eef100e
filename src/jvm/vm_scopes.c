/*
 * An nmethod has a sorted array of PcDescs. Each leads to a chain of scopes in a compressed stream, and each scope
 * names its method by an index into the nmethod's metadata.
 */
#include "jvm/vm_scopes.h"

#include "jvm/compressed_stream.h"
#include "jvm/vm_structs.h"

enum {
    MAX_NMETHOD_HEADER = 512,
    MAX_PC_DESCS_SIZE = 1 << 24,
    MAX_INLINE_DEPTH = 1024,
    SCOPE_HEAD_SIZE = 15, /* three integers */
    HIGHEST_C1_LEVEL = 3,
};

/* A field that this release lacks is -1. */
static struct {
    const struct hotspot_layout *walker;
    int level;
    int immutable_data;                /* since JDK 23, debug information is outside the code cache */
    int mutable_data, relocation_size; /* since JDK 25, so is metadata */
    int metadata_offset, data_offset;
    int pcs_offset, pcs_end_offset, scopes_offset, scopes_address;
    int pc_desc_size, pc_desc_pc, pc_desc_scope;
    int version;
} layout;

struct debug_info {
    uintptr_t pcs, pcs_end, scopes, metadata, code;
};

static int offset_if(bool present, struct layout_lookup *lookup, const char *types, const char *field) {
    return present ? layout_offset(lookup, types, field) : -1;
}

void vm_scopes_load(const struct hotspot_layout *walker, struct layout_lookup *lookup) {
    bool immutable = layout_has("nmethod", "_immutable_data");
    bool mutable = layout_has("CodeBlob", "_mutable_data");
    bool scopes_by_offset = layout_has("nmethod", "_scopes_data_offset");
    layout.walker = walker;
    layout.version = layout_java_version(lookup);
    layout.level = layout_offset(lookup, "nmethod", "_comp_level");
    layout.immutable_data = offset_if(immutable, lookup, "nmethod", "_immutable_data");
    layout.mutable_data = offset_if(mutable, lookup, "CodeBlob", "_mutable_data");
    layout.relocation_size = offset_if(mutable, lookup, "CodeBlob", "_relocation_size");
    layout.metadata_offset = offset_if(!mutable, lookup, "nmethod", "_metadata_offset");
    layout.data_offset = offset_if(immutable && !mutable, lookup, "CodeBlob", "_data_offset");
    layout.pcs_offset = layout_offset(lookup, "nmethod", "_scopes_pcs_offset");
    layout.pcs_end_offset =
        layout_offset(lookup, "nmethod", immutable ? "_scopes_data_offset" : "_dependencies_offset");
    layout.scopes_offset = offset_if(scopes_by_offset, lookup, "nmethod", "_scopes_data_offset");
    layout.scopes_address = offset_if(!scopes_by_offset, lookup, "CompiledMethod", "_scopes_data_begin");
    layout.pc_desc_size = layout_size(lookup, "PcDesc");
    layout.pc_desc_pc = layout_offset(lookup, "PcDesc", "_pc_offset");
    layout.pc_desc_scope = layout_offset(lookup, "PcDesc", "_scope_decode_offset");
    if (walker->nmethod.size_of + WORD > MAX_NMETHOD_HEADER)
        layout_note_missing(lookup, "nmethod", NULL);
}

/* `header` is a copy of the start of `nmethod`. */
static struct debug_info locate_debug_info(uintptr_t nmethod, uintptr_t header) {
    uintptr_t base = layout.immutable_data >= 0 ? load_word(header + layout.immutable_data) : nmethod;
    uintptr_t code_start = header + layout.walker->blob.code_start;
    struct debug_info info = {
        .pcs = base + load_int(header + layout.pcs_offset),
        .pcs_end = base + load_int(header + layout.pcs_end_offset),
        .scopes = layout.scopes_offset >= 0 ? base + load_int(header + layout.scopes_offset)
                                            : load_word(header + layout.scopes_address),
        .code = layout.walker->blob.code_start_is_address ? load_word(code_start) : nmethod + load_int(code_start),
    };
    if (layout.mutable_data >= 0)
        info.metadata = load_word(header + layout.mutable_data) + load_int(header + layout.relocation_size);
    else if (layout.data_offset >= 0)
        info.metadata =
            nmethod + load_int(header + layout.data_offset) + (uint16_t)load_int(header + layout.metadata_offset);
    else
        info.metadata = nmethod + load_int(header + layout.metadata_offset);
    return info;
}

/* A PcDesc describes the code that ends at its pc. Gives 0 for code without a scope. */
static uint32_t find_scope(struct vm_memory *memory, const struct debug_info *info, uintptr_t pc) {
    size_t size = info->pcs_end - info->pcs;
    char *descs = size <= MAX_PC_DESCS_SIZE ? vm_memory_copy(memory, info->pcs, size) : NULL;
    if (!descs)
        return 0;
    size_t count = size / layout.pc_desc_size;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        uintptr_t desc = (uintptr_t)descs + middle * layout.pc_desc_size;
        if (load_int(desc + layout.pc_desc_pc) < (intptr_t)(pc - info->code))
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t scope = low < count ? load_int((uintptr_t)descs + low * layout.pc_desc_size + layout.pc_desc_scope) : 0;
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
        struct compressed_stream stream = {head, head + sizeof head, layout.version >= 20};
        offset = stream_read_unsigned(&stream);
        uintptr_t method_number = stream_read_unsigned(&stream);
        uint32_t bci_plus_one = stream_read_unsigned(&stream); /* 0 is the entry of a synchronized method */
        struct scope scope = {.bci = bci_plus_one == 0 ? 0 : (uint16_t)(bci_plus_one - 1)};
        if (!vm_memory_read(memory, &scope.method, info->metadata + (method_number - 1) * WORD, WORD) ||
            !ARRAY_PUSH(&place->scopes, scope))
            return false;
    }
    return true;
}

static bool is_same_code(struct vm_memory *memory, const struct raw_frame *frame) {
    uint32_t id;
    return vm_memory_read(memory, &id, frame->address + layout.walker->nmethod.compile_id, sizeof id) &&
           id == frame->detail;
}

bool vm_scopes_read(struct vm_memory *memory, const struct raw_frame *frame, struct compiled_place *place) {
    uint64_t copy[MAX_NMETHOD_HEADER / WORD] = {0};
    uintptr_t header = (uintptr_t)copy;
    if (!vm_memory_read(memory, copy, frame->address, layout.walker->nmethod.size_of) || !is_same_code(memory, frame))
        return false;
    uint8_t level = load_byte(header + layout.level);
    place->by_c1 = level > 0 && level <= HIGHEST_C1_LEVEL;
    place->scopes.count = 0;

    struct debug_info info = locate_debug_info(frame->address, header);
    struct scope own = {.method = load_word(header + layout.walker->nmethod.method)};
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

void vm_scopes_request_detail(void) {
    bool *enabled = vm_flag_address("DebugNonSafepoints");
    if (enabled && vm_flag_is_default("DebugNonSafepoints"))
        *enabled = true;
}
