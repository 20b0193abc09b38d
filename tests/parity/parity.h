/* The parts of the parity harness. main.c says how to run it, and cases.h how to add to it. */
#pragma once

#include "cases.h"
#include "session.h"

enum level {
    LEVEL_OCLGRIND,
    LEVEL_QUICK,
    LEVEL_FULL,
};

enum tiers {
    TIERS_FUSED,
    TIERS_GENERAL,
    TIERS_BOTH,
};

enum {
    MAX_SHARDS = 16
};

extern struct settings {
    const char *device_kind;
    enum level level;
    enum tiers tiers;
    uint64_t seed;
    const char *only; /* parts of the names of the cases to run; "" for all */
    int shard, n_shards;
} settings;

struct sizes {
    int64_t m, n, k;
};

/* suite.c: this shard's tests. */
Suite *parity_suite(void);

/* inputs.c: a seeded stream of numbers, and arrays made from it. */
uint64_t random_next(uint64_t *state);
int64_t random_below(uint64_t *state, int64_t limit);
/* Free it with input_free. */
gpuc_array input_new(const struct input *input, gpuc_type type, struct sizes sizes,
                     uint64_t *state);
void input_free(gpuc_array *array);

/* pipeline.c: runs a case's text on one device. */
enum {
    MAX_RESULTS = 48
};

struct target {
    gpuc_connection *conn;
    const char *device;
    gpuc_connection *general; /* to a daemon that has the same device in that tier; may be NULL */
};

struct trial {
    const struct parity_case *row;
    gpuc_type type;
    struct sizes sizes;
    const char *text; /* with the type filled in */
    int n_inputs;
    gpuc_array inputs[MAX_INPUTS];
};

struct answer {
    const char *source; /* such as "cpu0, fused" */
    gpuc_error err;
    const char *descriptions; /* of the last request's steps, a line each */
    size_t n_results;
    gpuc_value *results[MAX_RESULTS];
    int steps, launches;
};

struct answer answer_fused(struct target target, const struct trial *trial);
struct answer answer_replayed(struct target target, const struct trial *trial);
struct answer answer_unfused(struct target target, const struct trial *trial);
void answer_free(struct answer *answer);
/* The statement of `text` that gives result number `index`. */
const char *result_statement(const char *text, size_t index);
const char *text_replace(const char *text, const char *old, const char *new);

/* compare.c: fails the test, saying where, unless the values or the statuses agree. */
void answers_compare(const struct trial *trial, const struct answer *got,
                     const struct answer *expected);
/* The case, type, sizes and seed, to begin a failure's message. */
const char *trial_label(const struct trial *trial);

/* check.c: runs a case at each of its sizes on each of `targets`, against `reference`. */
void case_check(const struct parity_case *row, gpuc_type type, struct target reference,
                const struct target *targets, size_t n_targets);

/* daemons.c: a shard's fixtures, and the devices that they give its tests. */
enum {
    MAX_TARGETS = 16
};

extern struct target session_targets[MAX_TARGETS];
extern size_t n_session_targets;

void daemons_start(void);
void daemons_stop(void);
void connect_targets(void);
void disconnect_targets(void);
/* Free it with gpuc_list_free. */
gpuc_device *list_devices(size_t *count);
void check_row(const struct parity_case *row, gpuc_type type);

/* accuracy.c: a case for each float type. */
extern const size_t n_accuracy_cases;
void accuracy_check(size_t index, struct target target);

/* device_pair.c: starts daemons of its own. */
void device_pair_check(void);

/* spilling.c: starts a daemon of its own. */
void spilling_check(void);

/* row_orders.c: starts daemons of its own, in one of several geometries. */
extern const size_t n_row_geometries;
bool row_geometry_is_wanted(size_t geometry);
void row_orders_check(size_t geometry);
/* general_tier.c: each starts a daemon of its own. */
void closed_set_check(void);
void general_memory_check(void);

/* random_pipelines.c */
struct parity_case random_case(int number);

/* large.c: cases that are too large for the mock, and have answers in closed form. */
extern const size_t n_large_cases;
const char *large_case_name(size_t index);
void large_case_check(size_t index, struct target target);
