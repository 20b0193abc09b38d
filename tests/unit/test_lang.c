/* The parser. A tree is compared as text, in which every operator is written as a call. */
#include <inttypes.h>
#include <stdlib.h>

#include "lang/visit.h"
#include "support.h"

static const struct script *script;

static const char *show(const struct expr *expr);

static const char *show_items(const struct expr *expr, const char *separator)
{
    const char *all = "";
    for (int i = 0; i < expr->n_items; i++) {
        const struct expr_item *item = &expr->items[i];
        all = test_format("%s%s%s%s%s", all, i ? separator : "", item->name ? item->name : "",
                          item->name ? "=" : "", item->value ? show(item->value) : "");
    }
    return all;
}

static const char *show_chain(const struct expr *expr)
{
    const char *all = show(expr->base);
    for (int i = 0; i < expr->n_items; i++)
        all = test_format("%s(%s, %s)", expr->items[i].name, all, show(expr->items[i].value));
    return all;
}

static const char *show(const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_INTEGER:
        return test_format("%" PRIu64, expr->integer);
    case EXPR_FLOAT:
        return test_format("%.3f", expr->real);
    case EXPR_BOOL:
        return expr->integer ? "true" : "false";
    case EXPR_NULL:
        return "null";
    case EXPR_STRING:
        return test_format("<%s>", expr->text);
    case EXPR_NAME:
        return script->symbols[expr->symbol].name;
    case EXPR_LIST:
        return test_format(expr->bare ? "%s" : "[%s]", show_items(expr, ", "));
    case EXPR_UNARY:
        return test_format("%s(%s)", expr->text, show(expr->base));
    case EXPR_CHAIN:
        return show_chain(expr);
    case EXPR_CALL:
        return test_format("%s(%s)", script->symbols[expr->symbol].name, show_items(expr, ", "));
    case EXPR_FIELD:
        return test_format("%s.%s", show(expr->base), expr->text);
    case EXPR_INDEX:
        return test_format("%s[%s]", show(expr->base), show_items(expr, ", "));
    case EXPR_SLICE:
        return show_items(expr, ":");
    default:
        return "...";
    }
}

static const char *show_block(const struct statement_block *block);

static const char *show_statement(const struct statement *statement)
{
    const char *targets = "";
    for (int i = 0; i < statement->n_targets; i++)
        targets = test_format("%s%s ", targets, script->symbols[statement->targets[i]].name);
    switch (statement->kind) {
    case STATEMENT_LET:
        return test_format("let %s= %s", targets, show(statement->value));
    case STATEMENT_ASSIGN:
        return test_format("%s= %s", targets, show(statement->value));
    case STATEMENT_UPDATE:
        return test_format("%sat %s = %s", targets, show(statement->place), show(statement->value));
    case STATEMENT_FOR:
        return test_format("for %s%s {%s}", targets, show(statement->value),
                           show_block(&statement->body));
    case STATEMENT_WHILE:
        return test_format("while %s {%s}", show(statement->value), show_block(&statement->body));
    case STATEMENT_IF:
        for (int i = 0; i < statement->n_branches; i++)
            targets = test_format(
                "%s<%s>{%s}", targets,
                statement->branches[i].condition ? show(statement->branches[i].condition) : "",
                show_block(&statement->branches[i].body));
        return targets;
    case STATEMENT_BREAK:
    case STATEMENT_CONTINUE:
        return statement->value ? "<jump or name>" : "<jump>";
    case STATEMENT_FUNCTION:
        return test_format("fn %s{%s}", targets, show_block(&statement->function->body));
    default:
        return show(statement->value);
    }
}

static const char *show_block(const struct statement_block *block)
{
    const char *all = "";
    for (int i = 0; i < block->n_statements; i++)
        all = test_format("%s%s%s", all, i ? "; " : "", show_statement(&block->statements[i]));
    return all;
}

/* The script lasts until the test ends, in `script`. */
static void parse(const char *text)
{
    static struct script *parsed;
    struct error err = {0};
    script_unref(parsed);
    ck_assert_msg(script_parse(text, strlen(text), &parsed, &err) == OK, "%s", error_message(&err));
    script = parsed;
}

static const char *refusal(const char *text, size_t length, enum status expected)
{
    struct script *parsed;
    struct error err = {0};
    ck_assert_int_eq(script_parse(text, length, &parsed, &err), expected);
    ck_assert_ptr_null(parsed);
    const char *message = test_format("%s", error_message(&err));
    error_clear(&err);
    return message;
}

static const char *repeat(const char *part, size_t count)
{
    char *all = test_keep(calloc(count * strlen(part) + 1, 1));
    for (char *end = all; count > 0; count--)
        end = stpcpy(end, part);
    return all;
}

static const char *const trees[][2] = {
    {"", ""},
    {"a - b - c * d", "subtract(subtract(a, b), multiply(c, d))"},
    {"a / b // c % d @ e", "matmul(remainder(floor_divide(divide(a, b), c), d), e)"},
    {"-a ** -b ** c * d", "multiply(negative(power(a, negative(power(b, c)))), d)"},
    {"a | b ^ c & d << e + f",
     "bitwise_or(a, bitwise_xor(b, bitwise_and(c, left_shift(d, add(e, f)))))"},
    {"a or not b == c and d", "logical_or(a, logical_and(logical_not(equal(b, c)), d))"},
    {"a < b and b >= c | ~d",
     "logical_and(less(a, b), greater_equal(b, bitwise_or(c, invert(d))))"},
    {"(a <= b) != (+c > d >> 1)",
     "not_equal(less_equal(a, b), greater(positive(c), right_shift(d, 1)))"},
    {"(), (a), (a,), (f(a,)), (a, b), [[1], [],]", "[], a, [a], f(a), [a, b], [[1], []]"},
    {"0, 1_000, 0xFf, 0o17, 0b11, 18446744073709551615",
     "0, 1000, 255, 15, 3, 18446744073709551615"},
    {"1., .5, 1e2, 2.5E-1, nan, inf, true, null",
     "1.000, 0.500, 100.000, 0.250, nan, inf, true, null"},
    {"0xe+1", "add(14, 1)"},
    {"'a\"#', \"\\\"\\\\\\t\\u00e9\\U0001F600\", ''", "<a\"#>, <\"\\\t\u00e9\U0001F600>, <>"},
    {"x[:, 1:, :2, ::-1, a:b:c, ..., i]", "x[::, 1::, :2:, ::negative(1), a:b:c, ..., i]"},
    {"t.in[0].b", "t.in[0].b"},
    {"f(a == b, axis = 0, in=g(axis=1))", "f(equal(a, b), axis=0, in=g(axis=1))"},
    {"a, b = f(); let c, d = b, a\nt.x[1] = 2", "a b = f(); let c d = b, a; t at t.x[1] = 2"},
    {"\xef\xbb\xbf# \u00e9\r\nf(a, # one\r\n  b)\r\n\r\n;;c\r\n", "f(a, b); c"},
    {"for i in range(1, n)\n{\n  x = x[:i]\n  y = i } x", "for i [1, n] {x = x[:i:]; y = i}; x"},
    {"fn f(x) { let y = x\n y, x }; f(1)", "fn f {let y = x; y, x}; f(1)"},
    {"if a { b } else if (c) { d }\n\nelse\n{ e } f", "<a>{b}<c>{d}<>{e}; f"},
    {"if -a[0] > 1\n{ }; while [a][0] { break }",
     "<greater(negative(a[0]), 1)>{}; while [a][0] {<jump>}"},
    {"if (a); if [a]; if -a; while.a\nelse", "if(a); if[a]; subtract(if, a); while.a; else"},
    {"if if { if = else }\nelse = 1; while while { while }",
     "<if>{if = else}; else = 1; while while {while}"},
    {"if a { } else (b)\nif a { } else\nif (b)", "<a>{}; else(b); <a>{}; else; if(b)"},
    {"break; for i in range(1) { break; continue + 1; (break); if a { continue } }",
     "break; for i [1] {<jump or name>; add(continue, 1); break; <a>{<jump>}}"},
};

START_TEST(text_parses_as_python_would_read_it)
{
    parse(trees[_i][0]);
    ck_assert_str_eq(show_block(&script->body), trees[_i][1]);
}
END_TEST

static const char *const slips[][2] = {
    {"0 < x < 1", "column 7: comparisons do not chain"},
    {"a > 0 & b > 0", "column 11: comparisons do not chain"},
    {"a && b", "column 3: there is no '&&': write 'and'"},
    {"!a", "write 'not'"},
    {"x += 1", "write 'x = x + y'"},
    {"a + not b", "column 5: 'not' needs brackets"},
    {"in = 3", "'in' is a keyword"},
    {"let nan = 3", "expected a name, but found the keyword 'nan'"},
    {"x = sum(a\ny = 2", "line 1, column 8: this '(' is never closed"},
    {"fn f(x) { x", "column 9: this '{' is never closed"},
    {"[1, 2)", "column 6: expected ']' to close '['"},
    {"a)", "column 2: this ')' closes nothing"},
    {"[1 2]", "column 4: expected ',' or ']', but found '2'"},
    {"x[a = 1]", "write '==' to compare"},
    {"a +\r\nb", "line 1, column 4: expected a value, but found the end of the line"},
    {"a b", "column 3: expected an operator"},
    {"'abc\n'", "column 1: this string has no closing '"},
    {"'a\\", "no closing '"},
    {"'\\q'", "column 2: unknown escape"},
    {"'\\u12'", "takes 4 hexadecimal digits"},
    {"'\\u0000'", "cannot hold the code point 0000"},
    {"'\\ud800'", "cannot hold the code point d800"},
    {"2x", "'2x' is not a number"},
    {"1.2.3", "is not a number"},
    {"1e", "is not a number"},
    {"0x", "is not a number"},
    {"1__0", "is not a number"},
    {"007", "cannot begin with 0"},
    {"18446744073709551616", "does not fit 64 bits"},
    {"a \u00d7 b", "column 3: unexpected character '\u00d7' (U+00D7)"},
    {"'\xc0\xaf'", "column 2: a pipeline is UTF-8"},
    {"# \xe2\x82", "a pipeline is UTF-8"},
    {"x.sum()", "write sum(x)"},
    {"x[]", "an index cannot be empty"},
    {"f(a=1, a=2)", "column 8: 'a' is given twice"},
    {"f(a=1, 2)", "column 8: an argument without a name"},
    {"f(x) = 1", "only names"},
    {"a[0], b = f()", "only to plain names"},
    {"a, a = f()", "'a' is assigned twice"},
    {"for i in x { }", "expected range(...)"},
    {"for i in range() { }", "1 to 3 arguments"},
    {"for i in range(3): x = i", "expected '{'"},
    {"def f(x): x", "column 1: there is no 'def'"},
    {"fn f(x) { return x }", "there is no 'return'"},
    {"a if c else b", "column 3: there is no 'if'"},
    {"if a: b", "column 5: the body goes in braces"},
    {"if a = 1 { }", "column 6: '=' cannot stand here"},
    {"if { }", "expected a condition"},
    {"while a b", "column 9: expected '{'"},
    {"let y = if a { 1 } else { 2 }", "column 9: there is no 'if' within an expression"},
    {"if a { }; else { }", "column 11: this 'else' follows no 'if'"},
    {"if a { } else { } else { }", "column 19: this 'else' follows no 'if'"},
    {"if a { } else b", "column 10: 'else' takes a body in braces"},
    {"if a { } elif (b) { }", "column 10: there is no 'elif'"},
    {"if a { fn f() { 1 } }", "cannot be defined inside"},
    {"fn f(x) { if x { 1 } else if x { 2 } }", "column 11: an 'if' that ends a function"},
    {"fn f(x) { if x { 1 } else { } }", "column 29: a function must end with an expression"},
    {"fn f(x) { if x { 1; 2 } else { 3 } }", "column 18: only a function's last statement"},
    {"fn f(x) { if x { 1 }; 2 }", "column 18: only a function's last statement"},
    {"fn f(x: dtype(y), y) { x }", "column 15: 'y' is not an earlier parameter"},
    {"fn f(x, x) { x }", "two parameters are called 'x'"},
    {"fn f(x: float) { x }", "expected a type"},
    {"fn f(x: f32[1, 1, 1, 1, 1, 1, 1, 1, 1]) { x }", "at most 8 axes"},
    {"fn f(x) { let y = x }", "must end with an expression"},
    {"fn f(x) { for i in range(2) { x }; x }", "column 31: only a function's last statement"},
    {"fn f(x) { fn g(y) { y }; x }", "cannot be defined inside"},
    {"@tpu fn f(x) { x }", "expected gpu, cpu or device"},
};

START_TEST(slips_are_named_at_their_place)
{
    assert_contains(refusal(slips[_i][0], strlen(slips[_i][0]), E_SYNTAX), slips[_i][1]);
}
END_TEST

START_TEST(a_nul_byte_does_not_end_the_text)
{
    assert_contains(refusal("a\0b", 3, E_SYNTAX), "column 2");
}
END_TEST

START_TEST(a_function_keeps_its_signature_and_text)
{
    const char *definition = "@device(\"gpu1\")\nfn f(x: f32[?, 784], s: i64[], t: u8, k=3) { x }";
    parse(test_format("a = 1; %s # after", definition));
    const struct function *function = script->body.statements[1].function;
    const struct param *params = function->params;
    ck_assert_str_eq(function->device, "gpu1");
    ck_assert_str_eq(
        test_format("%.*s", function->end - function->start, script->text + function->start),
        definition);
    ck_assert_int_eq(function->n_params, 4);
    ck_assert(params[0].dtype.id == TYPE_F32 && params[0].rank == 2);
    ck_assert(params[0].dims[0] == ANY_SIZE && params[0].dims[1] == 784);
    ck_assert(params[1].rank == 0 && params[2].rank == -1 && !params[2].default_value);
    ck_assert(params[3].dtype.id == TYPE_NONE && params[3].default_value->integer == 3);
}
END_TEST

START_TEST(only_stored_names_count_as_assigned)
{
    parse("a = g(b.c, d=a); let e = 1; for i in range(2) { h[i] = 1 }; fn f(p) { p[0] = 1; p }");
    const char *all = "";
    for (int i = 0; i < script->n_symbols; i++)
        all = test_format("%s%s%s ", all, script->symbols[i].name,
                          script->symbols[i].assigned ? "!" : "");
    ck_assert_str_eq(all, "a! g b e i h! f! p ");
}
END_TEST

START_TEST(a_temporary_that_changes_is_not_assigned)
{
    parse("let a = 1; for i in range(2) { a = 2; let b = 1; b[0] = 2; let c = 1 }; c = 2; "
          "d = 1; let d = 2; let f = 1; fn f() { 1 }");
    const char *stored = "";
    for (int i = 0; i < script->n_symbols; i++)
        if (script->symbols[i].assigned)
            stored = test_format("%s%s", stored, script->symbols[i].name);
    ck_assert_str_eq(stored, "cdf");
}
END_TEST

static const char *visited;

/* Notes each name and call. It skips the arguments of `skip`, and stops at `stop`. */
static enum visit_action note_symbol(struct syntax_visitor *visitor, const struct expr *expr)
{
    (void)visitor;
    if (expr->kind != EXPR_NAME && expr->kind != EXPR_CALL)
        return VISIT_PARTS;
    const char *name = script->symbols[expr->symbol].name;
    visited = test_format("%s%s ", visited, name);
    if (strcmp(name, "stop") == 0)
        return VISIT_STOP;
    return strcmp(name, "skip") == 0 ? VISIT_SKIP : VISIT_PARTS;
}

static const struct {
    const char *text, *visited;
    bool stopped;
} walks[] = {
    {"a[b:, c].x = f(-d, k=[e]) + g; for i in range(h) { let y = j }", "a b c f d e g h j "},
    {"fn f(p=a) { b }; c", "c "},
    {"if a { b } else if c { while d { e } } else { f }", "a b c d e f "},
    {"skip(a) + b", "skip b "},
    {"for i in range(a) { f(stop, b); c }; d", "a f stop ", true},
};

START_TEST(a_visitor_meets_each_part_in_the_order_written)
{
    parse(walks[_i].text);
    visited = "";
    struct syntax_visitor visitor = {.expression = note_symbol};
    ck_assert_int_eq(visit_block(&visitor, script->body), walks[_i].stopped);
    ck_assert_str_eq(visited, walks[_i].visited);
}
END_TEST

static const char *const nests[][2] = {
    {"(", ")"},      {"[", "]"},           {"f(", ")"},
    {"-", ""},       {"not ", ""},         {"2 ** ", ""},
    {"", "[0]"},     {"", ".a"},           {"for i in range(1) {", "}"},
    {"if a {", "}"}, {"while (a) {", "}"}, {"if a { } else {", "}"},
};

START_TEST(nesting_is_bounded)
{
    parse(test_format("%sx%s", repeat(nests[_i][0], 90), repeat(nests[_i][1], 90)));
    const char *text =
        test_format("%sx%s", repeat(nests[_i][0], 40000), repeat(nests[_i][1], 40000));
    assert_contains(refusal(text, strlen(text), E_LIMIT), "nests more than 100 deep");
}
END_TEST

START_TEST(a_long_sum_is_flat)
{
    parse(test_format("x%s", repeat("+x*2", 100000)));
    ck_assert_int_eq(script->body.statements[0].value->n_items, 100000);
}
END_TEST

START_TEST(the_size_of_text_is_bounded)
{
    const char *text = repeat(" ", SCRIPT_MAX_BYTES + 1);
    assert_contains(refusal(text, SCRIPT_MAX_BYTES + 1, E_LIMIT), "at most 1048576 bytes");
    parse(text + 1);
}
END_TEST

static const char *point_at_dollar(const char *text)
{
    struct text out = {0};
    script_point_at(text, strlen(text), (int)strcspn(text, "$"), "here", &out);
    return test_keep(out.data);
}

START_TEST(the_caret_lines_up)
{
    ck_assert_str_eq(point_at_dollar("a\r\n\t'\u00e9' $ b\r\nc"),
                     "line 2, column 6: here\n   '\u00e9' $ b\n       ^");
    ck_assert_str_eq(point_at_dollar("\xef\xbb\xbf\u65e5\x1b\xff$"),
                     "line 1, column 4: here\n  \u65e5?\?$\n      ^");
    ck_assert_str_eq(point_at_dollar("a\n"), "line 2, column 1: here\n  \n  ^");
}
END_TEST

START_TEST(a_long_line_is_clipped_around_the_place)
{
    ck_assert_str_eq(
        point_at_dollar(test_format("%s$%s", repeat("\u00e9", 5000), repeat("b", 5000))),
        test_format("line 1, column 5001: here\n  ...%s$%s...\n%s^", repeat("\u00e9", 60),
                    repeat("b", 29), repeat(" ", 65)));
}
END_TEST

START_TEST(a_name_is_what_text_could_mention)
{
    const char *const refused[][2] = {
        {"", "empty"},
        {"1a", "digit"},
        {"a-b", "only ASCII"},
        {"\u00e9", "only ASCII"},
        {"let", "keyword"},
        {"inf", "keyword"},
        {repeat("a", NAME_MAX_BYTES + 1), "at most 255"},
    };
    struct error err = {0};
    ck_assert_int_eq(name_check("_Sum1", 5, &err), OK);
    for (size_t i = 0; i < ARRAY_LEN(refused); i++) {
        ck_assert_int_eq(name_check(refused[i][0], strlen(refused[i][0]), &err), E_INVALID);
        assert_contains(error_message(&err), refused[i][1]);
        error_clear(&err);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("lang");
    TCase *tests = tcase_create("lang");
    tcase_add_loop_test(tests, text_parses_as_python_would_read_it, 0, ARRAY_LEN(trees));
    tcase_add_loop_test(tests, slips_are_named_at_their_place, 0, ARRAY_LEN(slips));
    tcase_add_test(tests, a_nul_byte_does_not_end_the_text);
    tcase_add_test(tests, a_function_keeps_its_signature_and_text);
    tcase_add_test(tests, only_stored_names_count_as_assigned);
    tcase_add_test(tests, a_temporary_that_changes_is_not_assigned);
    tcase_add_loop_test(tests, a_visitor_meets_each_part_in_the_order_written, 0, ARRAY_LEN(walks));
    tcase_add_loop_test(tests, nesting_is_bounded, 0, ARRAY_LEN(nests));
    tcase_add_test(tests, a_long_sum_is_flat);
    tcase_add_test(tests, the_size_of_text_is_bounded);
    tcase_add_test(tests, the_caret_lines_up);
    tcase_add_test(tests, a_long_line_is_clipped_around_the_place);
    tcase_add_test(tests, a_name_is_what_text_could_mention);
    suite_add_tcase(suite, tests);
    return suite;
}
