/* A small profile with every kind of frame and name, and rendering for the targets that get as far as a profile. */
#pragma once

#include "fuzz.h"
#include "profile/profile.h"

/* Its first Java thread has this name. The caller frees it. */
struct profile *sample_profile(struct text name);

/* Replaces `out`. The options must be sound; the result tells whether the format took the profile. */
bool render(struct profile *profile, const char *option_text, struct buffer *out);

/* In one of the formats, with options that shape frames and names. `choice` is any number. */
void render_somehow(struct profile *profile, size_t choice);
