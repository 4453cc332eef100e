/* Which events the options ask for: from `event`, `interval` and the option that each event has under its own name. */
#include "options/value.h"

static bool refuse_unknown(struct text name, struct error *error) {
    LOCAL_BUFFER(all);
    for (enum event event = 0; event < EVENT_COUNT; event++)
        for (const struct event_variant *variant = event_types[event].variants; variant->name; variant++)
            buffer_printf(&all, "%s%s", all.length > 0 ? ", " : "", variant->name);
    name = text_prefix(name, 200);
    return error_set(error, STATUS_BAD_OPTION, "event=%.*s is unsupported: choose from %s", (int)name.length,
                     name.bytes, buffer_string(&all));
}

bool event_list_extend(struct event_set *list, struct text names, struct error *error) {
    while (names.length > 0) {
        struct text name = text_trim(text_cut(&names, ','));
        enum event event;
        const struct event_variant *variant = event_variant_named(name, &event);
        if (!variant)
            return refuse_unknown(name, error);
        if (list->of[event].is_on && list->of[event].variant != variant->name)
            return error_set(error, STATUS_BAD_OPTION, "the events %s and %s both sample %s: choose one",
                             list->of[event].variant, variant->name, event_types[event].title);
        event_set_add(list, event, variant->name, 0);
    }
    return true;
}

void options_derive_events(struct options *options) {
    struct event_set *set = &options->events;
    *set = options->event;
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (options->event_intervals[event] != 0 && !set->of[event].is_on)
            event_set_add(set, event, event_types[event].name, 0);
    if (event_set_count(set) == 0) /* only perf can leave the kernel out */
        event_set_add(set, EVENT_CPU, options->alluser ? "cpu" : event_types[EVENT_CPU].variants[0].name, 0);

    for (enum event event = 0; event < EVENT_COUNT; event++) {
        struct event_setting *setting = &set->of[event];
        if (options->event_intervals[event] > 0)
            setting->interval = options->event_intervals[event];
        else if (event == set->main && options->interval > 0)
            setting->interval = options->interval;
        else if (setting->is_on)
            setting->interval = event_types[event].default_interval;
    }
}

void options_resume_events(struct options *options, const struct options *last) {
    enum event main = last->events.main;
    if (!options_given(options, "event"))
        options->event = last->events;
    /* An interval that is given now counts for more than one that is inherited. */
    if (options_given(options, "interval") && !options_given(options, event_types[main].name))
        options->event_intervals[main] = 0;
    options_derive_events(options);
}

bool options_name_events(const struct options *options) {
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (options_given(options, event_types[event].name))
            return true;
    return options_given(options, "event");
}
