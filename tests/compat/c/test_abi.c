/* What a binary that was built against the release needs of today's library and headers. */
#include <dlfcn.h>
#include <string.h>

#include "harness.h"
#include "layout.h"

/* The loader finds a library by the soname that the linker read from it. */
START_TEST(the_soname_is_the_same)
{
    Dl_info library;
    ck_assert(dladdr(gpuc_version(), &library));
    ck_assert_str_eq(basename(library.dli_fname), "libgpuc.so.0");
}
END_TEST

START_TEST(every_symbol_has_its_version)
{
    FILE *file = fixture_open("c/symbols.txt");
    char name[64], version[64];
    int n_symbols = 0;
    for (; fscanf(file, "%63s %63s", name, version) == 2; n_symbols++) {
        ck_assert_msg(dlvsym(RTLD_DEFAULT, name, version), "%s@%s is gone", name, version);
        ck_assert_msg(!dlvsym(RTLD_DEFAULT, name, "NONE"), "%s has no version", name);
    }
    fclose(file);
    ck_assert_int_eq(n_symbols, 62);
}
END_TEST

START_TEST(the_headers_agree)
{
    for (size_t i = 0; released_layout[i].name; i++) {
        struct fact released = released_layout[i];
        size_t today = current_layout[i].value;
        ck_assert_msg(released.may_grow ? today >= released.value : today == released.value,
                      "%s was %zu, and is %zu", released.name, released.value, today);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_soname_is_the_same);
    tcase_add_test(tests, every_symbol_has_its_version);
    tcase_add_test(tests, the_headers_agree);
}
