/* The signal handler, and the one place where samples enter the ring. There is one sampler. */
#pragma once

#include <signal.h>

#include "signal/doorbell.h"
#include "signal/java_name.h"
#include "signal/record.h"
#include "signal/ring.h"
#include "signal/stack_capture.h"

/* Handlers that can walk a stack at the same moment. */
enum {
    SAMPLER_SCRATCH_COUNT = 128
};

struct sampler {
    /* Set while the sampler is off. The memory is the collector's. */
    struct ring ring;
    char *scratch; /* SAMPLER_SCRATCH_COUNT areas */
    size_t scratch_size;
    struct capture_setup capture;
    struct heap_layout heap;
    int wall_signal;
    int64_t shortest_interval;

    struct doorbell doorbell;    /* the collector's */
    atomic_bool collector_dozes; /* it wants to be woken by the next sample */
    atomic_bool on;
    /* Handlers count themselves on one side. Changing sides lets the other fall to 0, however many keep coming. */
    _Atomic uint32_t handlers_running[2];
    _Atomic uint32_t side;
};

extern struct sampler sampler;

void sampler_handle(int signal, siginfo_t *info, void *context);

/* What a thread has done since the last wall tick. */
enum activity {
    ACTIVITY_NONE,
    ACTIVITY_MOSTLY_WAITING,
    ACTIVITY_RUNNING,
};

/* From the wall engine's thread: a wall sample of another thread, with no signal. The slot must be alive. */
void sampler_add_unsignalled(struct thread_slot *slot, int64_t time, uint32_t count, enum record_stack stack,
                             enum activity activity);
