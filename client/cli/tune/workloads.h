/* The workloads that `gpucli tune` times, and the settings that each should benefit from. */
#pragma once

#include <stddef.h>

/* A pipeline with one result, an array. It may use the inputs that workloads.c lists. */
struct workload {
    const char *name;
    const char *text;
    double tolerance; /* relative, for each element */
};

enum device_kinds {
    ON_GPU = 1,
    ON_CPU = 2,
};

struct searched_setting {
    const char *name;
    unsigned kinds;
    const char *workloads; /* the names, with spaces, of those that it is meant to speed up */
};

extern const struct workload workloads[];
extern const size_t n_workloads;
/* In the order of the search. Ends with a row that has no name. */
extern const struct searched_setting searched_settings[];

/* Makes the inputs from `n` and `seed`, as results in the order of `workload_input_names`. */
extern const char workload_inputs_text[];
enum {
    N_WORKLOAD_INPUTS = 4
};
extern const char *const workload_input_names[N_WORKLOAD_INPUTS];
