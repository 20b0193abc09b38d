#include "formats/mesh/wavefront.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static const char blanks[] = " \t\v\f";

struct line_reader {
    struct byte_span rest;
    size_t number;
    struct byte_buffer line;
};

static struct byte_span next_line(struct line_reader *lines)
{
    struct byte_span line = {lines->rest.bytes, 0};
    while (line.size < lines->rest.size && !strchr("\r\n", line.bytes[line.size]))
        line.size++;
    size_t taken = line.size + (line.size < lines->rest.size);
    if (taken < lines->rest.size && memcmp(line.bytes + line.size, "\r\n", 2) == 0)
        taken++;
    lines->rest = (struct byte_span){line.bytes + taken, lines->rest.size - taken};
    lines->number++;
    return line;
}

static struct byte_span without_comment(struct byte_span line)
{
    for (size_t i = 0; i < line.size; i++)
        if (line.bytes[i] == '#' && (i == 0 || strchr(blanks, line.bytes[i - 1])))
            line.size = i;
    while (line.size > 0 && strchr(blanks, line.bytes[line.size - 1]))
        line.size--;
    return line;
}

static gpuc_status gather_statement(struct line_reader *lines, struct failure *err)
{
    lines->line.size = 0;
    for (bool continues = true; continues;) {
        struct byte_span part = without_comment(next_line(lines));
        continues = part.size > 0 && part.bytes[part.size - 1] == '\\';
        if (!buffer_append(&lines->line, part.bytes, part.size - continues) ||
            !buffer_append(&lines->line, continues ? " " : "", 1))
            return FAIL_MEMORY(err);
    }
    return GPUC_OK;
}

static gpuc_status read_statements(struct byte_span text, statement_handler *handle, void *context,
                                   struct failure *err)
{
    if (memchr(text.bytes, '\0', text.size))
        return FAIL(err, GPUC_E_INVALID, "it is not text");
    size_t bom_size = utf8_bom_size(text.bytes, text.size);
    struct line_reader lines = {{text.bytes + bom_size, text.size - bom_size}};
    gpuc_status status = GPUC_OK;
    while (status == GPUC_OK && lines.rest.size > 0) {
        status = gather_statement(&lines, err);
        struct wavefront_statement statement = {.rest = status == GPUC_OK ? lines.line.data : "",
                                                .line = lines.number};
        statement.keyword = statement_word(&statement);
        if (statement.keyword.size > 0)
            status = handle(context, &statement, err);
    }
    if (status != GPUC_OK)
        failure_set(err, "line %zu: %s", lines.number, failure_message(err));
    free(lines.line.data);
    return status;
}

gpuc_status wavefront_read(const char *path, statement_handler *handle, void *context,
                           struct failure *err)
{
    struct input input;
    void *bytes = NULL;
    gpuc_status status = input_open(&input, path, err);
    if (status == GPUC_OK && input.size_bytes > 0)
        status = input_map(&input, &bytes, err);
    if (status == GPUC_OK && bytes) {
        status = read_statements((struct byte_span){bytes, input.size_bytes}, handle, context, err);
        munmap(bytes, input.size_bytes);
    }
    input_close(&input);
    if (status != GPUC_OK)
        failure_set(err, "%s: %s", input_label(path), failure_message(err));
    return status;
}

struct byte_span statement_word(struct wavefront_statement *statement)
{
    const char *start = statement->rest + strspn(statement->rest, blanks);
    struct byte_span word = {start, strcspn(start, blanks)};
    statement->rest = start + word.size + strspn(start + word.size, blanks);
    return word;
}

gpuc_status statement_numbers(struct wavefront_statement *statement, double *numbers, int least,
                              int most, int *count, struct failure *err)
{
    int found = 0;
    for (struct byte_span word; (word = statement_word(statement)).size > 0;) {
        char *end;
        double number = strtod(word.bytes, &end);
        if (end != word.bytes + word.size)
            return FAIL(err, GPUC_E_INVALID, "'%s' is not a number", excerpt(word).text);
        if (found < most)
            numbers[found++] = number;
    }
    if (count)
        *count = found;
    if (found < least)
        return FAIL(err, GPUC_E_INVALID, "%s needs %d number%s", excerpt(statement->keyword).text,
                    least, least == 1 ? "" : "s");
    return GPUC_OK;
}

char *wavefront_path(const char *path, struct byte_span name)
{
    const char *slash = strrchr(path, '/');
    int folder_size = slash ? (int)(slash + 1 - path) : 0;
    const char *folder = slash ? path : "./"; /* so that a name of - is no standard input */
    char *joined;
    if (asprintf(&joined, "%.*s%.*s",
                 *name.bytes == '/' ? 0
                 : slash            ? folder_size
                                    : 2,
                 folder, (int)name.size, name.bytes) < 0)
        return NULL;
    for (char *at = joined + strlen(joined) - name.size; (at = strchr(at, '\\'));)
        *at = '/';
    return joined;
}
