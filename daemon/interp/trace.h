/* Tracing: running a script's statements on objects, which builds its graph. This is the state of
 * one request's tracing, and the way in and out. It runs on the request's task. */
#pragma once

#include "interp/argument.h"
#include "interp/frame.h"
#include "interp/library.h"
#include "store/names.h"

/* What the layer above knows of one run of a loop. It starts as NULL. */
struct loop_memory;

/* Lets the layer above carry out an iteration without tracing it. These come between two
 * iterations, in the scope of the next. */
struct loop_replayer {
    /* True if it has done the iteration, in that scope. `index` is NULL in a `while`. */
    bool (*try_replay)(struct trace *t, struct loop_memory **memory, struct object *index,
                       uint64_t n_left);
    /* After each traced iteration. It goes on if it ended in a scope of its own. */
    void (*note_traced)(struct trace *t, struct loop_memory *memory, bool goes_on);
    void (*end_loop)(struct trace *t, struct loop_memory *memory);
};

struct trace {
    struct graph graph;
    const struct function_library *library;
    /* Brings in the contents of a value that is still in its saved file, if it is. May wait. */
    void (*load)(void *context, struct value *value);
    void *load_context;
    struct loop_replayer *replayer;
    bool bars_kernels; /* calling a user's kernel is an error */

    const struct names *names;
    struct global *globals; /* a hash table of the names that it may use */
    struct global *written; /* a list of the names that it may write */
    uint64_t n_searches;    /* numbers each search through stored functions */

    const int *free_arguments; /* the free number of each argument; NULL for none */

    struct call_frame *frame;
    const struct interceptor *interceptor; /* NULL for none */
    int depth;                             /* of the expressions being traced, through calls */
    int n_open_blocks;                     /* through calls too */
    uint64_t n_conditions_read;            /* from a device */
    uint64_t n_tables_bound;               /* by assignments, each of which may share its arrays */
    uint64_t unrolled_iterations; /* of the enclosing unrolled loops, multiplied; 0 outside them */
    VECTOR(struct script_variable) results; /* in the root scope */

    /* In a dry run of a script: its frame, and an enum doubt for each of its symbols. */
    struct call_frame *outermost;
    uint8_t *doubts;
};

#define KERNELS_BARRED \
    "OpenCL kernels are only for members of the daemon's kernel-group who may write to the space"

#define TRACE_OF(g) CONTAINER_OF(g, struct trace, graph)

void trace_script(struct trace *t, struct script *script, const struct argument *arguments,
                  int count);
/* Calls `function`, or if that is NULL the function `name`. */
void trace_function(struct trace *t, const struct value *function, const char *name,
                    const struct argument *arguments, int count);
/* Makes every result and assigned name a finished object, and lists their nodes. */
struct node_list trace_finish(struct trace *t);
