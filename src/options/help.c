#include <stdio.h>

#include "options/options.h"
#include "options/table.h"

static const char *const section_titles[SECTION_COUNT] = {
    "Commands", "What is recorded", "Formats", "What is written", "Messages",
};

static void append_row(struct buffer *out, const struct option_row *row, bool markdown) {
    char usage[64];
    if (!row->placeholder)
        snprintf(usage, sizeof usage, "%s", row->name);
    else
        snprintf(usage, sizeof usage, row->bare ? "%s[=%s]" : "%s=%s", row->name, row->placeholder);
    buffer_printf(out, markdown ? "| `%s` | " : "  %-18s ", usage);
    for (const char *at = row->help; *at; at++)
        if (markdown || *at != '`')
            buffer_append_byte(out, *at);
    if (row->range)
        buffer_printf(out, " Range: %s.", row->range);
    buffer_append_string(out, markdown ? " |\n" : "\n");
}

void options_help(struct buffer *out, bool markdown) {
    for (enum option_section section = 0; section < SECTION_COUNT; section++) {
        buffer_printf(out, markdown ? "%s## %s\n\n| Option | Meaning |\n|---|---|\n" : "%s%s:\n", section ? "\n" : "",
                      section_titles[section]);
        for (size_t i = 0; i < option_row_count; i++)
            if (option_rows[i].section == section)
                append_row(out, &option_rows[i], markdown);
    }
}
