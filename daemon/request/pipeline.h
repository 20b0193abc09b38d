/* The work that a request can ask of the devices. Each function traces a graph, plans it and
 * queues its jobs in the request. All may wait. The values that they give are held by the request
 * and usable at once by later jobs of its session. */
#pragma once

#include "interp/argument.h"
#include "request/request.h"
#include "request/step_report.h"

struct pipeline {
    /* Either `script`, or a call of the stored function or kernel `function`, or a call of the
     * user's or built-in function `function_name`. */
    struct script *script;
    struct value *function;
    const char *function_name;

    int n_arguments;
    const struct argument *arguments; /* needed only during the call */
    struct device *device;            /* where new arrays go; NULL for the default */

    /* With `check` or `explain` it is a dry run (ir/dry_run.h): nothing runs or is stored or
     * returned, and a loop's body is traced once. */
    bool check, explain, profile;
};

struct pipeline_output {
    int n_results;
    struct value **results;    /* arrays and tables, one for each bare expression or result */
    struct step_report *steps; /* with `explain` or `profile` */
    bool would_replay;         /* with `explain` */
    const char *skipped;       /* the error that made a dry run leave work out, or NULL */
};

struct built_in {
    const struct library_function *function;
    const char *name;
    const struct script *script; /* its definition in the prelude, or NULL */
    const char *params;          /* if it has none */
};

/* Steps `built_in`, which starts zeroed, to the next function that users may call, if any. */
bool engine_next_built_in(const struct engine *engine, struct built_in *built_in);

/* Parses through a cache of recent texts. The caller gets a reference. */
enum status engine_parse(struct engine *engine, const char *text, size_t length,
                         struct script **script, struct error *err);

/* Claims and reads the names that it needs, so the request must not have claimed any. `output`
 * points into the request. */
enum status request_run(struct request *request, const struct pipeline *pipeline,
                        struct pipeline_output *output);

struct flat_form {
    int64_t first_row, n_rows; /* clipped to those that there are; a scalar is whole */
    bool sorts_entries;
};

/* For a download or a save: some rows of an array or table, with each data and mask contiguous from
 * its layout's offset, and only the entries that they use. Copies only what is not so already. */
enum status request_flatten(struct request *request, struct value *value, struct flat_form form,
                            struct value **flat);

/* For an upload whose bytes the daemon could not inspect: the same array or table with every
 * bool and mask byte 0 or 1. A str code outside its dictionary, unless under a null, fails the
 * request. A bad dictionary fails `fault`, which may be the request's error. Queues nothing for
 * plain numbers. */
enum status request_sanitize(struct request *request, struct value *value, struct value **clean,
                             struct error *fault);

/* A copy of an array or table on `device`. */
enum status request_copy_to(struct request *request, struct value *value, struct device *device,
                            struct value **copy);

/* Builds OpenCL C source on `device` (NULL for the default), then claims and writes a name for
 * each of its kernels. `program` is from user_program_new, and stays the caller's. */
enum status request_define_kernels(struct request *request, struct user_program *program,
                                   struct device *device);
