/*
 * The constants of one chunk, which events refer to by key. A constant may come before or after its use, so all are
 * listed first and taken apart only when they are needed. One thread at a time, not the handler.
 */
#pragma once

#include "input/jfr/record.h"

enum {
    JFR_MAX_CONSTANTS_SIZE = 1 << 30, /* of all checkpoints of a chunk */
    JFR_MAX_TEXT_SIZE = 512 << 10,    /* of a name or a frame's part, which every pattern is matched against */
};

/* It lies in the value of a map, which spares each look-up a second cache miss. */
struct __attribute__((may_alias)) constant {
    uint32_t offset;  /* in `bytes` */
    uint32_t meaning; /* what its user made of it, or NO_ID */
};

/* Zeroed but for `metadata`. */
struct pools {
    const struct metadata *metadata;
    struct buffer bytes;
    struct map constants[TYPE_POOL_COUNT]; /* by key */
};

/* The cursor is at the fields of a checkpoint. False if it is damaged: the constants before the damage are kept. */
bool pools_add_checkpoint(struct pools *pools, struct cursor checkpoint);

/* NULL when the chunk lacks it. It holds until the next checkpoint is added. */
static inline struct constant *pools_find(const struct pools *pools, enum type_name pool, uint64_t key) {
    return (struct constant *)map_find(&pools->constants[pool], key);
}

/* False if the metadata gives its type no fields. */
bool pools_read(const struct pools *pools, enum type_name pool, const struct constant *constant,
                struct jfr_record *record);

/*
 * Replaces `out` with the text of a field: a string in place, a pooled one, or a symbol. Null, and a field that the
 * type lacks, are empty. False if the chunk lacks the constant, or the file has failed.
 */
bool pools_text(const struct pools *pools, const struct jfr_record *record, enum field_name name, struct buffer *out);

/* Leaves empty pools, fit for the next chunk. */
void pools_free(struct pools *pools);
