#include "tensor/text/regexp.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>

#include "ir/node_text.h"
#include "lang/utf8.h"

enum {
    FIRST_STEPS = 20 * 1000 * 1000,
    STEPS_PER_BYTE = 1000,
    SCANNED_BYTES_PER_STEP = 16,
    LEAST_STACK_BYTES = 32 << 10,
    MOST_STACK_BYTES = 256 << 20,
    QUOTED_BYTES = 60,
};

struct regexp {
    struct regexp_options options;
    const atomic_bool *is_stopped;
    pcre2_compile_context *compiling;
    pcre2_match_context *matching;
    pcre2_jit_stack *stack;
    pcre2_match_data *match;
    pcre2_code *code;
    struct text_span pattern;
    uint32_t n_groups;
    int n_set; /* how many groups the last search set; 0 if it found nothing */
    int64_t steps_left;
    size_t last_position;
};

/* An item such as `a*` scans any number of bytes, so distance costs too. */
static int charge_step(pcre2_callout_block *block, void *context)
{
    struct regexp *regexp = context;
    size_t here = block->current_position, last = regexp->last_position;
    regexp->steps_left -= 1 + (int64_t)(MAX(here, last) - MIN(here, last)) / SCANNED_BYTES_PER_STEP;
    regexp->last_position = here;
    bool is_stopped =
        regexp->is_stopped && atomic_load_explicit(regexp->is_stopped, memory_order_relaxed);
    return regexp->steps_left < 0 || is_stopped ? PCRE2_ERROR_CALLOUT : 0;
}

struct regexp *regexp_new(struct regexp_options options, const atomic_bool *is_stopped)
{
    struct regexp *regexp = malloc(sizeof(*regexp));
    if (!regexp)
        return NULL;
    *regexp = (struct regexp){options,
                              is_stopped,
                              pcre2_compile_context_create(NULL),
                              pcre2_match_context_create(NULL),
                              pcre2_jit_stack_create(LEAST_STACK_BYTES, MOST_STACK_BYTES, NULL),
                              pcre2_match_data_create(REGEXP_MAX_GROUP + 1, NULL),
                              .steps_left = FIRST_STEPS};
    if (!regexp->compiling || !regexp->matching || !regexp->match) {
        regexp_free(regexp);
        return NULL;
    }
    pcre2_set_newline(regexp->compiling, PCRE2_NEWLINE_LF);
    pcre2_set_callout(regexp->matching, charge_step, regexp);
    pcre2_set_match_limit(regexp->matching, UINT32_MAX);
    pcre2_set_heap_limit(regexp->matching, MOST_STACK_BYTES >> 10);
    pcre2_jit_stack_assign(regexp->matching, NULL, regexp->stack);
    return regexp;
}

void regexp_free(struct regexp *regexp)
{
    if (!regexp)
        return;
    pcre2_code_free(regexp->code);
    pcre2_match_data_free(regexp->match);
    pcre2_jit_stack_free(regexp->stack);
    pcre2_match_context_free(regexp->matching);
    pcre2_compile_context_free(regexp->compiling);
    free(regexp);
}

static enum status fail_pattern(const struct regexp *regexp, enum status status,
                                const char *problem, struct error *err)
{
    const struct text_span pattern = regexp->pattern;
    size_t length = MIN(pattern.length, QUOTED_BYTES);
    while (length > 0 && length < pattern.length && (pattern.bytes[length] & 0xc0) == 0x80)
        length--;
    return FAIL(err, status, "the regular expression \"%.*s%s\" %s", (int)length, pattern.bytes,
                length < pattern.length ? "..." : "", problem);
}

static enum status fail_with_code(const struct regexp *regexp, int code, struct error *err)
{
    if (code == PCRE2_ERROR_NOMEMORY || code == PCRE2_ERROR_HEAP_FAILED)
        return FAIL_MEMORY(err);
    if (code == PCRE2_ERROR_CALLOUT || code == PCRE2_ERROR_MATCHLIMIT ||
        code == PCRE2_ERROR_JIT_STACKLIMIT || code == PCRE2_ERROR_HEAPLIMIT ||
        code == PCRE2_ERROR_DEPTHLIMIT)
        return fail_pattern(
            regexp, E_LIMIT,
            "backtracks too much; anchor it, or avoid repeats that can match the same text", err);
    char problem[256] = "is wrong: ";
    size_t start = strlen(problem);
    pcre2_get_error_message(code, (PCRE2_UCHAR *)problem + start, sizeof(problem) - start);
    return fail_pattern(regexp, E_INVALID, problem, err);
}

static uint32_t compile_flags(struct regexp_options options)
{
    uint32_t flags = PCRE2_UTF | PCRE2_AUTO_CALLOUT | (options.ignores_case ? PCRE2_CASELESS : 0);
    if (options.is_literal)
        return flags | PCRE2_LITERAL;
    return flags | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C |
           (options.dot_takes_newline ? PCRE2_DOTALL : 0);
}

enum status regexp_set_pattern(struct regexp *regexp, struct text_span pattern, struct error *err)
{
    if (regexp->code && pattern.length == regexp->pattern.length &&
        (pattern.bytes == regexp->pattern.bytes ||
         memcmp(pattern.bytes, regexp->pattern.bytes, pattern.length) == 0))
        return OK;
    pcre2_code_free(regexp->code);
    int code;
    PCRE2_SIZE position;
    regexp->pattern = pattern;
    regexp->code =
        pcre2_compile((PCRE2_SPTR)pattern.bytes, pattern.length, compile_flags(regexp->options),
                      &code, &position, regexp->compiling);
    if (!regexp->code)
        return fail_with_code(regexp, code, err);
    pcre2_jit_compile(regexp->code, PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(regexp->code, PCRE2_INFO_CAPTURECOUNT, &regexp->n_groups);
    return OK;
}

/* A text's first search starts at 0. That one earns its steps, and checks its UTF-8. */
static enum status search(struct regexp *regexp, struct text_span text, size_t start, bool is_first,
                          struct error *err)
{
    regexp->steps_left += is_first ? STEPS_PER_BYTE * ((int64_t)text.length + 1) : 0;
    regexp->last_position = start;
    int code = pcre2_match(regexp->code, (PCRE2_SPTR)text.bytes, text.length, start,
                           is_first ? 0 : PCRE2_NO_UTF_CHECK, regexp->match, regexp->matching);
    regexp->n_set = code == 0 ? REGEXP_MAX_GROUP + 1 : MAX(code, 0);
    return code >= 0 || code == PCRE2_ERROR_NOMATCH ? OK : fail_with_code(regexp, code, err);
}

static void append_group(const struct regexp *regexp, struct text_span text, int group,
                         struct text *out)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regexp->match) + 2L * group;
    if (group < regexp->n_set && ends[0] < ends[1])
        text_append(out, text.bytes + ends[0], ends[1] - ends[0]);
}

enum status regexp_match(struct regexp *regexp, struct text_span text, bool *matches,
                         struct error *err)
{
    TRY(search(regexp, text, 0, true, err));
    *matches = regexp->n_set > 0;
    return OK;
}

enum status regexp_extract(struct regexp *regexp, struct text_span text, int group,
                           struct text *out, struct error *err)
{
    TRY(search(regexp, text, 0, true, err));
    append_group(regexp, text, group, out);
    return OK;
}

static enum status check_replacement(const struct regexp *regexp, struct text_span replacement,
                                     struct error *err)
{
    for (size_t i = 0; i < replacement.length; i++) {
        if (replacement.bytes[i] != '\\')
            continue;
        int next = ++i < replacement.length ? replacement.bytes[i] : 0;
        if (next != '\\' && (next < '0' || next > '9'))
            return FAIL(err, E_INVALID,
                        "in a replacement, a digit or another backslash must follow a backslash");
        if (next != '\\' && next - '0' > (int)regexp->n_groups)
            return fail_pattern(regexp, E_INVALID, "has fewer groups than its replacement uses",
                                err);
    }
    return OK;
}

static void append_replacement(const struct regexp *regexp, struct text_span text,
                               struct text_span replacement, struct text *out)
{
    for (const char *at = replacement.bytes, *end = at + replacement.length; at < end;) {
        const char *backslash = memchr(at, '\\', (size_t)(end - at));
        text_append(out, at, (size_t)((backslash ? backslash : end) - at));
        if (!backslash)
            return;
        if (backslash[1] == '\\')
            text_append(out, backslash, 1);
        else
            append_group(regexp, text, backslash[1] - '0', out);
        at = backslash + 2;
    }
}

static size_t next_character(struct text_span text, size_t at)
{
    do
        at++;
    while (at < text.length && utf8_is_continuation((char)text.bytes[at]));
    return at;
}

/* As in RE2, an empty match just after another is none. */
enum status regexp_replace(struct regexp *regexp, struct text_span text,
                           struct text_span replacement, struct text *out, struct error *err)
{
    TRY(check_replacement(regexp, replacement, err));
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regexp->match);
    const size_t start_length = out->length;
    size_t copied = 0;
    bool is_first = true;
    for (size_t at = 0; at <= text.length && (is_first || regexp->options.replaces_all);) {
        TRY(search(regexp, text, at, is_first, err));
        if (regexp->n_set == 0 || ends[0] < copied || ends[1] < ends[0])
            break;
        if (is_first || ends[1] > copied) {
            text_append(out, text.bytes + copied, ends[0] - copied);
            append_replacement(regexp, text, replacement, out);
            at = copied = ends[1];
        } else {
            at = next_character(text, at);
        }
        if (out->length - start_length + (text.length - copied) > TEXT_MAX_BYTES)
            return FAIL(err, E_LIMIT, TEXT_TOO_LONG);
        is_first = false;
    }
    text_append(out, text.bytes + copied, text.length - copied);
    return OK;
}
