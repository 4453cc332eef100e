/* The release's number. The Makefile reads it from here. */
#pragma once

#define TAGENT_VERSION "0.1.0"

/* The name of an empty mapping by which the launcher finds the agent in a JVM, whatever its file is called. */
#define AGENT_MARK "tagent-agent"
