/* A task's stack is first entered with setcontext, and after that with _longjmp, which unlike
 * swapcontext makes no system call. The fortified _longjmp would refuse to change stacks. */
#undef _FORTIFY_SOURCE
#include "base/task.h"

#include <assert.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

#include "base/hash.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define WITH_ASAN 1
#include <sanitizer/asan_interface.h>
#endif
#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#define WITH_TSAN 1
#include <sanitizer/tsan_interface.h>
#endif

enum {
    STACK_BYTES = 4 << 20, /* address space: only the pages touched cost memory */
    GUARD_BYTES = 64 << 10,
    MAX_IDLE_TASKS = 32,
    SLICE_NS = 5 * 1000 * 1000,
};

/* A stack and the registers to resume on it, with what the sanitizers need to follow a switch. */
struct context {
    ucontext_t start;
    bool has_started;
    jmp_buf registers;
    const void *stack;
    size_t stack_bytes;
    void *fake_stack;
    void *fiber;
};

struct task {
    struct task *prev, *next; /* in the ready list, the idle list or one `waiters` */
    struct context context;
    char *mapping;
    void (*body)(void *context); /* NULL once it has returned */
    void *argument;
};

static struct context loop_context;
static struct task *current, *ready, *idle;
static int n_idle;
static uint64_t slice_start_ns;
static size_t slice_steps;

static void announce_arrival(struct context *context)
{
#ifdef WITH_ASAN
    if (context == &loop_context)
        __sanitizer_finish_switch_fiber(context->fake_stack, NULL, NULL);
    else
        __sanitizer_finish_switch_fiber(context->fake_stack, &loop_context.stack,
                                        &loop_context.stack_bytes);
#else
    (void)context;
#endif
}

static void switch_context(struct context *from, struct context *to)
{
    from->has_started = true;
    if (_setjmp(from->registers)) {
        announce_arrival(from);
        return;
    }
#ifdef WITH_ASAN
    __sanitizer_start_switch_fiber(&from->fake_stack, to->stack, to->stack_bytes);
#endif
#ifdef WITH_TSAN
    from->fiber = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->fiber, 0);
#endif
    if (to->has_started)
        _longjmp(to->registers, 1);
    setcontext(&to->start);
}

static void suspend(void)
{
    switch_context(&current->context, &loop_context);
}

/* A stack runs one body after another, so only its first use pays for setting it up. */
static void run_bodies(void)
{
    announce_arrival(&current->context);
    for (;;) {
        current->body(current->argument);
        current->body = NULL;
        suspend();
    }
}

static void task_free(struct task *task)
{
#ifdef WITH_ASAN
    __asan_unpoison_memory_region(task->mapping, STACK_BYTES);
#endif
#ifdef WITH_TSAN
    __tsan_destroy_fiber(task->context.fiber);
#endif
    munmap(task->mapping, STACK_BYTES);
    free(task);
}

static void context_init(struct context *context, char *stack, size_t stack_bytes)
{
    context->stack = stack;
    context->stack_bytes = stack_bytes;
    getcontext(&context->start);
    context->start.uc_stack = (stack_t){.ss_sp = stack, .ss_size = stack_bytes};
    makecontext(&context->start, run_bodies, 0);
#ifdef WITH_TSAN
    context->fiber = __tsan_create_fiber(0);
#endif
}

static struct task *task_new(void)
{
    struct task *task = calloc(1, sizeof(*task));
    if (!task)
        return NULL;
    task->mapping = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (task->mapping == MAP_FAILED) {
        free(task);
        return NULL;
    }
    madvise(task->mapping, STACK_BYTES, MADV_NOHUGEPAGE);
    context_init(&task->context, task->mapping + GUARD_BYTES, STACK_BYTES - GUARD_BYTES);
    if (mprotect(task->mapping, GUARD_BYTES, PROT_NONE) != 0) {
        task_free(task);
        return NULL;
    }
    return task;
}

static struct task *take_idle(void)
{
    struct task *task = idle;
    idle = task->next;
    n_idle--;
    return task;
}

static void retire(struct task *task)
{
    if (n_idle == MAX_IDLE_TASKS) {
        task_free(task);
        return;
    }
    LL_PREPEND(idle, task);
    n_idle++;
}

bool task_spawn(void (*body)(void *context), void *context)
{
    struct task *task = idle ? take_idle() : task_new();
    if (!task)
        return false;
    task->body = body;
    task->argument = context;
    DL_APPEND(ready, task);
    return true;
}

void task_wait(struct waiters *waiters)
{
    assert(current);
    DL_APPEND(waiters->first, current);
    suspend();
}

void task_yield(void)
{
    assert(current);
    DL_APPEND(ready, current);
    suspend();
}

/* Good only to a scheduler's tick, but much cheaper than now_ns. */
static uint64_t coarse_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

bool task_spend(size_t n_steps)
{
    return current && (slice_steps += n_steps) > TIME_SLICE_STEPS;
}

bool task_is_overdue(void)
{
    return task_spend(1) || (current && coarse_ns() - slice_start_ns > SLICE_NS);
}

void task_share(size_t n_steps)
{
    if (task_spend(n_steps))
        task_yield();
}

void task_wake(struct waiters *waiters)
{
    DL_CONCAT(ready, waiters->first);
    waiters->first = NULL;
}

bool task_run_ready(void)
{
    assert(!current);
    struct task *batch = ready;
    ready = NULL;
    while (batch) {
        current = batch;
        batch = batch->next;
        slice_start_ns = coarse_ns();
        slice_steps = 0;
        switch_context(&loop_context, &current->context);
        if (!current->body)
            retire(current);
    }
    current = NULL;
    return ready != NULL;
}

void task_trim(void)
{
    while (idle)
        task_free(take_idle());
}
