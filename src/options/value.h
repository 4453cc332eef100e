/* Turns the text of one option's value into its field. For the files of this folder. */
#pragma once

#include "options/options.h"
#include "options/table.h"

/* `value` is NULL for a bare name. Strings are borrowed. */
bool option_store_value(struct options *options, const struct option_row *row, const char *value, struct error *error);
