/* Builds a user's source. Defines become lines of source, so none can reach the compiler as an
 * option, and the log counts lines as the user does. */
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

enum status user_program_get(struct opencl *cl, const struct user_program *user,
                             struct program **program, struct error *err)
{
    struct program_recipe recipe = {.generate = write_source, .context = user};
    return programs_get(cl, &recipe, true, program, err);
}

enum status opencl_build(struct backend *backend, struct user_program *user, struct error *err)
{
    struct opencl *cl = opencl_of(backend);
    struct program *program;
    programs_trim(cl);
    TRY(user_program_get(cl, user, &program, err));
    return user->kernels ? OK : signatures_unpack(&program->compilation.signatures, user, err);
}
