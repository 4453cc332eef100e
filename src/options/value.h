/* One option's value: from its text into its field. For the files of this folder, and the launcher's own flags. */
#pragma once

#include "options/options.h"
#include "options/table.h"

/* Whether the option string itself had the option. */
bool option_row_given(const struct options *options, const struct option_row *row);

/* For a row whose kind is a number, a size or a length of time. */
bool option_parse_number(const struct option_row *row, const char *value, int64_t *number, struct error *error);

/* `value` is NULL for a bare name. Strings are borrowed. */
bool option_store_value(struct options *options, const struct option_row *row, const char *value, struct error *error);
