/* Builds a user's source. Defines become lines of source, so none can reach the compiler as an
 * option, and the log counts lines as the user does. */
#include <stdlib.h>
#include <string.h>

#include "device/opencl/opencl.h"
#include "device/opencl/signature.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void write_source(const void *context, struct text *source)
{
    const struct user_program *user = context;
    for (int index = 0; index < user->n_defines; index++) {
        const char *define = user->defines[index];
        size_t length = strcspn(define, "=");
        text_printf(source, "#define %.*s %s\n", (int)length, define,
                    define[length] ? define + length + 1 : "1");
    }
    const char *body = user->source;
    if (strncmp(body, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        body += strlen(BYTE_ORDER_MARK);
    text_printf(source, "#line 1 \"source\"\n%s\n", body);
}

static int count_added_lines(const struct opencl *cl, const struct user_program *user)
{
    struct text guard = {0};
    hidden_write_guard(cl, &guard);
    int count = user->n_defines + 1;
    for (const char *at = text_string(&guard); *at; at++)
        count += *at == '\n';
    text_fini(&guard);
    return count;
}

/* Appends the start of a line of the log, if it is a place in the whole source, as a place in the
 * user's part. Gives what is left of the line. */
static const char *renumber(const char *line, int n_added_lines, struct text *log)
{
    /* What NVIDIA's compiler and Oclgrind's call the source. Their logs may ignore #line. */
    static const char *const PREFIXES[] = {"<kernel>:", "input.cl:"};
    for (size_t index = 0; index < ARRAY_LEN(PREFIXES); index++) {
        size_t length = strlen(PREFIXES[index]);
        char *rest = NULL;
        long number =
            strncmp(line, PREFIXES[index], length) == 0 ? strtol(line + length, &rest, 10) : 0;
        if (rest && number > n_added_lines) {
            text_printf(log, "source:%ld", number - n_added_lines);
            return rest;
        }
    }
    return line;
}

static void report_failure(const struct error *failure, int n_added_lines, struct error *err)
{
    struct text log = {0};
    for (const char *line = error_message(failure); *line;) {
        line = renumber(line, n_added_lines, &log);
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n';
        text_append(&log, line, length);
        line += length;
    }
    error_set(err, failure->status, "%s", log.failed ? error_message(failure) : text_string(&log));
    text_fini(&log);
}

enum status user_program_get(struct opencl *cl, const struct user_program *user,
                             struct compiled_program **program, struct error *err)
{
    struct program_recipe recipe = {.generate = write_source, .context = user};
    struct error failure = {0};
    enum status status = programs_get(cl, &recipe, true, NEED_NOW, program, &failure);
    if (failure.status != OK)
        report_failure(&failure, count_added_lines(cl, user), err);
    error_clear(&failure);
    return status;
}

enum status opencl_build(struct backend *backend, struct user_program *user, struct error *err)
{
    struct opencl *cl = opencl_of(backend);
    struct compiled_program *program;
    programs_trim(cl);
    TRY(user_program_get(cl, user, &program, err));
    return user->kernels ? OK : signatures_unpack(&program->compilation.signatures, user, err);
}
