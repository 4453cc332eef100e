/* Makes every JVM that the launcher's children start load the agent, through the environment. */
#pragma once

#include "cli/request.h"

/* `options` are the agent's. */
bool injection_export(const struct request *request, const struct buffer *options, struct error *error);
