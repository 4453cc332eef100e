#include "profile/timeline.h"

#include "base/clock.h"

#define FIRST_STEP (10 * NS_PER_MS)
#define LAST_STEP (INT64_C(1) << 60)

static int64_t round_to_step(const struct timeline *timeline, int64_t time) {
    if (timeline->step == 0)
        return time;
    return time <= timeline->origin ? timeline->origin : time - (time - timeline->origin) % timeline->step;
}

/* A tally belongs to one thread, so its points are in order: each can only merge with the one before it. */
static void merge_points(struct timeline *timeline, uint32_t *last_point_of_tally) {
    struct timeline_point *points = timeline->points.items;
    size_t kept = 0;
    for (size_t i = 0; i < timeline->points.count; i++) {
        struct timeline_point point = points[i];
        point.time = round_to_step(timeline, point.time);
        size_t last = last_point_of_tally[point.tally];
        if (last < kept && points[last].tally == point.tally && points[last].time == point.time &&
            points[last].count <= UINT32_MAX - point.count) {
            points[last].count += point.count;
        } else {
            last_point_of_tally[point.tally] = (uint32_t)kept;
            points[kept++] = point;
        }
    }
    timeline->points.count = kept;
}

static bool make_room(struct timeline *timeline) {
    size_t limit = MAX(TIMELINE_MAX_POINTS, 2 * (size_t)timeline->tally_count);
    if (timeline->points.count < limit)
        return true;
    uint32_t *last_point_of_tally = calloc(timeline->tally_count, sizeof *last_point_of_tally);
    if (!last_point_of_tally)
        return false;
    timeline->step = MAX(timeline->step, FIRST_STEP);
    merge_points(timeline, last_point_of_tally);
    while (timeline->points.count > limit - limit / 4 && timeline->step < LAST_STEP) {
        timeline->step *= 2;
        merge_points(timeline, last_point_of_tally);
    }
    free(last_point_of_tally);
    return true;
}

void timeline_add(struct timeline *timeline, int64_t time, uint32_t tally, uint64_t count) {
    if (timeline->points.count == 0)
        timeline->origin = time;
    timeline->tally_count = MAX(timeline->tally_count, tally + 1);
    if (count > UINT32_MAX || !make_room(timeline) ||
        !ARRAY_PUSH(&timeline->points, (struct timeline_point){round_to_step(timeline, time), tally, (uint32_t)count}))
        timeline->dropped += count;
}

static int compare_points(const void *left, const void *right) {
    const struct timeline_point *a = left;
    const struct timeline_point *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->tally > b->tally) - (a->tally < b->tally);
}

void timeline_sort(struct timeline *timeline) {
    if (timeline->points.count > 0)
        qsort(timeline->points.items, timeline->points.count, sizeof *timeline->points.items, compare_points);
}

bool timeline_copy(struct timeline *to, const struct timeline *from) {
    *to = (struct timeline){
        .step = from->step, .origin = from->origin, .tally_count = from->tally_count, .dropped = from->dropped};
    return ARRAY_COPY(&to->points, &from->points);
}

void timeline_free(struct timeline *timeline) {
    ARRAY_FREE(&timeline->points);
}
