/* Writes the table in which the handler finds a thread by its tid, `slot_table`. Under the registry's lock. */
#pragma once

#include "threads/thread.h"

/* Makes room for a tid, so that binding it cannot fail. False without memory, or if it is no tid. */
bool tid_table_reserve(int32_t tid);

/* The thread takes the place of any earlier one with its tid. */
void tid_table_bind(struct thread *thread);

/* Tids wander through millions of values, so their pages cannot stay: the last thread on one takes it along. */
void tid_table_unbind(struct thread *thread);
