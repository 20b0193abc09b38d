/* Devices, as the rest of the daemon sees them. Everything here is called on the loop thread and
 * none of it waits for a driver: each device has a thread of its own, which takes jobs (job.h). */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"
#include "ops/step.h"

enum {
    MAX_DEVICES = 16
};

enum device_kind {
    DEVICE_GPU,
    DEVICE_CPU,
    DEVICE_MOCK,
};

/* What --hide-features can take from a device, so that it behaves as a lesser one. */
enum device_feature {
    FEATURE_F64 = 1,
    FEATURE_INT64_ATOMICS = 2,
    FEATURE_LARGE_GROUPS = 4, /* of more than 256 items */
};

/* What a step does while its fused programs are not built. */
enum compile_mode {
    COMPILE_WAIT,
    COMPILE_BACKGROUND, /* runs on the general programs */
    COMPILE_GENERAL,    /* the same, and asks for no fused program if it can do without */
};

/* Which programs run a step. */
enum tier {
    TIER_NONE, /* on a device that compiles nothing */
    TIER_FUSED,
    TIER_GENERAL,
    TIER_COUNT
};

/* Fixed once the device is open. */
struct device_info {
    int index; /* in its set */
    enum device_kind kind;
    char name[16];   /* "gpu0" */
    char model[128]; /* "NVIDIA H200" */
    char driver[128];
    uint64_t memory_bytes;
    uint64_t limit_bytes; /* how much of it the daemon may use */
    int compute_units;
    bool lacks_f64, lacks_int64_atomics; /* in its driver, or because they are hidden */
    bool lacks_subnormals;               /* of f32, which it flushes to zero */
    bool lacks_correct_rounding;         /* of f32 division and square root */
};

/* A device that a driver offers, but that does not open or fails its self-test. */
struct rejected_device {
    char model[128];
    char driver[128];
    char reason[1024];
};

struct rejected_devices {
    int count;
    struct rejected_device items[MAX_DEVICES];
};

struct device_stats {
    uint64_t bytes_resident;   /* in live buffers */
    uint64_t bytes_peak;       /* the most that bytes_resident has been */
    uint64_t bytes_pooled;     /* held for reuse */
    uint64_t bytes_spilled;    /* of live buffers that wait on the host */
    uint64_t spills, unspills; /* buffers moved there, and back */
    uint64_t buffers;
    uint64_t kernel_launches;
    uint64_t kernel_compiles;   /* from source */
    uint64_t kernel_cache_hits; /* loaded from the cache on disk */
    uint64_t steps_fused, steps_general;
    uint64_t builds_waiting; /* or under way */
};

/* How many of the general programs are built. Both counts are 0 until they have been listed. */
struct warm_progress {
    int n_built, n_programs;
    bool is_done;
};

struct device_options {
    const char *selection; /* "auto", "gpu", "cpu", a name as "gpu1", "mock" or "mock:COUNT" */
    int cpu_threads;       /* 0 for all */
    uint64_t memory_limit_bytes; /* for each device; 0 for what it has */
    uint64_t spill_limit_bytes;  /* of host memory, for all devices; 0 for no spilling */
    unsigned hidden_features;    /* bits of enum device_feature */
    const char *cache_dir;       /* for compiled kernels; NULL for none */
    const char
        *shared_cache_dir; /* for the general programs, which all spaces share; may be NULL */
    const char *
        builder_path; /* a program that calls device_builder_main if given --builder; may be NULL */
    int n_cores;      /* of the host, of which half may compile */
    bool clears_memory; /* zero what a GPU's driver gives, which may hold another process's data */
    bool runs_self_test;
    enum compile_mode compile_mode;
    /* Called on a device's thread when jobs have finished, to make the loop thread call
     * device_set_poll. */
    void (*wake)(void *context);
    void *wake_context;
};

struct device;
struct device_set;

/* Blocks while drivers load, so it belongs before the loop starts. Drivers install signal
 * handlers: install the daemon's afterwards. */
enum status device_set_open(const struct device_options *options, struct device_set **set,
                            struct error *err);
/* Every job must have finished, and every buffer and host region been released. Accepts NULL. */
void device_set_close(struct device_set *set);
int device_set_count(const struct device_set *set);
const struct rejected_devices *device_set_rejected(const struct device_set *set);
/* Device 0 is where new arrays go by default. */
struct device *device_set_at(const struct device_set *set, int index);
/* By name, or the first of a kind ("gpu"). The error lists the devices that there are. */
enum status device_set_find(const struct device_set *set, const char *name, struct device **device,
                            struct error *err);
/* Calls `done` for the jobs that have finished and gives their number. Costs one atomic load for
 * each device when there are none. */
int device_set_poll(struct device_set *set);

const struct device_info *device_info(const struct device *device);
struct device_stats device_stats(const struct device *device);
/* Has the general programs built or loaded in the background, unless they are, and tells how far
 * that has come. Gives a failure once, and starts again at the next call. */
enum status device_warm(struct device *device, struct warm_progress *progress, struct error *err);
/* Why the device can do no more, or NULL. */
const struct error *device_loss(const struct device *device);
/* For how long calls of this have found the device at the same launch; 0 if it is at none. Waiting
 * for a compile or for a turn is no launch. */
uint64_t device_launch_age_ms(struct device *device);
/* Appends the name of the method by which the device would run `step`, for --explain. */
void device_describe(const struct device *device, const struct step *step, struct text *out);

/* All that a builder process does (opencl/builder.h). */
void device_builder_main(void);
