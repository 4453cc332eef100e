/* Reads tagent's own JFR files back, so that a streamed recording can be dumped in any format. Not the handler. */
#pragma once

#include "base/error.h"
#include "output/jfr/recordings.h"
#include "profile/profile.h"

/*
 * Adds the first `length` bytes of the file, which may be growing meanwhile, to `profile`: samples, threads and spans.
 * It leaves profile->info alone.
 */
bool jfr_read(int fd, uint64_t length, struct profile *profile, struct error *error);

/* The same for a profile that is made only of files, whose info it also fills. */
bool jfr_read_with_info(int fd, uint64_t length, struct profile *profile, struct recordings *recordings,
                        struct error *error);
