/* What an engine's sessions share: names, built-in functions, and recent texts and plans. */
#include "interp/library.h"
#include "planner/plan.h"
#include "request/pipeline.h"

enum {
    PROGRAM_CACHE_BYTES = 16 << 20,
    PLAN_CACHE_BYTES = 32 << 20,
};

static void release_program(void *program)
{
    program_unref(program);
}

enum status engine_init(struct engine *engine, struct device_set *devices, struct error *err)
{
    *engine = (struct engine){
        .devices = devices,
        .programs = {PROGRAM_CACHE_BYTES, release_program},
        .plans = {PLAN_CACHE_BYTES, plan_unref},
    };
    return library_new(&engine->library, err);
}

void engine_fini(struct engine *engine)
{
    names_fini(&engine->names);
    vault_close(&engine->vault);
    cache_fini(&engine->plans);
    cache_fini(&engine->programs);
    library_free(engine->library);
    engine->library = NULL;
}

bool engine_next_built_in(const struct engine *engine, struct built_in *built_in)
{
    const struct library_function *next = library_next(engine->library, built_in->function);
    if (next)
        *built_in = (struct built_in){next, next->name, next->program,
                                      next->program ? NULL : next->builtin->params};
    return next != NULL;
}

enum status engine_parse(struct engine *engine, const char *text, size_t length,
                         struct program **program, struct error *err)
{
    text = length ? text : "";
    *program = cache_find(&engine->programs, text, length);
    if (*program) {
        program_ref(*program);
        return OK;
    }
    TRY(program_parse(text, length, program, err));
    cache_add(&engine->programs, text, length, program_ref(*program),
              (*program)->arena.total_bytes);
    return OK;
}
