#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "native/demangle.h"
#include "native/symbol_table.h"
#include "native_fixture.h"

static char folder[] = "/tmp/tagent-symbols-XXXXXX";

/* The text holds until the next call. */
static const char *in_folder(const char *name) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void shell(const char *command) {
    struct buffer line = {0};
    buffer_printf(&line, "F=\"$PWD/" FIXTURES "\" && cd %s && %s", folder, command);
    assert_int_equal(system(buffer_string(&line)), 0);
    buffer_free(&line);
}

static void assert_names(void *library, const char *inner, const char *outer) {
    call_through(library, "outer_function", unwind_caller);
    assert_int_equal(result.end, UNWIND_ROOT);
    assert_string_equal(name_of(pcs[0]), inner);
    assert_string_equal(name_of(pcs[1]), outer);
}

/* Sets lib.so up with one command, loads it, and runs another before its first sample. */
static void assert_inner_name(const char *before, const char *after, const char *expected) {
    shell("rm -rf ./* .debug");
    shell(before);
    void *library = open_library(in_folder("lib.so"));
    shell(after);
    assert_names(library, expected, "lib.so`outer_function");
    dlclose(library);
    unwinder_free(unwinder);
    unwinder = unwinder_new();
}

TEST(a_stripped_library_shows_its_exports_and_its_name) {
    assert_inner_name("cp $F/linked.so lib.so", "true", "lib.so`");
    assert_inner_name("cp $F/identified.so lib.so", "true", "lib.so`");
}

TEST(a_debuglink_is_followed_and_checked) {
    assert_inner_name("cp $F/linked.so lib.so", "cp $F/linked.debug .", "lib.so`inner_function");
    assert_inner_name("cp $F/linked.so lib.so", "mkdir .debug && cp $F/linked.debug .debug", "lib.so`inner_function");
    assert_inner_name("mkdir real && cp $F/linked.* real && ln -s real/linked.so lib.so", "true",
                      "lib.so`inner_function");
    assert_inner_name("cp $F/linked.so lib.so", "cp $F/other.so linked.debug", "lib.so`");
    assert_inner_name("cp $F/linked.so lib.so", "mkfifo linked.debug", "lib.so`");
}

TEST(a_build_id_is_followed_and_checked) {
    setenv("DEBUGINFOD_CACHE_PATH", folder, 1);
    const char *install = "cp $F/identified.so lib.so && mkdir 0123456789abcdef";
    assert_inner_name(install, "cp $F/identified.debug 0123456789abcdef/debuginfo", "lib.so`inner_function");
    assert_inner_name(install, "cp $F/other.so 0123456789abcdef/debuginfo", "lib.so`");
}

TEST(a_deleted_or_replaced_file_keeps_its_own_names) {
    assert_inner_name("cp $F/full.so lib.so", "true", "lib.so`inner_function");
    assert_inner_name("cp $F/full.so lib.so", "rm lib.so", "lib.so`inner_function");
    assert_inner_name("cp $F/full.so lib.so", "rm lib.so && cp $F/other.so lib.so", "lib.so`inner_function");
}

TEST(a_library_in_the_place_of_a_closed_one_has_its_own_names) {
    for (int round = 0; round < 3; round++) {
        void *library = open_library(FIXTURES "full.so");
        assert_names(library, "full.so`inner_function", "full.so`outer_function");
        dlclose(library);
        library = open_library(FIXTURES "other.so");
        assert_names(library, "other.so`other_function_of_another_build", "other.so`outer_function");
        dlclose(library);
    }
    uintptr_t closed = pcs[0];
    result = unwinder_unwind(unwinder, (struct native_registers){.pc = closed}, true, (struct stack_copy){0}, pcs, 1);
    assert_int_equal(result.end, UNWIND_LEFT_LIBRARIES);
    assert_string_equal(name_of(closed), "`[unknown]");
}

/* In a process of its own, because the dynamic linker itself faults on such a library at exit. */
static bool survives_truncation(const char *path, bool known_before) {
    set_up(NULL);
    uintptr_t pc = (uintptr_t)dlsym(open_library(path), "outer_function");
    if (known_before)
        unwind_caller();
    if (truncate(path, 0) != 0)
        return false;
    result = unwinder_unwind(unwinder, (struct native_registers){.pc = pc}, true, (struct stack_copy){0}, pcs, 1);
    return result.end == (known_before ? UNWIND_BAD_RULE : UNWIND_LEFT_LIBRARIES) &&
           strcmp(name_of(pc), known_before ? "lib.so`" : "`[unknown]") == 0;
}

TEST(a_truncated_library_causes_no_fault) {
    shell("cp $F/full.so lib.so && /proc/$PPID/exe ./lib.so known");
    shell("cp $F/full.so lib.so && /proc/$PPID/exe ./lib.so unknown");
}

TEST(ids_of_a_forgotten_profile_are_not_used) {
    assert_string_equal(name_of((uintptr_t)unwinder_unwind), "native_symbols_test`unwinder_unwind");
    profile_free(profile);
    profile = profile_new(SIZE_MAX);
    unwinder_forget_profile(unwinder);
    assert_string_equal(name_of((uintptr_t)unwinder_frame), "native_symbols_test`unwinder_frame");
    assert_string_equal(name_of((uintptr_t)unwinder_unwind), "native_symbols_test`unwinder_unwind");
}

TEST(the_plainest_alias_is_shown) {
    void *libc = open_library("libc.so.6");
    assert_string_equal(name_of((uintptr_t)dlsym(libc, "__libc_malloc") + 1), "libc.so.6`malloc");
    dlclose(libc);
}

TEST(cpp_names_are_split_from_their_parameters) {
    static const char *const cases[][3] = {
        {"_ZN7Compile8OptimizeEv", "Compile::Optimize", "()"},
        {"_ZNK4Node2inEj", "Node::in", "(unsigned int) const"},
        {"_ZN3Foo3barEi.isra.0.cold", "Foo::bar", "(int)"},
        {"_ZN3FooclEPFviE", "Foo::operator()", "(void (*)(int))"},
        {"_ZN12_GLOBAL__N_13runEv", "(anonymous namespace)::run", "()"},
        {"_ZN12_GLOBAL__N_15tableE", "(anonymous namespace)::table", ""},
        {"_ZZ4mainENKUlvE_clEv", "main::{lambda()#1}::operator()", "() const"},
        {"_Z3maxIiET_S0_S0_", "int max<int>", "(int, int)"},
        {"_Znonsense", "_Znonsense", ""},
        {"i", "i", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer name = {0};
        struct buffer parameters = {0};
        buffer_append_string(&name, cases[i][0]);
        assert_int_equal(demangle(&name, &parameters), strcmp(cases[i][0], cases[i][1]) != 0);
        assert_string_equal(buffer_string(&name), cases[i][1]);
        assert_string_equal(buffer_string(&parameters), cases[i][2]);
        buffer_free(&name);
        buffer_free(&parameters);
    }
}

static size_t count_names(const void *bytes, size_t size) {
    struct elf_file file;
    struct symbol_table table = {0};
    struct buffer name = {0};
    size_t count = 0;
    if (elf_file_parse(&file, elf_source_of_bytes(bytes, size))) {
        uint32_t crc;
        elf_file_debuglink(&file, &name, &crc);
        assert_true(elf_file_build_id(&file).length < sizeof(struct build_id));
        symbol_table_from_symtab(&table, &file);
    }
    for (size_t i = 0; i < table.symbols.count; i++) {
        const struct symbol *symbol = symbol_table_find(&table, table.symbols.items[i].address);
        assert_int_equal(symbol->address, table.symbols.items[i].address);
        count += symbol_table_name(&table, symbol, &name);
    }
    buffer_free(&name);
    symbol_table_free(&table);
    free(file.sections);
    return count;
}

TEST(damaged_files_are_read_within_bounds) {
    struct buffer original = {0};
    struct error error;
    assert_true(file_read(FIXTURES "identified.debug", 1 << 20, &original, &error));
    size_t all = count_names(original.bytes, original.length);
    assert_true(all >= 6);
    uint64_t seed = 1;
    size_t harmed = 0;
    for (int round = 0; round < 3000; round++) {
        size_t size = original.length - (round % 10 == 0 ? random_below(&seed, 3000) : 0);
        uint8_t *bytes = malloc(size);
        memcpy(bytes, original.bytes, size);
        for (int i = 0; i < 40; i++)
            bytes[random_below(&seed, (uint32_t)size)] = (uint8_t)random_below(&seed, 256);
        harmed += count_names(bytes, size) != all;
        free(bytes);
    }
    assert_in_range(harmed, 100, 2900);
    buffer_free(&original);
}

int main(int count, char **arguments) {
    if (count == 3)
        _exit(!survives_truncation(arguments[1], strcmp(arguments[2], "known") == 0));
    const struct CMUnitTest tests[] = {
        NATIVE_TEST(a_stripped_library_shows_its_exports_and_its_name),
        NATIVE_TEST(a_debuglink_is_followed_and_checked),
        NATIVE_TEST(a_build_id_is_followed_and_checked),
        NATIVE_TEST(a_deleted_or_replaced_file_keeps_its_own_names),
        NATIVE_TEST(a_library_in_the_place_of_a_closed_one_has_its_own_names),
        NATIVE_TEST(a_truncated_library_causes_no_fault),
        NATIVE_TEST(ids_of_a_forgotten_profile_are_not_used),
        NATIVE_TEST(the_plainest_alias_is_shown),
        cmocka_unit_test(cpp_names_are_split_from_their_parameters),
        cmocka_unit_test(damaged_files_are_read_within_bounds),
    };
    if (!mkdtemp(folder))
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    shell("rm -r \"$PWD\"");
    return failed;
}
