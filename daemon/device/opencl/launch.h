/* What a step's launcher sees of an OpenCL device. Launchers run on the device's thread, and what
 * they enqueue runs in order.
 *
 * A launcher is first called in a rehearsal, which learns what programs and kernels it needs, and
 * for real once those are built. It does the same both times. Failures are recorded in
 * `launch->err`. */
#pragma once

#include <CL/cl.h>

#include "device/backend.h"
#include "device/opencl/codegen/settings.h"

enum opencl_vendor {
    VENDOR_OTHER,
    VENDOR_NVIDIA,
    VENDOR_AMD,
    VENDOR_INTEL,
    VENDOR_POCL,
    VENDOR_OCLGRIND,
};

/* Fixed once the device is open, but for the tuning. */
struct opencl_facts {
    bool is_gpu; /* never true of Oclgrind */
    enum opencl_vendor vendor;
    int compute_capability; /* NVIDIA's, as 90 for 9.0; else 0 */
    int compute_units;
    size_t max_group_size;
    size_t max_group_dims[3];
    uint64_t local_memory_bytes;
    size_t max_argument_bytes;
    int float_vector_width; /* the native one */
    bool has_fp64;
    bool has_int64_atomics; /* the base and the extended ones */
    struct tuning tuning;   /* read it with tuning_of */
};

/* Why programs are asked for. The builds of a later reason go first. */
enum build_need {
    NEED_NONE,       /* builds nothing */
    NEED_WARM,       /* no step has asked yet */
    NEED_BACKGROUND, /* the step runs without them */
    NEED_SOON,       /* a later step of a job will wait for them */
    NEED_NOW,
};

enum {
    MAX_SCRATCH_PIECES = 256
};

/* The scratch that a rehearsal asked for, in order. */
struct scratch_list {
    int count;
    struct {
        uint64_t size_bytes;
        cl_mem memory;
    } pieces[MAX_SCRATCH_PIECES];
};

/* A call of a launcher that enqueues nothing. Its programs are only asked for, and its scratch is
 * only counted, and is NULL. So may the memory of its slots be. */
struct rehearsal {
    enum build_need need;
    uint64_t deadline_ns; /* if not 0, it is cut short at the first new program after this */

    bool was_cut_short;
    int n_missing; /* how often it met a program or kernel that is not built */
    uint64_t scratch_bytes;
    struct scratch_list *scratch; /* may be NULL; more than it holds gives E_UNSUPPORTED */
    double cost_ns;               /* see general_add_cost */
};

struct launch {
    const struct opencl_facts *facts;
    const struct step *step;
    const struct bound_slot *slots; /* each `memory` is a cl_mem */
    const union scalar *scalars;
    cl_mem status_word; /* the job's ulong; NULL unless `step->has_checks` */
    struct error *err;
    struct rehearsal *rehearsal; /* NULL in a real run */
};

struct launcher {
    enum status (*run)(struct launch *launch);
    /* Appends the name of the method that `run` would choose. Runs on the loop thread. */
    void (*describe)(const struct opencl_facts *facts, const struct step *step, struct text *out);
};

/* Calls `run` as a rehearsal. Gives its failure, or NOT_YET if something is missing, in which case
 * a backend_wake follows each build. */
enum status launch_rehearse(struct launch *launch, enum status (*run)(struct launch *launch),
                            struct rehearsal *rehearsal);
/* The same for the step's fused launcher. Once it has given OK, it does so at no cost. */
enum status launch_ask_fused(struct launch *launch, enum build_need need);

/* The table in steps/. NULL for a kind that has none; STEP_USER is not looked up there. */
const struct launcher *launcher_of(enum step_kind kind);

/* `size_bytes`, zeroed at first, that are kept for the next run of this step (by its id) on this
 * device: a place for its method and programs. The device may forget them between runs, and does
 * whenever it drops a program. NULL, with the error recorded, when out of host memory. */
void *launch_memo(struct launch *launch, size_t size_bytes);

/* Programs are OpenCL C 1.2, built with correctly rounded division and square root where the
 * device has them. Contraction is left to the source. */
struct program_recipe {
    /* Bytes that, with `generate`, decide the whole source. NULL makes the source its own key, so
     * that `generate` is called every time: cheap enough behind a memo. */
    const void *key;
    size_t key_bytes;
    /* Appends the source. Called during launch_program. */
    void (*generate)(const void *context, struct text *source);
    const void *context;
    const char *options; /* more for the compiler, or NULL */
    /* If not NULL, rewrites the compiled binary (PTX text on NVIDIA), which is then loaded in its
     * place. Runs on another thread. Returning false fails the build. */
    bool (*edit_binary)(struct text *binary);
    const char *name; /* begins its file's name under GPUC_DUMP_KERNELS; NULL for no file */
};

struct compiled_program;

/* The program lasts for this run, and for as long as a memo that holds it. In a rehearsal it
 * may be unbuilt; a real run then gets NOT_YET. Gives E_COMPILE with the log. A failure is
 * remembered, so a launcher may cheaply clear the error and fall back on another program. */
enum status launch_program(struct launch *launch, const struct program_recipe *recipe,
                           struct compiled_program **program);

/* Memory that holds anything and lasts until the step's last kernel ends. The size may be 0. */
enum status launch_scratch(struct launch *launch, uint64_t size_bytes, cl_mem *memory);
/* Sets each byte of the range to `byte`. The size may be 0. */
enum status launch_fill(struct launch *launch, cl_mem memory, uint64_t offset_bytes,
                        uint64_t size_bytes, uint8_t byte);

/* One launch of a kernel. The first failure is kept and reported by kernel_call_enqueue:
 *
 *     struct kernel_call call = kernel_call_begin(launch, program, "sum_rows");
 *     kernel_call_memory(&call, partials);
 *     kernel_call_long(&call, n_rows);
 *     return kernel_call_enqueue(&call, n_groups, 256);
 */
struct kernel_call {
    struct launch *launch;
    struct compiled_program *program;
    const char *kernel_name;
    struct kernel *kernel; /* NULL in a rehearsal, until the program is built */
    cl_uint n_args;
    enum status status;
    size_t max_group_size; /* of this kernel, which may be less than the device's */
};

struct kernel_call kernel_call_begin(struct launch *launch, struct compiled_program *program,
                                     const char *kernel_name);

/* Each sets the next argument. */
void kernel_call_bytes(struct kernel_call *call, const void *value, size_t size_bytes);
void kernel_call_memory(struct kernel_call *call, cl_mem memory); /* may be NULL */
void kernel_call_local(struct kernel_call *call, size_t size_bytes);
void kernel_call_int(struct kernel_call *call, int32_t value);
void kernel_call_long(struct kernel_call *call, int64_t value);
/* As an element of `type` lies in memory: bool is a uchar, and f16 and bf16 are 16 bits. */
void kernel_call_scalar(struct kernel_call *call, enum type type, union scalar value);

/* Enqueues `n_groups` work-groups along one axis; nothing if that is 0. PoCL generates code again
 * for each new group size, so keep those few. */
enum status kernel_call_enqueue(struct kernel_call *call, size_t n_groups, size_t group_size);
/* Up to three axes, counted in work-items. A NULL `group` lets the driver choose. */
enum status kernel_call_enqueue_grid(struct kernel_call *call, int rank, const size_t *items,
                                     const size_t *group);
