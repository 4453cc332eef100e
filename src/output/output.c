#include "output/output.h"

#include "base/log.h"
#include "output/collapsed.h"
#include "output/firefox/firefox.h"
#include "output/html/html.h"
#include "output/jfr/writer.h"
#include "output/summary/summary.h"
#include "profile/naming.h"

bool output_check_options(const struct options *options, struct error *error) {
    if (options_format(options) == FORMAT_JFR && options->include.count + options->exclude.count > 0)
        log_warn("include and exclude do not apply to JFR; filter chooses threads for it");
    struct naming *naming = options_check_extension(options, error) ? naming_new(options, error) : NULL;
    naming_free(naming);
    return naming != NULL;
}

static bool write_view(const struct view *view, struct buffer *out, struct error *error) {
    enum format format = options_format(view->options);
    switch (format) {
    case FORMAT_COLLAPSED:
        return collapsed_write(view, out) || error_no_memory(error);
    case FORMAT_SUMMARY:
        return summary_write(view, out) || error_no_memory(error);
    case FORMAT_HTML:
        html_write(view, out);
        return true;
    case FORMAT_FIREFOX:
        return firefox_write(view, out, error);
    default:
        return error_set(error, STATUS_BAD_OPTION, "cannot write %s files", format_extension(format));
    }
}

bool output_render(struct profile *profile, const struct options *options, struct buffer *out, struct error *error) {
    enum format format = options_format(options);
    bool has_times = event_set_count(&profile->info.events) > 0 || profile->timeline.points.count > 0;
    if ((format == FORMAT_JFR || format == FORMAT_FIREFOX) && !has_times)
        return error_set(error, STATUS_BAD_OPTION, "a %s file needs times, which collapsed files lack",
                         format_extension(format));
    if (format == FORMAT_JFR)
        return jfr_write(profile, options, out, error);
    struct view view;
    if (!view_open(&view, profile, options, profile->info.events.main, error))
        return false;
    if (view.groups_missed && !options->watch)
        log_warn("no group matched a name: a rule is REGEX or REGEX=>TEMPLATE, and letter case counts");
    timeline_sort(&profile->timeline);
    bool ok = write_view(&view, out, error) && (!out->failed || error_no_memory(error));
    view_close(&view);
    return ok;
}
