/* Tracing: running a pipeline's statements on objects, which builds its graph. */
#pragma once

#include "interp/argument.h"
#include "interp/library.h"
#include "store/names.h"

/* A place that holds an object. */
struct variable {
    bool set;
    struct object object;
    struct scope *home; /* owns the object */
    /* The iteration of a loop in which it was first set, unless it hides a name. The next iteration
     * cannot read it before setting it again, so it is dropped rather than computed. */
    struct scope *born;
    bool is_argument; /* bound by the request: assigning to it stores a name */
};

/* A name that the request may read or write. */
struct global {
    const char *name;
    /* What it held when the request began, or the function that the request has defined. */
    struct value *value;
    struct variable variable; /* the array or table, once used or assigned */
    struct number number;     /* set by global_finish */
    bool assigned;
    uint64_t visit; /* for searches through functions, as on nodes */
    struct global *next_written;
    UT_hash_handle hh;
};

/* The variables of a request's text, or of one call of a function. */
struct frame {
    struct script *script;
    const char *function;       /* NULL at the top level */
    bool in_prelude;            /* sees no names, and leaves errors pointing at its caller */
    struct variable *variables; /* by symbol */
};

struct trace {
    struct graph graph;
    const struct library *library;
    bool one_iteration; /* trace each loop's body once */
    bool bars_kernels;  /* calling a user's kernel is an error */
    const struct names *names;
    struct global *globals;
    struct global *written;                /* those that it may write */
    char claimed_name[NAME_MAX_BYTES + 1]; /* what made globals_gather fail */
    struct frame *frame;
    const struct interceptor *interceptor; /* NULL for none */
    int depth;
    uint64_t unrolled_iterations; /* of the enclosing unrolled loops, multiplied; 0 outside them */
    VECTOR(struct variable) results; /* in the root scope */
};

#define KERNELS_BARRED \
    "OpenCL kernels are only for members of the daemon's kernel-group who may write to the space"

#define TRACE_OF(g) CONTAINER_OF(g, struct trace, graph)

/* Names (globals.c). */
/* Takes the values of the names that `script` (or else `name`) mentions, and those that the
 * functions among them mention. False, with nothing taken, if another request has claimed one. */
bool globals_gather(struct trace *t, const struct names *names, const struct script *script,
                    const char *name, bool may_write);
struct global *globals_find(const struct trace *t, const char *name);
/* Fails, saying why, if the name went with an earlier engine. */
void globals_check_not_lost(struct trace *t, const char *name);
void globals_fini(struct trace *t);
/* Its array or table. */
struct object global_read(struct trace *t, struct global *global);
void global_assign(struct trace *t, struct global *global, struct object object);
void global_define(struct trace *t, struct global *global, const struct function *function);
/* Turns an assigned plain number or string into the array that stores it. */
void global_finish(struct trace *t, struct global *global);
/* What an assigned name is to hold, once it is finished and realized. */
struct value *global_value(struct trace *t, const struct global *global);

/* Expressions (expression.c). */
void trace_point_at(struct trace *t, int offset);
struct object trace_expression(struct trace *t, const struct expr *expr);
struct object trace_variable(struct trace *t, int symbol);
struct list trace_items(struct trace *t, const struct expr *expr);
const char *const *trace_item_names(struct trace *t, const struct expr *expr);

/* Calls (call.c, stored_call.c). `names` is NULL, or NULL at each positional argument. */
struct arguments {
    int count;
    const struct object *objects;
    const char *const *names;
};

/* Gives calls outside the prelude another meaning, while a built-in traces its own arguments. Each
 * returns true if it has set `result`. */
struct interceptor {
    /* Before the arguments of a call are traced. */
    bool (*recall)(struct trace *t, const struct expr *call, struct object *result);
    /* Before a function of the library is called. It may change the arguments instead. */
    bool (*intercept)(struct trace *t, const char *name, struct arguments *arguments,
                      struct object *result);
};

/* The stored pipeline or kernel that a call of `name` means, or NULL. */
const struct value *trace_user_function(const struct trace *t, const char *name);
/* A user's function if there is one of that name, else the library's. */
struct object trace_call(struct trace *t, const char *name, struct arguments arguments);
struct object trace_call_library(struct trace *t, const char *name, struct arguments arguments);
/* A stored pipeline or a kernel. */
struct object trace_call_value(struct trace *t, const struct value *function,
                               struct arguments arguments);
struct object trace_call_stored(struct trace *t, struct script *script, bool in_prelude,
                                struct arguments arguments);
/* Puts each argument at its parameter in `call->args`, or among the extras. */
void arguments_match(struct graph *g, const char *function, const struct signature *signature,
                     struct arguments arguments, struct builtin_call *call);

/* Statements (statement.c, loop.c). */
struct frame *frame_new(struct trace *t, struct script *script);
void variable_set(struct trace *t, struct variable *variable, struct object object);
void trace_let(struct trace *t, int symbol, struct object object);
void trace_statements(struct trace *t, const struct statement *statements, int count);
void trace_loop(struct trace *t, const struct statement *loop);
/* Whether tracing the block may call grad (gradient/mentions.c). */
bool block_mentions_grad(struct trace *t, const struct block *block);
/* Returns it to the client. */
void trace_add_result(struct trace *t, struct object object);

/* Whole requests (trace.c). */
void trace_script(struct trace *t, struct script *script, const struct argument *arguments,
                  int count);
/* Calls `function`, or if that is NULL the function `name`. */
void trace_function(struct trace *t, const struct value *function, const char *name,
                    const struct argument *arguments, int count);
/* Makes every result and assigned name a finished object, and lists their nodes. */
struct node_list trace_finish(struct trace *t);
