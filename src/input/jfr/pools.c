#include "input/jfr/pools.h"

/* Of two constants with one key the first counts, as it does for the JDK's reader. */
static bool add_constant(struct pools *pools, enum type_name pool, uint64_t key, size_t offset) {
    if (key == MAP_NO_KEY || pools_find(pools, pool, key))
        return true;
    if (!map_put(&pools->constants[pool], key, 0))
        return false;
    *pools_find(pools, pool, key) = (struct constant){(uint32_t)offset, NO_ID};
    return true;
}

bool pools_add_checkpoint(struct pools *pools, struct cursor checkpoint) {
    struct jfr_file *file = pools->metadata->file;
    size_t start = pools->bytes.length;
    size_t size = (size_t)(checkpoint.end - checkpoint.at);
    if (size > JFR_MAX_CONSTANTS_SIZE - start)
        return jfr_file_refuse(file, "constants larger", JFR_MAX_CONSTANTS_SIZE >> 20, " MB");
    buffer_append(&pools->bytes, checkpoint.at, size);
    if (pools->bytes.failed)
        return jfr_file_lacks_memory(file);

    struct cursor cursor = checkpoint;
    cursor_number(&cursor); /* the time */
    cursor_number(&cursor); /* the duration */
    cursor_number(&cursor); /* the distance to the one before */
    cursor_byte(&cursor);   /* flags */
    for (uint64_t pool_count = cursor_number(&cursor); pool_count > 0 && !cursor.failed; pool_count--) {
        const struct declared_type *type = metadata_type(pools->metadata, cursor_number(&cursor));
        if (!type)
            return false;
        for (uint64_t count = cursor_number(&cursor); count > 0 && !cursor.failed; count--) {
            uint64_t key = cursor_number(&cursor);
            size_t offset = start + (size_t)(cursor.at - checkpoint.at);
            record_skip(file, type, &cursor);
            if (!cursor.failed && type->known_as < TYPE_POOL_COUNT && !add_constant(pools, type->known_as, key, offset))
                return jfr_file_lacks_memory(file);
        }
    }
    return !cursor.failed;
}

static struct cursor bytes_of(const struct pools *pools, const struct constant *constant) {
    const uint8_t *bytes = (const uint8_t *)pools->bytes.bytes;
    return (struct cursor){bytes + constant->offset, bytes + pools->bytes.length, false};
}

bool pools_read(const struct pools *pools, enum type_name pool, const struct constant *constant,
                struct jfr_record *record) {
    struct cursor bytes = bytes_of(pools, constant);
    /* Stacks are wanted in no order, and each of their cache lines would be waited for in turn. */
    for (ptrdiff_t ahead = 64; pool == TYPE_STACK_TRACE && ahead < MIN(bytes.end - bytes.at, 512); ahead += 64)
        __builtin_prefetch(bytes.at + ahead);
    return record_read_again(pools->metadata->file, pools->metadata->known[pool], bytes, record);
}

static bool read_string(const struct pools *pools, struct cursor cursor, struct buffer *out) {
    uint64_t key;
    if (cursor_is_pooled_text(cursor, &key)) {
        const struct constant *constant = pools_find(pools, TYPE_STRING, key);
        if (!constant)
            return false;
        cursor = bytes_of(pools, constant);
    }
    cursor_text(&cursor, out);
    return out->failed ? jfr_file_lacks_memory(pools->metadata->file) : !cursor.failed;
}

static bool read_string_field(const struct pools *pools, const struct jfr_record *record, enum field_name name,
                              struct buffer *out) {
    const struct declared_field *field = record_field(record, name);
    if (!field || field->is_array || field->encoding != ENCODING_STRING)
        return true;
    return read_string(pools, record_bytes(record, name), out);
}

bool pools_text(const struct pools *pools, const struct jfr_record *record, enum field_name name, struct buffer *out) {
    buffer_clear(out);
    const struct declared_field *field = record_field(record, name);
    if (!field || !field->is_pooled || !field->type || field->type->known_as >= TYPE_POOL_COUNT)
        return read_string_field(pools, record, name, out);
    enum type_name pool = field->type->known_as;
    uint64_t key = record_number(record, name);
    const struct constant *constant = pools_find(pools, pool, key);
    if (!constant)
        return key == 0;
    if (pool == TYPE_STRING)
        return read_string(pools, bytes_of(pools, constant), out);
    struct jfr_record symbol;
    return pools_read(pools, pool, constant, &symbol) && read_string_field(pools, &symbol, FIELD_STRING, out);
}

void pools_free(struct pools *pools) {
    buffer_free(&pools->bytes);
    for (int pool = 0; pool < TYPE_POOL_COUNT; pool++)
        map_free(&pools->constants[pool]);
}
