#include "device/opencl/builds.h"

#include <stdlib.h>
#include <string.h>

#include "device/opencl/opencl.h"

enum {
    DEFAULT_MOST_THREADS = 8,
    /* So that one client's slow build does not hold up all others'. */
    LEAST_URGENT_THREADS = 2,
    BACKGROUND_NICENESS = 10,
    CARD_GIB_PER_BUILDER = 8,
};

static struct compiled_program *program_of(struct build *build)
{
    return CONTAINER_OF(build, struct compiled_program, build);
}

static bool is_urgent(const struct build *build)
{
    return build->need >= NEED_SOON;
}

/* A job's programs are built in the order of its steps. */
static bool goes_before(const struct build *build, const struct build *other)
{
    if (build->need != other->need)
        return build->need > other->need;
    return !is_urgent(build) && build->n_asks > other->n_asks;
}

/* PoCL aborts if a process asks for a program's binary while one of its kernels runs, so only a
 * builder may ask. */
static bool is_shareable(const struct compiled_program *program)
{
    const struct opencl *cl = program->cl;
    return program->is_general && (cl->facts.vendor != VENDOR_POCL || cl->builds.prepares_variants);
}

static bool lacks_something(struct build *build)
{
    const struct compiled_program *program = program_of(build);
    if (!program->is_settled)
        return true;
    return program->compilation.built && (build->prepared_bytes < build->variants.length ||
                                          (is_shareable(program) && !build->is_shared));
}

static void dequeue(struct builds *builds, struct build *build)
{
    DL_DELETE(builds->queue, build); // NOLINT(clang-analyzer-core.NullDereference): it is listed
    builds->n_queued--;
    build->need = NEED_NONE;
}

/* What is dropped is asked for again by the next step that wants it. */
static void drop_last(struct builds *builds)
{
    struct build *last = builds->queue;
    for (struct build *build = last; build; build = build->next)
        if (!goes_before(build, last))
            last = build;
    if (last && last->need != NEED_NOW)
        dequeue(builds, last);
}

static void enqueue(struct builds *builds, struct build *build, enum build_need need)
{
    if (build->need == NEED_NONE) {
        DL_APPEND(builds->queue, build);
        builds->n_queued++;
    }
    build->need = MAX(build->need, need);
    if (builds->n_queued > MAX_QUEUED_BUILDS)
        drop_last(builds);
}

/* The build that a thread of this kind should start now, or NULL. */
static struct build *next_for(const struct builds *builds, bool urgent)
{
    struct build *first = NULL;
    for (struct build *build = builds->queue; build; build = build->next)
        if (!build->is_running && (!first || goes_before(build, first)))
            first = build;
    if (!first || builds->is_closing || is_urgent(first) != urgent)
        return NULL;
    return urgent || builds->n_urgent_running == 0 ? first : NULL;
}

/* Starts one more thread if it would find work; that one then starts the next. A new thread has its
 * parent's priority, so one of the background starts no urgent one. */
static void start_thread(struct builds *builds, bool urgent)
{
    struct workers *workers = urgent ? &builds->urgent_workers : &builds->background_workers;
    struct build_thread *threads = urgent ? builds->urgent : builds->background, *idle = NULL;
    pthread_mutex_lock(&builds->lock);
    for (int index = 0; index < workers->max_threads && !idle; index++)
        if (!threads[index].is_active && next_for(builds, urgent))
            idle = &threads[index];
    if (idle)
        idle->is_active = true;
    pthread_mutex_unlock(&builds->lock);
    if (!idle)
        return;
    /* Oclgrind's compiler and its simulator share one LLVM context, with no lock. */
    if (idle->cl->facts.vendor == VENDOR_OCLGRIND)
        idle->work.run(&idle->work);
    else
        workers_add(workers, &idle->work);
}

static void count_waiting(struct opencl *cl)
{
    cl->backend.builds_waiting = (uint64_t)cl->builds.n_queued + (uint64_t)cl->builds.n_running;
}

/* Sharing costs PoCL a second compilation, which no request should wait for. */
static struct build_task task_for(struct build *build, struct builder *builder)
{
    const struct compiled_program *program = program_of(build);
    bool is_deferred = is_urgent(build) && program->cl->facts.vendor == VENDOR_POCL;
    struct build_task task = {builder, .shares = is_shareable(program) && !is_deferred};
    text_append(&task.variants, text_string(&build->variants), build->variants.length);
    return task;
}

/* Called with the lock, which it lets go of meanwhile. */
static void run_build(struct build_thread *thread, struct build *build, struct builder *builder)
{
    struct opencl *cl = thread->cl;
    struct builds *builds = &cl->builds;
    struct compiled_program *program = program_of(build);
    struct build_task task = task_for(build, builder);
    size_t asked_bytes = build->variants.length;
    dequeue(builds, build);
    build->is_running = true;
    builds->n_running++;
    builds->n_urgent_running += thread->is_urgent;
    pthread_mutex_unlock(&builds->lock);

    start_thread(builds, thread->is_urgent);
    if (program->is_settled)
        compilation_extend(cl, &program->compilation, &task);
    else
        compilation_run(cl, &program->compilation, &task, &program->failure);
    text_fini(&task.variants);

    pthread_mutex_lock(&builds->lock);
    builds->n_running--;
    builds->n_urgent_running -= thread->is_urgent;
    build->is_running = false;
    build->is_shared |= task.shares;
    build->prepared_bytes = asked_bytes;
    program->is_settled = true;
    /* A step that waits asks again, from a thread that can start an urgent one. */
    if (build->need != NEED_NONE && (!lacks_something(build) || is_urgent(build)))
        dequeue(builds, build);
    count_waiting(cl);
    backend_wake(&cl->backend);
}

static void build_until_idle(struct work_item *work)
{
    struct build_thread *thread = CONTAINER_OF(work, struct build_thread, work);
    struct builds *builds = &thread->cl->builds;
    struct builder builder = {thread->cl};
    bool urgent = thread->is_urgent;
    pthread_mutex_lock(&builds->lock);
    for (struct build *build; (build = next_for(builds, urgent));)
        run_build(thread, build, &builder);
    thread->is_active = false;
    pthread_mutex_unlock(&builds->lock);
    start_thread(builds, false);
    builder_end(&builder);
}

/* A builder's context takes about 300 MiB of a card. */
static int count_threads(const struct opencl *cl, int n_cores)
{
    const char *chosen = getenv("GPUC_BUILD_THREADS");
    long count = chosen ? strtol(chosen, NULL, 10) : 0;
    if (count < 1) {
        count = MIN(n_cores / 2, DEFAULT_MOST_THREADS);
        if (cl->facts.is_gpu && cl->builds.builder_path)
            count = MIN(count, (long)(cl->backend.info.memory_bytes >> 30) / CARD_GIB_PER_BUILDER);
    }
    return (int)MAX(1, MIN(count, MAX_BUILD_THREADS));
}

void builds_init(struct opencl *cl, const struct device_options *options)
{
    struct builds *builds = &cl->builds;
    bool is_pocl = cl->facts.vendor == VENDOR_POCL && !cl->facts.is_gpu;
    /* NVIDIA's driver compiles one program of a process at a time, and holds up its launches
     * meanwhile. A builder is slow to start, so it pays only where no step waits for each one. */
    bool wants_builders =
        is_pocl || (cl->facts.vendor == VENDOR_NVIDIA && cl->compile_mode == COMPILE_BACKGROUND);
    const char *place = getenv("GPUC_BUILD_IN");
    if (place && *place ? strcmp(place, "process") == 0 : wants_builders)
        builds->builder_path = options->builder_path;
    builds->prepares_variants = is_pocl && builds->builder_path;

    int n_threads = count_threads(cl, options->n_cores);
    builds->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    workers_init(&builds->urgent_workers, MAX(n_threads, LEAST_URGENT_THREADS));
    workers_init(&builds->background_workers, n_threads);
    builds->background_workers.niceness = BACKGROUND_NICENESS;
    for (int index = 0; index < MAX_BUILD_THREADS; index++) {
        builds->urgent[index] = (struct build_thread){{build_until_idle}, cl, .is_urgent = true};
        builds->background[index] = (struct build_thread){{build_until_idle}, cl};
    }
}

void builds_fini(struct opencl *cl)
{
    cl->builds.is_closing = true;
    workers_fini(&cl->builds.urgent_workers);
    workers_fini(&cl->builds.background_workers);
}

void builds_hold(struct opencl *cl)
{
    cl->builds.is_held = true;
}

void builds_release(struct opencl *cl)
{
    struct builds *builds = &cl->builds;
    builds->is_held = false;
    if (!builds->has_news)
        return;
    builds->has_news = false;
    start_thread(builds, true);
    start_thread(builds, false);
}

void builds_ask(struct compiled_program *program, enum build_need need)
{
    struct opencl *cl = program->cl;
    if (need == NEED_NONE)
        return;
    pthread_mutex_lock(&cl->builds.lock);
    if (lacks_something(&program->build)) {
        program->build.n_asks += need != NEED_WARM;
        enqueue(&cl->builds, &program->build, need);
        count_waiting(cl);
        cl->builds.has_news = true;
    }
    pthread_mutex_unlock(&cl->builds.lock);
    if (!cl->builds.is_held)
        builds_release(cl);
}

bool builds_ask_variant(struct compiled_program *program, const struct kernel_variant *variant,
                        enum build_need need)
{
    struct builds *builds = &program->cl->builds;
    struct build *build = &program->build;
    if (!builds->prepares_variants)
        return true;
    pthread_mutex_lock(&builds->lock);
    bool is_prepared = variants_place(&build->variants, variant) <= build->prepared_bytes;
    pthread_mutex_unlock(&builds->lock);
    if (!is_prepared)
        builds_ask(program, need);
    return is_prepared;
}

bool build_is_idle(struct compiled_program *program)
{
    pthread_mutex_lock(&program->cl->builds.lock);
    bool is_idle = program->build.need == NEED_NONE && !program->build.is_running;
    pthread_mutex_unlock(&program->cl->builds.lock);
    return is_idle;
}

bool build_is_complete(struct compiled_program *program)
{
    pthread_mutex_lock(&program->cl->builds.lock);
    bool is_complete = !lacks_something(&program->build);
    pthread_mutex_unlock(&program->cl->builds.lock);
    return is_complete;
}
