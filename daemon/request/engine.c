/* What an engine's sessions share: names, built-in functions, and recent texts and plans. */
#include "builtins/families.h"
#include "interp/library.h"
#include "planner/plan.h"
#include "request/pipeline.h"

enum {
    SCRIPT_CACHE_BYTES = 16 << 20,
    PLAN_CACHE_BYTES = 32 << 20,
    HOST_THREADS_PER_CORE = 16, /* so many requests share the cores before one waits */
    HOST_THREAD_NICENESS = 5,   /* so that the loop and the devices' threads go first */
};

static void release_script(void *script)
{
    script_unref(script);
}

enum status engine_init(struct engine *engine, struct device_set *devices, struct error *err)
{
    *engine = (struct engine){
        .devices = devices,
        .scripts = {SCRIPT_CACHE_BYTES, release_script},
        .plans = {PLAN_CACHE_BYTES, plan_unref},
    };
    return library_new(builtin_families, &engine->library, err);
}

void engine_start_host_threads(struct engine *engine, int n_cores, void (*wake)(void *context),
                               void *wake_context)
{
    engine->n_cores = n_cores;
    errands_init(&engine->host_threads, HOST_THREADS_PER_CORE * n_cores, wake, wake_context);
    engine->host_threads.workers.niceness = HOST_THREAD_NICENESS;
}

void engine_fini(struct engine *engine)
{
    if (engine->host_threads.wake)
        errands_fini(&engine->host_threads);
    names_fini(&engine->names);
    save_dir_close(&engine->save_dir);
    recording_cache_fini(&engine->recordings);
    lru_cache_fini(&engine->plans);
    lru_cache_fini(&engine->scripts);
    library_free(engine->library);
    engine->library = NULL;
}

bool engine_next_built_in(const struct engine *engine, struct built_in *built_in)
{
    const struct library_function *next = library_next(engine->library, built_in->function);
    if (next)
        *built_in = (struct built_in){next, next->name, next->script,
                                      next->script ? NULL : next->builtin->params};
    return next != NULL;
}

enum status engine_parse(struct engine *engine, const char *text, size_t length,
                         struct script **script, struct error *err)
{
    text = length ? text : "";
    *script = lru_cache_find(&engine->scripts, text, length);
    if (*script) {
        script_ref(*script);
        return OK;
    }
    TRY(script_parse(text, length, script, err));
    lru_cache_add(&engine->scripts, text, length, script_ref(*script),
                  (*script)->arena.total_bytes);
    return OK;
}
