/* The state of one request while it is traced into nodes.
 *
 * Everything that tracing allocates or holds belongs to the graph, so a failure simply jumps out
 * of it: functions that take a graph return only on success. They must not hold memory or
 * references of their own across a call that can fail.
 *
 * Other requests may run during any such call, even an allocation. That is what keeps a huge
 * pipeline from holding up other clients, or outliving its own. */
#pragma once

#include <setjmp.h>
#include <stdnoreturn.h>

#include "base/arena.h"
#include "base/text.h"
#include "device/buffer.h"
#include "ir/free_number.h"
#include "ir/node_table.h"
#include "ir/site.h"

struct host_work;
struct node;

/* What tracing needs from the layer that runs graphs. These may wait, and fail by graph_abort. */
struct runner {
    /* Queues the work that gives each node its `memory`. Nodes numbered `dying_from` or more are
     * never used afterwards, other than these, so their buffers may be overwritten. */
    void (*realize)(struct runner *runner, struct node *const *nodes, int count,
                    uint64_t dying_from);
    /* Waits for the values of realized nodes that have one element each. */
    void (*read)(struct runner *runner, struct node *const *nodes, int count, union scalar *values);
    /* What a buffer keeps of its values' range, and a change to that. Neither waits. */
    struct seen_range (*recall)(struct runner *runner, const struct buffer *buffer);
    void (*remember)(struct runner *runner, struct buffer *buffer, const struct seen_range *range);
    /* Waits for the work (host_work.h), and gives a node for each of its outputs. */
    void (*work_on_host)(struct runner *runner, const struct host_work *work,
                         struct node **outputs);
    /* Between a loop's iterations: lets others run, and keeps the loop from getting far ahead. */
    void (*pause)(struct runner *runner);
    /* Lets others run, after a long time without a wait. */
    void (*yield)(struct runner *runner);
    /* Appends `message` with the place that `site` stands for. Neither waits nor fails. */
    void (*describe_site)(const struct site *site, const char *message, struct text *out);
    /* Waits for all the elements of contiguous, realized nodes, and copies them to `elements`. */
    void (*read_arrays)(struct runner *runner, struct node *const *nodes, int count,
                        void *const *elements);
};

#define NONE_DYING UINT64_MAX

/* An array that starts zeroed, and grows by VECTOR_PUSH. */
#define VECTOR(type)         \
    struct {                 \
        int count, capacity; \
        type *items;         \
    }

/* A note is a fact about a node, kept for as long as the node lasts. Few nodes have one, so each
 * scope keeps those of its nodes in side tables. */
enum node_note_kind {
    NOTE_READ_VALUE, /* `scalar`: what graph_read found */
    NOTE_ROW_SOURCE, /* `id`: see row_source.h */
    NOTE_HISTORY,    /* `pointer`: for gradients, of a node that a loop has carried */
    NOTE_CAPTION,    /* `pointer`: see caption.h */
    NOTE_MAGNITUDE,  /* `scalar`: see tensor/decimal/magnitude.h */
    NOTE_DISTANCES,  /* `pointer`: of a batch's scores, what they were measured between */
    NOTE_KIND_COUNT
};

/* Owns nodes and memory. Each iteration of a loop has its own, so a long loop does not grow. */
struct scope {
    struct scope *older; /* in the graph's list */
    struct arena arena;
    struct node *nodes;
    struct node **shared; /* a hash table of nodes, so that equal ones are made once */
    size_t n_shared, n_buckets;
    struct scope_holding *holdings;
    uint64_t first_id;
    uint64_t n_changes; /* to its nodes' memory and notes */
    struct node_table notes[NOTE_KIND_COUNT];
};

struct graph {
    struct runner *runner;
    struct device_set *devices;
    struct device *default_device;
    /* Where new arrays go. NULL within the prelude, whose arrays go wherever they are used. */
    struct device *device;
    struct site site; /* what is being traced */
    struct scope root;
    struct scope *scope;  /* the current one */
    struct scope *scopes; /* all but the root */
    uint64_t next_id;
    size_t n_steps;    /* of work, not yet counted against its task's time slice */
    bool never_yields; /* no other request runs while this is set */
    bool has_transfers, has_row_sources;
    bool differentiates; /* the request, or a function that it may call, mentions grad */
    /* Its stages may be replayed without tracing. Tracing must clear this if it looks at or changes
     * anything but the request's values, its free numbers and what the runner gives it. */
    bool is_recorded;
    VECTOR(struct free_number) free_numbers; /* in the root scope */
    int n_past_numbers;                      /* that came before those, and are fixed */
    VECTOR(uint64_t) seeds;                  /* that a replay drew, which tracing uses first */
    int n_seeds_used;
    struct dry_run *dry; /* NULL in a real run */
    struct error *err;
    jmp_buf escape;
};

void graph_init(struct graph *g, struct runner *runner, struct device_set *devices,
                struct device *device, struct error *err);
void graph_fini(struct graph *g);
/* Calls `body`, and gives the status with which it ended. */
enum status graph_try(struct graph *g, void (*body)(struct graph *g, void *context), void *context);

/* Fails at the current site. */
noreturn void graph_fail(struct graph *g, enum status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
noreturn void graph_fail_memory(struct graph *g);
/* Fails at the current site with an error from a lower layer, which it clears. */
noreturn void graph_fail_with(struct graph *g, struct error *err);
/* Fails with what `g->err` already holds. */
noreturn void graph_abort(struct graph *g);

/* Zeroed memory in the current scope. */
void *graph_alloc(struct graph *g, size_t count, size_t size_bytes);
#define GRAPH_NEW(g, type, count) ((type *)graph_alloc(g, (size_t)(count), sizeof(type)))
/* Gives a larger copy, in the current scope, of an array that is full. */
void *graph_grow(struct graph *g, void *items, int count, int *capacity, size_t size_bytes);
/* Gives the new item's index. */
#define VECTOR_PUSH(g, vector, item)                                                          \
    ((vector).items = (vector).count < (vector).capacity                                      \
                          ? (vector).items                                                    \
                          : graph_grow(g, (vector).items, (vector).count, &(vector).capacity, \
                                       sizeof(__typeof__(*(vector).items))),                  \
     (vector).items[(vector).count] = (item), (vector).count++)
char *graph_printf(struct graph *g, const char *format, ...) PRINTF_LIKE(2, 3);
/* Makes the current scope call `release` on `thing` when it ends, or now if that fails. */
void graph_hold(struct graph *g, void *thing, void (*release)(void *thing));

struct scope *scope_new(struct graph *g);
void scope_free(struct graph *g, struct scope *scope);

/* By name or kind, as device_set_find. */
struct device *graph_find_device(struct graph *g, const char *name);

/* Runs what the nodes need now, so that later work reads them rather than repeating it. */
void graph_realize(struct graph *g, struct node *const *nodes, int count);
/* Runs what the nodes need and waits for their values. Each has one element. This ends a stage,
 * so it is for sizes, not data. The caller first fills `values` with estimates, which a dry run
 * (dry_run.h) leaves there. It then gives false. */
bool graph_read(struct graph *g, struct node *const *nodes, int count, union scalar *values);
/* Gives all the elements of a few small nodes, in the current scope. The request is then not
 * recorded. Not in a dry run. */
void graph_read_arrays(struct graph *g, struct node *const *nodes, int count,
                       const void **elements);

/* Lets other requests run if this one's time slice is over. Allocating does so too, so this is for
 * work that grows with the pipeline and allocates nothing. Call it between steps of unknown length.
 */
void graph_share_time(struct graph *g);
/* As graph_share_time, but cheaper, for `n_steps` short steps. */
static inline void graph_spend(struct graph *g, size_t n_steps)
{
    enum {
        STEPS_AT_ONCE = 256
    };
    if ((g->n_steps += n_steps) >= STEPS_AT_ONCE)
        graph_share_time(g);
}
