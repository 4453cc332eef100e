#include "profile/marker.h"

const char *marker_name(enum marker marker) {
#define X(id, name) name,
    static const char *const names[] = {MARKER_TABLE(X)};
#undef X
    return names[marker];
}
