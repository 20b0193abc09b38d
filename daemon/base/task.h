/* Coroutines on the loop thread, so that code which waits for a device or a name reads straight
 * through and blocks no thread. A task runs until it waits; nothing else runs meanwhile. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    TIME_SLICE_STEPS = 8192
};

/* The tasks that wait for one thing. Starts zeroed. Wait in a loop around the condition. */
struct waiters {
    struct task *first;
};

/* Queues `body` to run on a stack of its own. False when out of memory. Stacks are reused, so a
 * task for each burst of work is cheap. */
bool task_spawn(void (*body)(void *context), void *context);

/* Within a task. */
void task_wait(struct waiters *waiters);
/* Lets the loop and the other tasks run. */
void task_yield(void);
/* Counts steps of work, each about what a small allocation takes, and says whether the task has
 * used its time slice. False outside a task. */
bool task_spend(size_t n_steps);
/* As task_spend(1), but also true after some milliseconds, for steps of unknown length. */
bool task_is_overdue(void);
/* Spends the steps, and yields if that ends the time slice. */
void task_share(size_t n_steps);

/* Anywhere: queues the waiting tasks, which run later. */
void task_wake(struct waiters *waiters);

/* Outside any task: runs each queued task once. Gives true if more are queued by then, in which
 * case the loop must not sleep. */
bool task_run_ready(void);
/* Frees the idle stacks. */
void task_trim(void);
