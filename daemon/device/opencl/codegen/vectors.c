/* Chooses a vector's width from a step's code, checks alignment at each launch, and cuts a space
 * into spans. */
#include "device/opencl/codegen/vectors.h"

enum {
    MAX_WIDTH = 16,
    /* Where each lane is a copy of the code, as on a GPU, long code gets fewer lanes. */
    LONG_CODE = 48,
    LONG_CODE_WIDTH = 4,
    MOST_FOLLOWED_CODE = 512, /* in search of how a position changes */
};

/* What the memory that a step touches is like along one axis. */
struct traffic {
    size_t widest_bytes;
    bool scattered;
};

static void traffic_add(struct traffic *traffic, const struct step *step, int slot,
                        enum stride_class class)
{
    if (class != STRIDE_ZERO)
        traffic->widest_bytes = MAX(traffic->widest_bytes, type_size(step->slots[slot].type));
    traffic->scattered |= class == STRIDE_OTHER;
}

/* How the value of `in` changes along an axis, given that for the instructions before it. */
static enum stride_class value_stride(const struct step *step, const struct instr *in, int axis,
                                      const enum stride_class *earlier)
{
    if (in->kind == INSTR_INDEX)
        return stride_class(step, in->ref, axis);
    if (in->kind == INSTR_LOAD)
        return stride_class(step, in->ref, axis) == STRIDE_ZERO ? STRIDE_ZERO : STRIDE_OTHER;
    int n_ones = 0;
    for (int i = 0; i < instr_arity(in); i++) {
        if (earlier[in->args[i]] == STRIDE_OTHER)
            return STRIDE_OTHER;
        n_ones += earlier[in->args[i]] == STRIDE_ONE;
    }
    if (n_ones == 0)
        return STRIDE_ZERO;
    return n_ones == 1 && in->kind == INSTR_OP && in->op == OP_ADD ? STRIDE_ONE : STRIDE_OTHER;
}

bool fetches_neighbours(const struct step *step, const struct instr *fetch, int axis)
{
    enum stride_class strides[MOST_FOLLOWED_CODE];
    if (step->kind != STEP_MAP || fetch->args[0] >= MOST_FOLLOWED_CODE)
        return false;
    for (int i = 0; i <= fetch->args[0]; i++)
        strides[i] = value_stride(step, &step->code[i], axis, strides);
    return strides[fetch->args[0]] == STRIDE_ONE;
}

static struct traffic traffic_along(const struct step *step, int axis)
{
    struct traffic traffic = {0};
    for (const struct instr *in = step->code; in < step->code + step->n_code; in++) {
        if (in->kind == INSTR_LOAD)
            traffic_add(&traffic, step, in->slot, stride_class(step, in->ref, axis));
        else if (in->kind == INSTR_FETCH)
            traffic_add(&traffic, step, in->slot,
                        fetches_neighbours(step, in, axis) ? STRIDE_ONE : STRIDE_OTHER);
    }
    for (const struct store *store = step->stores; store < step->stores + step->n_stores; store++)
        traffic_add(&traffic, step, store->slot, stride_class(step, store->access, axis));
    for (int i = 0; i < step->n_whole_arrays; i++)
        traffic_add(&traffic, step, step->whole_arrays[i], STRIDE_ONE);
    return traffic;
}

int vector_lanes(const struct step *step, const struct tuning *tuning, int axis)
{
    struct traffic traffic = traffic_along(step, axis);
    int element_bytes = traffic.widest_bytes ? (int)traffic.widest_bytes : (int)sizeof(float);
    int most = tuning->group_size > 1 && step->n_code > LONG_CODE ? LONG_CODE_WIDTH : MAX_WIDTH;
    return MAX(1, MIN(tuning->vector_bytes / element_bytes, most));
}

int vector_width(const struct step *step, const struct tuning *tuning, int axis)
{
    /* Neighbouring items then read neighbouring elements, which coalesces best. */
    if (tuning->aligned_vectors && traffic_along(step, axis).scattered)
        return 1;
    return vector_lanes(step, tuning, axis);
}

static bool draws_at_random(const struct instr *instr)
{
    return instr->kind == INSTR_OP &&
           (instr->op == OP_RANDOM_BITS || instr->op == OP_RANDOM_NORMAL);
}

int random_block_access(const struct step *step, const struct instr *instr, int axis, int width)
{
    if (!draws_at_random(instr) || (size_t)width * type_size(instr->type) < RANDOM_BLOCK_BYTES)
        return -1;
    const struct instr *position = &step->code[instr->args[0]];
    if (position->kind == INSTR_OP && (position->op == OP_CAST || position->op == OP_BITCAST))
        position = &step->code[position->args[0]];
    if (position->kind != INSTR_INDEX || stride_class(step, position->ref, axis) != STRIDE_ONE)
        return -1;
    return position->ref;
}

/* The bits that are set in the start of any line, if the access moves along `axis` in vectors. */
static uint64_t start_bits(const struct step *step, int access, int64_t base, int axis)
{
    if (stride_class(step, access, axis) != STRIDE_ONE)
        return 0;
    uint64_t bits = (uint64_t)base + (uint64_t)step->accesses[access].offset;
    for (int other = 0; other < step->rank; other++)
        if (other != axis)
            bits |= (uint64_t)step->accesses[access].strides[other];
    return bits;
}

/* Widths are powers of two. */
bool vectors_fit(const struct launch *launch, const struct tuning *tuning, int axis, int width)
{
    const struct step *step = launch->step;
    uint64_t bits = 0;
    for (const struct instr *in = step->code; in < step->code + step->n_code; in++) {
        if (in->kind == INSTR_LOAD)
            bits |= start_bits(step, in->ref, launch->slots[in->slot].offset, axis);
        int positions = draws_at_random(in) ? random_block_access(step, in, axis, width) : -1;
        if (positions >= 0 &&
            start_bits(step, positions, 0, axis) % (RANDOM_BLOCK_BYTES / type_size(in->type)) != 0)
            return false;
    }
    for (const struct store *store = step->stores; store < step->stores + step->n_stores; store++)
        bits |= start_bits(step, store->access, launch->slots[store->slot].offset, axis);
    return !tuning->aligned_vectors || bits % (uint64_t)width == 0;
}

struct unit_spans spans_of(const struct step *step, enum type index, int first_axis, int last_axis,
                           int width)
{
    int64_t lines = 1;
    for (int axis = first_axis; axis < last_axis; axis++)
        lines *= step->dims[axis];
    int64_t vectors = width > 1 ? step->dims[last_axis] / width : 0;
    int64_t rest = step->dims[last_axis] - vectors * width;
    return (struct unit_spans){
        .vector = {.per_line = divisor_of(vectors, index), .count = lines * vectors},
        .scalar = {.per_line = divisor_of(rest, index),
                   .count = lines * rest,
                   .start = vectors * width},
    };
}

struct unit_spans spans_in_order(const struct step *step, enum type index, int first_axis,
                                 int last_axis, int width)
{
    bool interleaved = first_axis < last_axis && step->dims[last_axis] % width != 0;
    return spans_of(step, index, first_axis, last_axis, interleaved ? 1 : width);
}

void span_deal(struct unit_span *span, int64_t share)
{
    span->share = share;
    span->shares = divide_up(span->count, share);
}

int64_t spans_cut(struct unit_spans *spans, int64_t parts, int64_t granule)
{
    struct unit_span *leading = spans->vector.count > 0 ? &spans->vector : &spans->scalar;
    span_deal(leading, round_up(MAX(divide_up(leading->count, MAX(parts, 1)), 1), granule));
    parts = MAX(leading->shares, 1);
    if (leading == &spans->vector) {
        /* Dealt from the end, so that the tail of a single line falls to the last part. */
        span_deal(&spans->scalar, MAX(divide_up(spans->scalar.count, parts), MAX_WIDTH));
        spans->scalar.first_share = parts - spans->scalar.shares;
    }
    return parts;
}
