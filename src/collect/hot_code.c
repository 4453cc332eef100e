#include "collect/hot_code.h"

#include "jvm/vm_methods.h"

static bool read_class(struct vm_memory *memory, struct scope scope, struct method_names *names) {
    struct vm_method method;
    return vm_method_read(memory, scope.method, &method) && vm_method_names(memory, &method, names);
}

/* The JVM refuses to replace the classes that it generates, or on JDK 8 crashes. */
static bool is_generated(const char *name) {
    return strstr(name, ".0x") || strstr(name, "$$Lambda") || strstr(name, "/LambdaForm$");
}

/* Code depends on every method in it. The outermost class is the likeliest to be inlined nowhere else. */
static void note_place(struct hot_code *hot, struct vm_memory *memory, const struct compiled_place *place,
                       bool is_coarse) {
    struct method_names names = {0};
    const struct buffer *name = &names.holder;
    if (place->is_osr && read_class(memory, place->scopes.items[place->scopes.count - 1], &names))
        interner_add(&hot->looping, name->bytes, name->length);
    for (size_t i = place->scopes.count; is_coarse && i-- > 0;) {
        if (read_class(memory, place->scopes.items[i], &names) && !is_generated(name->bytes) &&
            interner_find(&hot->looping, name->bytes, name->length) == NO_ID) {
            interner_add(&hot->to_replace, name->bytes, name->length);
            break;
        }
    }
    buffer_free(&names.holder);
    buffer_free(&names.name);
    buffer_free(&names.signature);
}

void hot_code_note(struct hot_code *hot, struct vm_memory *memory, const struct raw_frame *top, bool is_coarse) {
    struct compiled_place place = {0};
    hot->stacks++;
    hot->coarse += is_coarse;
    if (top->kind == RAW_INTERPRETED || top->kind == RAW_LIVE_BYTECODE) {
        hot->unoptimised++;
    } else if (top->kind == RAW_COMPILED && vm_scopes_read(memory, top, &place)) {
        hot->unoptimised += place.by_c1;
        note_place(hot, memory, &place, is_coarse);
    }
    ARRAY_FREE(&place.scopes);
}

void hot_code_free(struct hot_code *hot) {
    interner_free(&hot->to_replace);
    interner_free(&hot->looping);
}
