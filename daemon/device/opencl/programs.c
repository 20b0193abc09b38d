#include "device/opencl/programs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "device/opencl/opencl.h"

enum {
    MAX_PROGRAMS = 512,
    /* Dropping any makes every step look for its programs again, so several go at once. */
    TRIMMED_PROGRAMS = MAX_PROGRAMS - 16,
    MAX_ALIASES = 16384,
};

/* Saves generating the source of a recipe that has been seen. */
struct program_alias {
    XXH128_hash_t digest;
    struct compiled_program *program;
    UT_hash_handle hh;
};

static void free_program(struct compiled_program *program)
{
    for (struct kernel *kernel = program->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        release_kernel(kernel->object);
        free(kernel);
    }
    compilation_fini(&program->compilation);
    text_fini(&program->build.variants);
    error_clear(&program->failure);
    free(program);
}

static void forget_aliases(struct programs *programs)
{
    struct program_alias *alias = programs->by_key;
    HASH_CLEAR(hh, programs->by_key);
    for (struct program_alias *next; alias; alias = next) {
        next = alias->hh.next;
        free(alias);
    }
}

void programs_forget_choices(struct opencl *cl)
{
    memos_forget(cl);
    forget_aliases(&cl->programs);
}

void programs_fini(struct opencl *cl)
{
    programs_forget_choices(cl);
    struct compiled_program *program = cl->programs.by_source;
    HASH_CLEAR(hh, cl->programs.by_source);
    for (struct compiled_program *next; program; program = next) {
        next = program->hh.next;
        free_program(program);
    }
}

static struct compiled_program *least_recently_used(const struct programs *programs)
{
    struct compiled_program *oldest = NULL;
    for (struct compiled_program *program = programs->by_source; program;
         program = program->hh.next)
        if (!program->is_general && (!oldest || program->last_use < oldest->last_use) &&
            build_is_idle(program))
            oldest = program;
    return oldest;
}

void programs_trim(struct opencl *cl)
{
    struct programs *programs = &cl->programs;
    if (HASH_COUNT(programs->by_key) > MAX_ALIASES)
        forget_aliases(programs);
    if (HASH_COUNT(programs->by_source) <= MAX_PROGRAMS)
        return;
    programs_forget_choices(cl);
    for (struct compiled_program *oldest; HASH_COUNT(programs->by_source) > TRIMMED_PROGRAMS &&
                                          (oldest = least_recently_used(programs));) {
        HASH_DELETE(hh, programs->by_source, oldest);
        free_program(oldest);
    }
}

static void dump_if_asked(const char *name, const struct text *source)
{
    const char *folder = getenv("GPUC_DUMP_KERNELS");
    if (!name || !folder || !*folder)
        return;
    struct text path = {0};
    text_printf(&path, "%s/%s-%016" PRIx64 ".cl", folder, name,
                XXH3_64bits(source->data, source->length));
    FILE *file = path.failed ? NULL : fopen(path.data, "we");
    bool written = file && fputs(text_string(source), file) >= 0;
    if ((file && fclose(file) != 0) || !written)
        log_warning("GPUC_DUMP_KERNELS: cannot write %s", text_string(&path));
    text_fini(&path);
}

/* Denormals are kept, since no option here flushes them. */
static bool write_compilation(const struct opencl *cl, const struct program_recipe *recipe,
                              struct compilation *compilation)
{
    hidden_write_guard(cl, &compilation->source);
    recipe->generate(recipe->context, &compilation->source);
    dump_if_asked(recipe->name, &compilation->source);
    compilation->edit_binary = recipe->edit_binary;
    text_printf(&compilation->options, "%s%s %s",
                compilation->is_users ? "-cl-kernel-arg-info" : "-cl-std=CL1.2 -w",
                cl->rounds_correctly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
                recipe->options ? recipe->options : "");
    return !compilation->source.failed && !compilation->options.failed;
}

/* Adds the program if it is new. NULL when out of host memory. */
static struct compiled_program *find_by_source(struct opencl *cl,
                                               const struct program_recipe *recipe, bool is_users)
{
    struct compiled_program *fresh = calloc(1, sizeof *fresh), *known = NULL;
    if (!fresh)
        return NULL;
    fresh->cl = cl;
    fresh->compilation.is_users = is_users;
    if (write_compilation(cl, recipe, &fresh->compilation)) {
        fresh->digest = compilation_digest(&fresh->compilation);
        HASH_FIND(hh, cl->programs.by_source, &fresh->digest, sizeof fresh->digest, known);
        if (!known)
            HASH_ADD(hh, cl->programs.by_source, digest, sizeof fresh->digest, fresh);
    }
    cl->programs.n_added += fresh->hh.tbl != NULL;
    if (fresh->hh.tbl)
        return fresh;
    free_program(fresh);
    return known;
}

static XXH128_hash_t recipe_digest(const struct program_recipe *recipe)
{
    uintptr_t hooks[] = {(uintptr_t)recipe->generate, (uintptr_t)recipe->edit_binary};
    uint64_t seed = XXH3_64bits(hooks, sizeof hooks);
    if (recipe->options)
        seed = XXH3_64bits_withSeed(recipe->options, strlen(recipe->options), seed);
    return XXH3_128bits_withSeed(recipe->key, recipe->key_bytes, seed);
}

static struct compiled_program *find_by_key(struct opencl *cl, const struct program_recipe *recipe,
                                            bool is_users)
{
    XXH128_hash_t digest = recipe_digest(recipe);
    struct program_alias *alias;
    HASH_FIND(hh, cl->programs.by_key, &digest, sizeof digest, alias);
    if (alias)
        return alias->program;

    struct compiled_program *program = find_by_source(cl, recipe, is_users);
    alias = program ? malloc(sizeof *alias) : NULL;
    if (alias) {
        *alias = (struct program_alias){.digest = digest, .program = program};
        HASH_ADD(hh, cl->programs.by_key, digest, sizeof digest, alias);
        if (!alias->hh.tbl)
            free(alias);
    }
    return program;
}

/* Only the compiler's verdict is remembered: any other failure may not happen again. */
static enum status report_outcome(struct compiled_program *program, struct error *err)
{
    enum status status = error_copy(err, &program->failure);
    if (status != OK && status != E_COMPILE) {
        error_clear(&program->failure);
        program->is_settled = false;
    }
    return status;
}

enum status programs_get(struct opencl *cl, const struct program_recipe *recipe, bool is_users,
                         enum build_need need, struct compiled_program **program, struct error *err)
{
    struct compiled_program *found =
        recipe->key ? find_by_key(cl, recipe, is_users) : find_by_source(cl, recipe, is_users);
    if (!found)
        return FAIL_MEMORY(err);
    found->last_use = ++cl->programs.n_uses;
    *program = found;
    if (need == NEED_WARM)
        found->is_general = true;
    bool is_settled = found->is_settled;
    if (!is_settled || need == NEED_WARM)
        builds_ask(found, need);
    if (!is_settled)
        return NOT_YET;
    return report_outcome(found, err);
}

bool program_is_built(const struct compiled_program *program)
{
    return program->is_settled && program->compilation.built;
}

static enum status add_kernel(struct compiled_program *program, const char *name, struct error *err)
{
    struct kernel *kernel = calloc(1, sizeof *kernel + strlen(name) + 1);
    if (!kernel)
        return FAIL_MEMORY(err);
    cl_int code;
    kernel->object = object_counted(clCreateKernel(program->compilation.built, name, &code));
    if (!kernel->object) {
        free(kernel);
        return opencl_check(program->cl, code, "find a kernel in its program", err);
    }
    memcpy(kernel->name, name, strlen(name) + 1);
    cl_device_id id = program->cl->id;
    clGetKernelWorkGroupInfo(kernel->object, id, CL_KERNEL_WORK_GROUP_SIZE,
                             sizeof kernel->max_group_size, &kernel->max_group_size, NULL);
    kernel->max_group_size = MIN(kernel->max_group_size, program->cl->facts.max_group_size);
    clGetKernelWorkGroupInfo(kernel->object, id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                             sizeof kernel->required_group, kernel->required_group, NULL);
    clGetKernelWorkGroupInfo(kernel->object, id, CL_KERNEL_LOCAL_MEM_SIZE,
                             sizeof kernel->static_local_bytes, &kernel->static_local_bytes, NULL);
    LL_PREPEND(program->kernels, kernel);
    return OK;
}

enum status programs_get_kernel(struct compiled_program *program, const char *name,
                                struct kernel **kernel, struct error *err)
{
    program->last_use = ++program->cl->programs.n_uses;
    for (*kernel = program->kernels; *kernel; *kernel = (*kernel)->next)
        if (strcmp((*kernel)->name, name) == 0)
            return OK;
    TRY(add_kernel(program, name, err));
    *kernel = program->kernels;
    return OK;
}
