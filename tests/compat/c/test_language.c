/* The pipeline language and its built-in functions, as the files in language/ record them. */
#include <string.h>

#include "harness.h"

/* Takes the next parameter of a signature: `x`, the optional `x=`, or `*` or `**` for any more. */
static const char *next_parameter(char **rest)
{
    const char *parameter = strtok_r(NULL, "(), ", rest);
    return parameter ? parameter : "";
}

static bool is_optional(const char *parameter)
{
    return strpbrk(parameter, "=*") != NULL;
}

/* A parameter may become optional, and optional ones may follow the released ones. */
static bool takes_released_calls(const char *signature, const char *released)
{
    char new_text[1024], old_text[1024], *new_rest, *old_rest;
    snprintf(new_text, sizeof(new_text), "%s", signature);
    snprintf(old_text, sizeof(old_text), "%s", released);
    strtok_r(new_text, "(", &new_rest);
    strtok_r(old_text, "(", &old_rest);
    const char *old = next_parameter(&old_rest), *new = next_parameter(&new_rest);
    for (; *new; new = next_parameter(&new_rest)) {
        size_t length = strlen(old);
        if (length && !strncmp(old, new, length) && (!new[length] || new[length] == '='))
            old = next_parameter(&old_rest);
        else if ((length && *old != '*') || !is_optional(new))
            return false;
    }
    return !*old;
}

START_TEST(built_ins_keep_their_parameters)
{
    daemon_start();
    gpuc_value *functions;
    size_t n_functions, n_released = 0;
    assert_ok(gpuc_function_list(conn, &functions, &n_functions, &err));
    FILE *file = fixture_open("language/signatures.txt");
    for (char released[1024], name[64]; fscanf(file, " %1023[^\n]", released) == 1; n_released++) {
        ck_assert_int_eq(sscanf(released, "%63[^(]", name), 1);
        size_t i = 0;
        while (i < n_functions && strcmp(functions[i].name, name) != 0)
            i++;
        ck_assert_msg(i < n_functions, "%s is gone", name);
        ck_assert_int_eq(functions[i].kind, GPUC_PIPELINE);
        ck_assert_msg(takes_released_calls(functions[i].signature, released), "%s has become %s",
                      released, functions[i].signature);
    }
    fclose(file);
    gpuc_list_free(functions);
    ck_assert_uint_eq(n_released, 149);
}
END_TEST

START_TEST(built_ins_give_the_same_results)
{
    daemon_start();
    assert_transcript("language/built-ins.txt", ROUNDED);
}
END_TEST

START_TEST(programs_give_the_same_results)
{
    daemon_start();
    assert_transcript("language/programs.txt", ROUNDED);
}
END_TEST

/* A word that later syntax takes up must stay a name wherever the release let it be one. */
START_TEST(ordinary_words_stay_names)
{
    const char *uses[][2] = {
        {"$ = [1, 2]; $[0] = 5; $; $ - 1, -$, $[1]",
         "i64[2] 5 2; i64[2] 4 1; i64[2] -5 -2; i64[] 2"},
        {"$ [0]\n$ -1", "i64[] 5; i64[2] 4 1"},
        {"let $ = 3; let other = 0; $, other = other, $; other * 2 + $", "i64[] 6"},
        {"for $ in range(2) { $ }", "i64[] 0; i64[] 1"},
        {"for i in range(1) {\n$\n}\n$", "i64[2] 5 2; i64[2] 5 2"},
        {"let n = 0; for i in range(2) { n = n + 1 }\n$ = n; $", "i64[] 2"},
        {"fn twice($) { $ * 2 }; twice($=4)", "i64[] 8"},
        {"let $ = table($=[1]); $.$ = $.$ + 1; $.$", "i64[1] 2"},
        {"fn $(x) { x + 1 }\n$(1)\n$ (2)", "i64[] 2; i64[] 3"},
    };
    daemon_start();
    FILE *file = fixture_open("language/words.txt");
    int n_words = 0;
    for (char word[32]; fscanf(file, "%31s", word) == 1; n_words++) {
        for (size_t i = 0; i < COUNT(uses); i++) {
            char text[512] = "";
            FILE *out = fmemopen(text, sizeof(text), "w");
            for (const char *at = uses[i][0]; *at; at++)
                fprintf(out, "%.*s", *at == '$' ? (int)strlen(word) : 1, *at == '$' ? word : at);
            fclose(out);
            assert_answer(text, uses[i][1]);
        }
        assert_ok(gpuc_name_remove(conn, (const char *[]){word}, 1, &err));
    }
    fclose(file);
    ck_assert_int_gt(n_words, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, built_ins_keep_their_parameters);
    tcase_add_test(tests, built_ins_give_the_same_results);
    tcase_add_test(tests, programs_give_the_same_results);
    tcase_add_test(tests, ordinary_words_stay_names);
}
