/* The parts of the launcher of STEP_MATMUL and STEP_SCREEN: matmul_plan.c and matmul_gpu_plan.c
 * choose a kernel and deal out the work, matmul_source.c writes that kernel's program, and matmul.c
 * launches it, with the help of matmul_hopper.c for MATMUL_WARPGROUPS.
 *
 * Sizes pick one of a few tiles, and alignment picks how operands are read, so a new shape may
 * compile another variant of a product; the sizes themselves are arguments. */
#pragma once

#include "device/opencl/codegen/generator.h"
#include "kernels/matmul/shape.h"

enum {
    MMA_CAPABILITY = 80,
    WGMMA_CAPABILITY = 90, /* and no later one */
};

/* A GPU that cannot build one of the last three falls back on those before it. */
enum matmul_kernel {
    MATMUL_DIRECT,     /* kernels/matmul/direct.cl */
    MATMUL_BLOCKS,     /* kernels/matmul/blocks.cl */
    MATMUL_TILES,      /* kernels/matmul/group.cl, with tiles.cl */
    MATMUL_CORES,      /* kernels/matmul/group.cl, with tiles_nvidia.cl */
    MATMUL_RING,       /* kernels/matmul/ring_nvidia.cl */
    MATMUL_WARPGROUPS, /* kernels/matmul/warpgroups_nvidia.cl */
};

enum matmul_side {
    MATMUL_LEFT,
    MATMUL_RIGHT,
    MATMUL_RESULT,
};

/* What a work-group makes, how deep it reads at a time, and what a work-item keeps in registers.
 * For MATMUL_BLOCKS, m and n are only the most that a launch may ask for. */
struct matmul_tile {
    int m, n, k;
    int item_m, item_n;
    int is_sliced; /* twice the work-items, each with half of every k-tile */
};

/* The files of kernels/conv/. Each adds in the order of the matmul_kernel that it replaces. */
enum conv_kernel {
    CONV_AS_MATMUL,
    CONV_WARPGROUPS, /* for MATMUL_WARPGROUPS */
    CONV_DEPTHWISE,  /* for MATMUL_DIRECT, with vectors along the step's first axis */
    CONV_STENCIL,    /* the same */
};

/* All zero unless the product is a convolution (conv.h). */
struct conv_method {
    int rank; /* of its windows */
    enum conv_kernel kernel;
    int items;                 /* of a work-group that makes a tile */
    int stages, copy_width;    /* for CONV_WARPGROUPS */
    int taps[2], dilations[2]; /* for CONV_STENCIL */
};

/* All that shapes the program. */
struct matmul_method {
    enum matmul_kernel kernel;
    struct matmul_tile tile;
    int operand_width; /* the operands in a vector */
    int sum_width;     /* the sums in a vector */
    int along_k[3];    /* by side: whether vectors lie along k, rather than along m or n */
    int in_parts;      /* whether k is cut */
    int in_vectors[3]; /* by side: whether whole vectors can be moved */
    int screen_adds;   /* of a STEP_SCREEN */
    struct conv_method conv;
};

struct matmul_plan {
    struct matmul_method method;
    struct matmul_shape shape;
};

/* Leaves `in_vectors` for each launch to set. The kernel is `best` or one before it. Any thread may
 * call this. */
struct matmul_plan matmul_plan_of(const struct opencl_facts *facts, const struct step *step,
                                  enum matmul_kernel best);

/* For the general tier: a plan whose sums have the bits of those of `model`, but whose method
 * depends only on the step's type, and on the model's kernel and slices. It reads operands along k,
 * an element at a time, and a tiled one is always `in_parts`. False if the device has none. */
bool matmul_plan_like(const struct opencl_facts *facts, const struct step *step,
                      const struct matmul_plan *model, struct matmul_plan *plan);
/* Runs such a plan. If it is in parts but has only one, that is left in `only_part`. */
enum status matmul_run_plan(struct launch *launch, const struct matmul_plan *plan,
                            cl_mem only_part);

/* Whether one stride steps through all of an access's batches. It is 0 if they are all the same. */
bool matmul_batch_stride(const struct step *step, const struct access *access, int64_t *stride);

/* The generator's `write`, for a struct matmul_method. */
void matmul_write(struct source *source, const void *method);

/* Starts each line of PTX that only sm_90a has, which makes it a comment. */
#define SM_90A_MARK "//sm_90a "

/* A wgmma instruction up to its last sum, and a macro `name(sums)` that lists those as operands. */
void wgmma_write_start(struct text *out, int columns, int depth, const char *type);
void wgmma_write_outputs(struct text *out, const char *name, int columns);

/* The generator's `edit_binary` for MATMUL_WARPGROUPS: changes the target and removes those marks.
 */
bool matmul_retarget(struct text *ptx);
/* The scratch memory that MATMUL_WARPGROUPS needs for an operand; 0 if it is read in place. */
double matmul_packed_bytes(const struct step *step, const struct matmul_method *method,
                           enum matmul_side side);
/* Completes a call that has MATMUL_PARAMS, packing operands first where it must. */
enum status matmul_enqueue_warpgroups(struct kernel_call *call, struct compiled_program *program,
                                      const struct matmul_plan *plan);

static inline bool matmul_on_cores(const struct matmul_method *method)
{
    return method->kernel >= MATMUL_CORES;
}

static inline enum type matmul_type(const struct step *step)
{
    return step->code[step->fused_inputs[0]].type;
}

/* The type in which products are summed. Integers are unsigned there, so that they wrap. */
static inline enum type matmul_sum_type(const struct step *step)
{
    enum type type = matmul_type(step);
    bool is_wide = type_size(type) == sizeof(uint64_t);
    if (type_is_float(type))
        return is_wide ? TYPE_F64 : TYPE_F32;
    return is_wide ? TYPE_U64 : TYPE_U32;
}

/* The axis along which a side's vectors lie. */
static inline int matmul_vector_axis(const struct step *step, const struct matmul_method *method,
                                     enum matmul_side side)
{
    if (method->conv.kernel >= CONV_DEPTHWISE)
        return 0;
    return step->rank - (method->along_k[side] ? 1 : side == MATMUL_LEFT ? 3 : 2);
}

static inline int matmul_tile_items(const struct matmul_tile *tile)
{
    return tile->m / tile->item_m * (tile->n / tile->item_n) * (1 + tile->is_sliced);
}

/* The sums that one thread of MATMUL_BLOCKS needs for its totals and its two packed blocks. */
static inline int matmul_workspace(const struct matmul_method *method)
{
    const struct matmul_tile *tile = &method->tile;
    return (tile->m + tile->k) * tile->n +
           (tile->m + method->operand_width) * (tile->k + method->operand_width);
}
