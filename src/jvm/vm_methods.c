/* Method -> ConstMethod -> ConstantPool -> InstanceKlass. The names are Symbols, in the pool and in the class. */
#include "jvm/vm_methods.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/text.h"
#include "jvm/compressed_stream.h"

#define MAX_TABLES (1 << 19)
#define HAS_LINE_NUMBERS 1

static uint16_t short_at(const void *bytes, int offset) {
    uint16_t value;
    memcpy(&value, (const char *)bytes + offset, sizeof value);
    return value;
}

/* The caller frees the copy. NULL on failure. */
static char *read_symbol(struct vm_memory *memory, uintptr_t symbol_field, uint16_t *length) {
    uintptr_t symbol = vm_memory_pointer(memory, symbol_field);
    if (!vm_memory_read(memory, length, symbol + memory->layout->method.symbol_length, sizeof *length))
        return NULL;
    return vm_memory_copy(memory, symbol + memory->layout->method.symbol_body, *length);
}

/* The part that takes one read: a Method and its ConstMethod lie together. */
static bool read_const_method(struct vm_memory *memory, uintptr_t address, struct vm_method *method) {
    const struct method_layout *layout = &memory->layout->method;
    uint64_t header[MAX_METADATA_HEADER / WORD];
    uintptr_t fields = (uintptr_t)header;
    uintptr_t const_method = vm_memory_pointer(memory, address + layout->const_method);
    if (!vm_memory_read(memory, header, const_method, layout->const_method_size_of))
        return false;
    *method = (struct vm_method){
        .code = const_method + layout->const_method_size_of,
        .constants = load_word(fields + layout->constants),
        .code_size = short_at(header, layout->code_size),
        .name_index = short_at(header, layout->name_index),
        .signature_index = short_at(header, layout->signature_index),
    };
    int64_t tables = (int64_t)load_int(fields + layout->size) * WORD - layout->const_method_size_of - method->code_size;
    if (short_at(header, layout->flags) & HAS_LINE_NUMBERS)
        method->tables_size = MIN(tables, MAX_TABLES);
    return tables >= 0;
}

bool vm_method_is_in_place(struct vm_memory *memory, uintptr_t address, const struct vm_method *known) {
    struct vm_method now;
    return read_const_method(memory, address, &now) && now.code == known->code && now.constants == known->constants &&
           now.code_size == known->code_size && now.name_index == known->name_index &&
           now.signature_index == known->signature_index;
}

bool vm_method_read(struct vm_memory *memory, uintptr_t address, struct vm_method *method) {
    const struct method_layout *layout = &memory->layout->method;
    uint64_t header[MAX_METADATA_HEADER / WORD];
    uintptr_t fields = (uintptr_t)header;
    if (!read_const_method(memory, address, method) ||
        !vm_memory_read(memory, header, method->constants, layout->pool_size_of) ||
        MAX(method->name_index, method->signature_index) >= load_int(fields + layout->pool_length))
        return false;
    method->holder = load_word(fields + layout->pool_holder);
    /* Generated classes of one shape get the very addresses of their unloaded forerunners, so the text must count. */
    uint16_t length;
    char *holder = read_symbol(memory, method->holder + layout->class_name, &length);
    if (!holder)
        return false;
    uint64_t parts[] = {hash_bytes(holder, length), method->code,       method->constants,
                        method->code_size,          method->name_index, method->signature_index};
    free(holder);
    method->identity = hash_bytes(parts, sizeof parts);
    return true;
}

static bool read_name(struct vm_memory *memory, uintptr_t symbol_field, struct buffer *out) {
    uint16_t length;
    char *name = read_symbol(memory, symbol_field, &length);
    /* Modified UTF-8 has no NUL, but freed memory mostly does. */
    bool is_text = name && !memchr(name, '\0', length);
    buffer_clear(out);
    if (is_text)
        text_append_modified_utf8(out, (struct text){name, length});
    free(name);
    return is_text && !out->failed;
}

bool vm_method_names(struct vm_memory *memory, const struct vm_method *method, struct method_names *names) {
    const struct method_layout *layout = &memory->layout->method;
    uintptr_t entries = method->constants + layout->pool_size_of;
    if (!read_name(memory, method->holder + layout->class_name, &names->holder) ||
        !read_name(memory, entries + (uintptr_t)method->name_index * WORD, &names->name) ||
        !read_name(memory, entries + (uintptr_t)method->signature_index * WORD, &names->signature))
        return false;
    /* A hidden class is Name+0x... inside the JVM, and Name.0x... to JVMTI and so to other tools. */
    char *suffix = memrchr(names->holder.bytes, '+', names->holder.length);
    if (suffix && strncmp(suffix, "+0x", 3) == 0)
        *suffix = '.';
    return names->signature.bytes[0] == '(';
}

/*
 * The table follows the bytecodes. An entry is a step in bci and line: five and three bits of one byte, or 0xff and two
 * integers. Entries need not be in order.
 */
static int find_line(struct compressed_stream stream, int bci) {
    int64_t entry_bci = 0, entry_line = 0, best_bci = -1, best_line = 0;
    for (uint8_t step = stream_read_byte(&stream); step != 0; step = stream_read_byte(&stream)) {
        if (step == 0xff) {
            entry_bci += stream_read_signed(&stream);
            entry_line += stream_read_signed(&stream);
        } else {
            entry_bci += step >> 3;
            entry_line += step & 7;
        }
        if (entry_bci == bci)
            return (uint16_t)entry_line;
        if (entry_bci < bci && entry_bci >= best_bci) {
            best_bci = entry_bci;
            best_line = entry_line;
        }
    }
    return (uint16_t)best_line;
}

int vm_method_line(struct vm_memory *memory, const struct vm_method *method, int bci) {
    uint8_t *table = vm_memory_copy(memory, method->code + method->code_size, method->tables_size);
    if (!table)
        return 0;
    struct compressed_stream stream = {table, table + method->tables_size, memory->layout->streams_avoid_zero};
    int line = find_line(stream, bci);
    free(table);
    return line;
}
