/* Copying every file at each #include would be correct, but would repeat the common ones dozens of
 * times. So a file with an include guard is left out wherever the compiler is sure to have read it:
 * after a copy that stands outside any #if, or in a branch that is still open. */
#include "device/opencl/codegen/includes.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "kernels/embedded.h"

enum {
    MAX_GUARDED_FILES = 256,
    MAX_IF_DEPTH = 16,
    MAX_NAME_BYTES = 64,
};

struct expansion {
    struct text *out;
    const char *generated;
    /* The texts of the guarded files that the compiler has read by the current line. */
    const char *read[MAX_GUARDED_FILES];
    int n_read;
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/* The first line that starts with #, from this one on, or else the end of the text. */
static const char *find_directive(const char *line)
{
    if (*line == '#')
        return line;
    const char *found = strstr(line, "\n#");
    return found ? found + 1 : line + strlen(line);
}

/* Whether the first directives are `#ifndef X` and `#define X`, and their #endif ends the text. */
static bool has_guard(const char *text)
{
    text = find_directive(text);
    const char *define = next_line(text);
    size_t keyword = strlen("#ifndef ");
    if (!starts_with(text, "#ifndef ") || !starts_with(define, "#define ") ||
        strncmp(text + keyword, define + keyword, (size_t)(define - text) - keyword) != 0)
        return false;
    for (int depth = 1; depth > 0 && *text;) {
        text = find_directive(next_line(text));
        depth += starts_with(text, "#if") - starts_with(text, "#endif");
    }
    return !*next_line(text);
}

static bool was_read(const struct expansion *expansion, const char *text)
{
    for (int i = 0; i < expansion->n_read; i++)
        if (expansion->read[i] == text)
            return true;
    return false;
}

static const char *find_file(const struct expansion *expansion, const char *name)
{
    return strcmp(name, "generated.h") == 0 ? expansion->generated : embedded_file(name);
}

/* The text of the file that `line` includes, and its `name`. NULL for any other line. */
static const char *included_by(const struct expansion *expansion, const char *line,
                               char name[MAX_NAME_BYTES])
{
    if (!starts_with(line, "#include \""))
        return NULL;
    line += strlen("#include \"");
    (void)snprintf(name, MAX_NAME_BYTES, "%.*s", (int)strcspn(line, "\"\n"), line);
    return find_file(expansion, name);
}

static void expand_file(struct expansion *expansion, const char *name, const char *text)
{
    if (was_read(expansion, text))
        return;
    bool guarded = has_guard(text);
    assert(expansion->n_read < MAX_GUARDED_FILES);
    if (guarded)
        expansion->read[expansion->n_read++] = text;
    text_printf(expansion->out, "// begin %s\n", name);

    int read_before_if[MAX_IF_DEPTH] = {0}, depth = 0;
    for (const char *next = text; *next;) {
        const char *line = find_directive(next);
        text_append(expansion->out, next, (size_t)(line - next));
        next = next_line(line);
        if (starts_with(line, "#if")) {
            assert(depth < MAX_IF_DEPTH);
            read_before_if[depth++] = expansion->n_read;
        }
        bool ends_branch = starts_with(line, "#el") || starts_with(line, "#endif");
        if (ends_branch && depth > guarded)
            expansion->n_read = read_before_if[depth - 1];
        depth -= depth > 0 && starts_with(line, "#endif");

        char included_name[MAX_NAME_BYTES];
        const char *included = included_by(expansion, line, included_name);
        if (included)
            expand_file(expansion, included_name, included);
        else
            text_append(expansion->out, line, (size_t)(next - line));
    }
    text_printf(expansion->out, "// end %s\n", name);
}

void includes_expand(struct text *out, const char *file, const char *generated)
{
    struct expansion expansion = {out, generated};
    const char *text = find_file(&expansion, file);
    assert(text);
    expand_file(&expansion, file, text);
}
