/* The memory of a user's program, and the check of its defines. */
#include <stdlib.h>
#include <string.h>

#include "device/runtime.h"

struct counted_program {
    struct user_program program;
    _Atomic int refs;
    struct arena arena;
};

static struct counted_program *counted(struct user_program *program)
{
    return CONTAINER_OF(program, struct counted_program, program);
}

struct arena *user_program_arena(struct user_program *program)
{
    return &counted(program)->arena;
}

static bool copy_text(struct user_program *program, const char *source, const char *const *defines)
{
    struct arena *arena = user_program_arena(program);
    const char **copies = arena_array(arena, (size_t)program->n_defines + 1, sizeof *copies);
    program->source = arena_copy(arena, source, strlen(source));
    program->defines = copies;
    if (!copies || !program->source)
        return false;
    for (int index = 0; index < program->n_defines; index++) {
        copies[index] = arena_copy(arena, defines[index], strlen(defines[index]));
        if (!copies[index])
            return false;
    }
    return true;
}

struct user_program *user_program_new(const char *source, const char *const *defines, int n_defines)
{
    struct counted_program *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return NULL;
    atomic_init(&fresh->refs, 1);
    fresh->program.n_defines = n_defines;
    if (copy_text(&fresh->program, source, defines))
        return &fresh->program;
    user_program_unref(&fresh->program);
    return NULL;
}

struct user_kernel *user_program_declare(struct user_program *program,
                                         const struct user_kernel *signature)
{
    struct arena *arena = user_program_arena(program);
    struct user_kernel *kernel = arena_alloc(arena, sizeof *kernel);
    struct user_param *params = arena_array(arena, (size_t)signature->n_params + 1, sizeof *params);
    const char *name = arena_copy(arena, signature->name, strlen(signature->name));
    if (!kernel || !params || !name)
        return NULL;
    for (int index = 0; index < signature->n_params; index++) {
        params[index] = signature->params[index];
        params[index].name = arena_copy(arena, params[index].name, strlen(params[index].name));
        if (!params[index].name)
            return NULL;
    }
    *kernel = (struct user_kernel){program, name, signature->n_params, params};
    program->n_kernels = 1;
    program->kernels = kernel;
    return kernel;
}

size_t user_program_size_bytes(struct user_program *program)
{
    return user_program_arena(program)->total_bytes;
}

struct user_program *user_program_ref(struct user_program *program)
{
    counted(program)->refs++;
    return program;
}

void user_program_unref(struct user_program *program)
{
    if (!program || --counted(program)->refs > 0)
        return;
    arena_fini(user_program_arena(program));
    free(counted(program));
}

static enum status check_define(const char *define, struct error *err)
{
    size_t length =
        strspn(define, "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
    const char *rest = define + length;
    if (length == 0 || (*define >= '0' && *define <= '9') || (*rest && *rest != '='))
        return FAIL(err, E_INVALID, "the define '%s' is not NAME or NAME=VALUE", define);
    /* The last is the trigraph for a backslash. */
    if (strpbrk(rest, "\n\r\\") || strstr(rest, "/*") || strstr(rest, "?\?/"))
        return FAIL(err, E_INVALID,
                    "the value of the define %.*s holds a line break, a backslash or a comment",
                    (int)length, define);
    return OK;
}

enum status user_program_check(const struct user_program *program, struct error *err)
{
    for (int index = 0; index < program->n_defines; index++)
        TRY(check_define(program->defines[index], err));
    return OK;
}
