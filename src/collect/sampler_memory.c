#include "collect/sampler_memory.h"

#include <sys/mman.h>

#include "signal/safe_read.h"
#include "signal/sampler.h"
#include "signal/stack_capture.h"

#define RING_SIZE (32U << 20)

static size_t memory_size(void) {
    return RING_SIZE + SAMPLER_SCRATCH_COUNT * sampler.scratch_size;
}

bool sampler_memory_allocate(struct error *error) {
    sampler.scratch_size = (stack_capture_size(&sampler.capture) + 4095) & ~(size_t)4095;
    char *memory =
        mmap(NULL, memory_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return error_no_memory(error);
    madvise(memory, memory_size(), MADV_NOHUGEPAGE); /* only the pages that get used should become resident */
    sampler.ring.memory = memory;
    sampler.ring.size = RING_SIZE;
    sampler.scratch = memory + RING_SIZE;
    safe_read_prepare();
    return true;
}

void sampler_memory_free(void) {
    munmap(sampler.ring.memory, memory_size());
}
