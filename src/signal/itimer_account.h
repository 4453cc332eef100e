/* Keeps each thread's cpu_ledger while itimer runs, and turns what it says into samples. Any context. */
#pragma once

#include "signal/thread_slot.h"

/* Before the first account of a recording is opened. */
void itimer_accounts_reset(void);

void itimer_account_open(struct thread_slot *slot, int64_t interval);

/* For the thread's own handler: how many intervals its signal stands for. `slot` may be NULL. */
uint32_t itimer_account_weigh(struct thread_slot *slot);

/* Notes a signal that was counted for "unknown thread", so that its real thread does not count it again. */
void itimer_account_note_stray(void);

/* These three settle the thread's task: for a profile that is written, before a rename, and at the end. */
void itimer_account_flush(struct thread_slot *slot);
void itimer_account_end_task(struct thread_slot *slot, int64_t now);
void itimer_account_close(struct thread_slot *slot);
