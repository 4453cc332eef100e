/* Learns how ZGC colours references, and where it notes the objects that it moves. Any thread, not the handler. */
#pragma once

#include "signal/zgc_forwarding.h"

/* For a JVM that runs ZGC. False when its tables are not as expected. */
bool zgc_layout_learn_colours(struct reference_layout *layout);

/* After that. It leaves `zgc` alone unless all of it was found. */
void zgc_layout_learn_forwarding(const struct reference_layout *references, struct zgc_forwarding *zgc);
