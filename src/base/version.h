/* The release's number. The Makefile reads it from here. */
#pragma once

#define TAGENT_VERSION "0.1.0"
