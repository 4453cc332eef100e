#include "base/counters.h"

const struct counter_info counter_info[COUNTER_COUNT] = {
#define X(id, name, is_loss, meaning) {name, is_loss, meaning},
    COUNTER_TABLE(X)
#undef X
};

_Atomic uint64_t counter_values[COUNTER_COUNT];

void counters_read(uint64_t values[COUNTER_COUNT]) {
    for (int i = 0; i < COUNTER_COUNT; i++)
        values[i] = atomic_load_explicit(&counter_values[i], memory_order_relaxed);
}

void counters_write(const uint64_t values[COUNTER_COUNT]) {
    for (int i = 0; i < COUNTER_COUNT; i++)
        atomic_store_explicit(&counter_values[i], values[i], memory_order_relaxed);
}
