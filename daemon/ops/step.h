/* A step: the unit of work that plans make and devices run.
 *
 * A step walks a space of `rank` axes. The first `row_rank` axes number its rows and the rest run
 * along a row. At each point it evaluates an expression, `code`, in which every instruction uses
 * only earlier ones. What it does with the values depends on its kind.
 *
 * A step names no buffer and no scalar value: a launch binds those (device/job.h). It is
 * immutable, so one step serves many launches and any thread may read it. Only plain types
 * appear. Sizes, strides, offsets and scalars are meant to be kernel arguments, so that a new
 * length or value compiles nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "kernels/attention/shape.h"
#include "kernels/matmul/screen.h"
#include "kernels/render/settings.h"
#include "kernels/text/settings.h"
#include "ops/op.h"
#include "ops/windows.h"

enum {
    STEP_MAX_RANK = MAX_RANK + 4,
    /* Plans keep a step within these, so that its arguments fit a kernel's. */
    STEP_MAX_SLOTS = 48,
    STEP_MAX_ACCUMULATORS = 16,
    AGGREGATE_MAX_OUTPUTS = 12,
    NO_INSTR = -1,
};

/* An element number that is linear in the point: offset + sum of strides[k] * point[k]. Strides
 * may be zero or negative. Used on a slot, it counts from the offset of the slot's binding. */
struct access {
    int64_t offset;
    int64_t strides[STEP_MAX_RANK];
};

enum instr_kind {
    INSTR_SCALAR, /* the launch's scalar number `ref` */
    INSTR_INDEX,  /* the i64 value of access `ref` */
    INSTR_LOAD,   /* the element of `slot` at access `ref` */
    INSTR_FETCH,  /* the element of `slot` at the i64 args[0], which is always in range */
    INSTR_OP,     /* `op` of args */
    INSTR_RESULT, /* the result of accumulator `ref` for this row */
    /* args[0]. If the bool args[1] holds, also lowers the job's status word to
     * check_word(`ref`, args[2]). It may be evaluated more than once for a point, but never for a
     * point outside the space. */
    INSTR_CHECK,
};

struct instr {
    enum instr_kind kind;
    enum op op;
    enum type type;
    int args[3]; /* earlier instructions; NO_INSTR where unused */
    int ref;
    int slot;
};

/* How many of `args` it uses. */
static inline int instr_arity(const struct instr *instr)
{
    if (instr->kind == INSTR_OP)
        return op_arity(instr->op);
    return instr->kind == INSTR_CHECK ? 3 : instr->kind == INSTR_FETCH;
}

/* The status word starts as CHECK_CLEAN, so its lowest value is the first position of the
 * earliest check that failed. */
#define CHECK_CLEAN UINT64_MAX
enum {
    CHECK_POSITION_BITS = 48
};

/* What a device gives for a position that is too large for it to record. */
#define CHECK_UNKNOWN_POSITION ((INT64_C(1) << CHECK_POSITION_BITS) - 1)

static inline uint64_t check_word(int check, int64_t position)
{
    return (uint64_t)check << CHECK_POSITION_BITS | (uint64_t)position;
}

enum reduce_op {
    REDUCE_SUM,  /* i32, u32, i64, u64, f32, f64; floats at least as accurately as pairwise */
    REDUCE_PROD, /* i64, u64, f32, f64 */
    REDUCE_MIN,  /* any plain type, as OP_MIN; of nothing, the type's highest value (inf) */
    REDUCE_MAX,
    /* The i64 position along the row, in row-major order, of the first NaN or else the first
     * extreme value; -1 of nothing. */
    REDUCE_ARGMIN,
    REDUCE_ARGMAX,
    REDUCE_SET, /* scatter only: any one of the values */
};

/* Whether updating an element in place needs 64-bit atomics. Two 32-bit ones can add integers, and
 * do nothing else. */
static inline bool reduce_needs_wide_atomics(enum reduce_op op, enum type type)
{
    return type_size(type) == 8 && op != REDUCE_SET && (op != REDUCE_SUM || type_is_float(type));
}

struct accumulator {
    enum reduce_op op;
    int value;
    int predicate; /* a bool: points where it is false are left out. NO_INSTR for none. */
    int pass;      /* `value` and `predicate` use only the results of earlier passes */
};

struct store {
    int value;
    int slot;
    int access;
    /* Made once for each row, by an expression that does not vary along it; else at each point. */
    bool per_row;
};

enum slot_use {
    SLOT_READ,
    SLOT_WRITE,  /* a fresh buffer, holding anything until the step writes it */
    SLOT_UPDATE, /* holds a value already, which the step changes in place */
};

struct slot {
    enum type type;
    enum slot_use use;
    int64_t count; /* elements, for the slots listed in `whole_arrays` */
    /* A step that only reads the slot stays within these elements, counted from the binding's
     * offset. `reach_count` is 0 where that is not known. */
    int64_t reach_start, reach_count;
};

/* Each kind has a row in step_traits.c.
 *
 * A buffer that a step writes is never bound to another of its slots, unless the elements
 * written and those read are different ones. */
enum step_kind {
    /* Makes `stores` at every point. All axes are row axes. */
    STEP_MAP,

    /* Reduces `accumulators` along each row, pass by pass, then makes `stores`, which may use any
     * result. A row may be empty. With several passes or a store at each point (a row chain, such
     * as softmax), one work-group is enough for a row. */
    STEP_REDUCE,

    /* Has one accumulator: a REDUCE_SUM without a predicate. Makes `stores` at each point, with the
     * result standing for the sum along the row up to and including that point. */
    STEP_SCAN,

    /* The last three axes are m, n and k, those before them are batches, and only k runs along
     * the row. fused_inputs[0] does not vary with n nor fused_inputs[1] with m; they have one type.
     * The one accumulator, whose `value` is unused, sums their products (f16 and bf16 in f32,
     * contraction allowed) and its result has their type. Stores are per row. k may be empty.
     *
     * With `windows` it is a convolution, and has one whole array: [images, sizes..., channels].
     * fused_inputs[0] is then that array unfolded, with zeros for padding, so a device may read
     * either. A batch is a group of channels, m a window, and k a tap and a channel of the group.
     */
    STEP_MATMUL,

    /* The kinds below have no accumulators and no stores. They read `fused_inputs` at each point,
     * in row-major order, and use the whole contiguous arrays in the slots listed in
     * `whole_arrays`: inputs first, then outputs. */

    /* fused_inputs: a bool, then values. whole_arrays: an output for each value, which receives
     * those of the points where the bool holds, in order, and has room for exactly that many. */
    STEP_COMPACT,

    /* fused_inputs: an i64 position, a value. whole_arrays: the array to update. Combines each
     * value with the element at its position, which is in range or else negative, to skip the
     * point. */
    STEP_SCATTER,

    /* Sorts each row, stably. Every NaN is one value, above inf, and -0.0 is 0.0. It has no
     * fused_inputs. whole_arrays: keys of any plain type; optionally an i64 tag for each, below the
     * row's length, which is otherwise its position; then the sorted keys, their tags, or both. */
    STEP_SORT,

    /* Finds the first points that each row would have if sorted, leaving out NaN. fused_inputs: a
     * key, then optionally a bool that leaves out the points where it is false. whole_arrays: for
     * each row, the same number of keys, up to SELECT_MAX_COUNT, then of their i64 positions along
     * it, and then one i64: how many it found. Past those, keys are 0 and positions -1. */
    STEP_SELECT,

    /* These two have no fused_inputs, and draw triangles as docs/rendering.md lays down.
     * ops/scene.h tells where their settings and inputs are. Outputs: an i32 id and an f32 depth
     * for each pixel. */
    STEP_RASTERIZE,
    /* Output: four u8 for each pixel. */
    STEP_RENDER,

    /* fused_inputs: an i64 position, then values of 32 or 64 bits. whole_arrays: an output for each
     * value, all of one length. Each element gets the reduction, in any order, of the values whose
     * position it is; a position of -1 skips the point. An f64 sum is -0.0 exactly where it had no
     * values. */
    STEP_AGGREGATE,

    /* fused_inputs: a u64 key. whole_arrays: a table, whose length is a power of two; an i32 or i64
     * for each point; one i32. Puts each distinct key in a slot of the table, HASH_NO_KEY in the
     * others, and gives each point its key's slot: for HASH_NO_KEY, the one past the end. A search
     * tries at most `max_probes` slots. The last output says whether one failed; if so the others
     * hold anything. */
    STEP_HASH_INSERT,

    /* The same, but with such a table as an input, and no last output. A key that is not in it gets
     * the slot -1. */
    STEP_HASH_FIND,

    /* Runs a routine of ops/text_op.def at each point. It has no fused_inputs. whole_arrays: the
     * inputs of kernels/text/settings.h that are present; then, with TEXT_IN_PLACES, the bytes that
     * the routine writes, and otherwise an array for each of its first results. */
    STEP_TEXT,

    /* softmax(queries @ transpose(keys) * scale + bias) @ values for each batch, with scores in f32
     * that are never written. It has a point for each score, but no fused_inputs. whole_arrays:
     * queries, keys and values of f16, bf16 or f32; optionally an f32 bias; then the result, of the
     * values' type, to which the weights may be rounded too. The parameters say where in them the
     * matrices lie. None is empty.
     */
    STEP_ATTENTION,

    /* Has the space and the fused_inputs of a STEP_MATMUL without batches, of f16, bf16 or f32.
     * whole_arrays: an f32 term for each n; then, for each m, an f32 for each SCREEN_CHUNK of n. A
     * score is an f32 sum of products, plus its term or times it. Each output is the highest score
     * of its chunk that is not NaN, or else NaN. */
    STEP_SCREEN,

    /* Runs a user's kernel. whole_arrays: its global and constant pointers, in order. See `user`.
     */
    STEP_USER,

    STEP_KIND_COUNT
};

enum {
    SELECT_MAX_COUNT = 1024
};

#define HASH_NO_KEY UINT64_MAX

enum precision {
    PRECISION_FULL,
    PRECISION_TF32, /* f32 operands may lose all but 10 bits of their fraction */
};

/* What a kind of step takes beyond its expressions. Each kind reads its own member and leaves the
 * others zero. There is no padding, so equal parameters have equal bytes. */
struct step_params {
    struct {
        enum precision precision;
    } matmul;
    struct {
        /* REDUCE_SET (any type), REDUCE_SUM (32 and 64 bits) or REDUCE_MAX (i32, i64). */
        enum reduce_op op;
    } scatter;
    /* For sort and select. */
    struct {
        int descending; /* 1 to put the greatest key first; equal ones still keep their order */
        int key_bits;   /* sort only: how many low bits can differ between two keys; above 0 */
        int gives_keys, gives_tags; /* sort only: which outputs it has */
    } order;
    struct {
        /* For each output: REDUCE_SUM, REDUCE_PROD, REDUCE_MIN or REDUCE_MAX. */
        enum reduce_op ops[AGGREGATE_MAX_OUTPUTS];
    } aggregate;
    /* For both hash steps. */
    struct {
        int64_t max_probes;
    } hash;
    struct windows windows; /* for matmul; of rank 0 unless it is a convolution */
    struct text_settings text;
    struct attention_shape attention;
    struct {
        int64_t adds; /* 1 to add the terms, 0 to multiply by them */
    } screen;
    struct scene_settings scene; /* for rasterize and render */
};

/* The launch of a user's kernel. Its by-value arguments are the launch's scalars, in order. */
struct user_call {
    struct user_kernel *kernel; /* device/user_kernel.h; kept alive by the step's owner */
    int grid_rank;
    int64_t grid[3];
    int64_t group[3];           /* all 0 to let the device choose */
    const int64_t *local_bytes; /* for each local pointer, in order */
};

struct step {
    enum step_kind kind;
    /* Axes of size 1 are dropped and neighbours are merged where every access allows it, except a
     * matmul's n and k. There is at least one row axis and, in a kind that runs along rows, at
     * least one more. No row axis is empty in the first four kinds. */
    int rank, row_rank;
    int64_t dims[STEP_MAX_RANK];

    int n_code, n_accesses, n_slots, n_scalars, n_accumulators, n_stores, n_fused_inputs,
        n_whole_arrays;
    const struct instr *code;
    const struct access *accesses;
    const struct slot *slots;
    const enum type *scalar_types;
    const struct accumulator *accumulators; /* ordered by pass */
    const struct store *stores;
    const int *fused_inputs; /* instructions */
    const int *whole_arrays; /* slots */
    struct step_params params;
    const struct user_call *user;

    bool has_checks;
    /* Never given to another step by this process: a key under which a device may remember how
     * it runs this one. */
    uint64_t id;
};

static inline int64_t step_rows(const struct step *step)
{
    int64_t count = 1;
    for (int axis = 0; axis < step->row_rank; axis++)
        count *= step->dims[axis];
    return count;
}

static inline int64_t step_row_length(const struct step *step)
{
    int64_t count = 1;
    for (int axis = step->row_rank; axis < step->rank; axis++)
        count *= step->dims[axis];
    return count;
}

/* The channels in a group of a convolution. */
static inline int64_t step_window_channels(const struct step *step)
{
    return step_row_length(step) / windows_taps(&step->params.windows);
}

const char *step_kind_name(enum step_kind kind);
const char *reduce_op_name(enum reduce_op op);
/* The least that the step must read and write. A broadcast operand counts once, and a fetch once
 * for each point. */
uint64_t step_bytes(const struct step *step);
