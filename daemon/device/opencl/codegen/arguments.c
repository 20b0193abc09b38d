/* Declares a step's arguments in OpenCL C and sets them from the host. All but the buffers travel
 * as one struct of 64-bit words, since setting an argument costs the same whatever its size. */
#include "device/opencl/codegen/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/conv/shape.h"
#include "ops/scalar.h"
#include "ops/step_traits.h"

enum {
    INDEX_HEADROOM = 1 << 20, /* a kernel's counters run a few tiles past the end */
    LAUNCHER_BYTES = 384,
    DIVISOR_WORDS = sizeof(struct divisor) / sizeof(uint64_t),
    WINDOW_WORDS = sizeof(struct window_sizes) / sizeof(uint64_t),
    STACK_WORDS = 256,
};

static bool fits_int(int64_t count)
{
    return count <= INT32_MAX - INDEX_HEADROOM;
}

static int64_t access_reach(const struct step *step, const struct access *access)
{
    int64_t reach = 0;
    for (int axis = 0; axis < step->rank; axis++)
        if (step->dims[axis] > 1)
            reach += llabs(access->strides[axis]) * (step->dims[axis] - 1);
    return reach;
}

static bool windows_fit_int(const struct step *step)
{
    const struct windows *windows = &step->params.windows;
    bool fits = !windows->rank || fits_int(step->slots[step->whole_arrays[0]].count);
    for (const struct window_axis *axis = windows->axes; axis < windows->axes + windows->rank;
         axis++)
        fits &= fits_int(llabs(axis->before) + axis->size + window_axis_span(axis));
    return fits;
}

enum type index_type(const struct step *step, const struct tuning *tuning)
{
    int64_t rows = step_rows(step);
    int64_t length = step_row_length(step);
    /* A matmul never counts all of its points. */
    int64_t count =
        step_traits[step->kind].axes == AXES_MATRIX ? MAX(rows, length) : rows * MAX(length, 1);
    bool fits = !tuning->long_indices && fits_int(count) && windows_fit_int(step);
    for (int i = 0; i < step->n_accesses && fits; i++)
        fits = fits_int(access_reach(step, &step->accesses[i]));
    return fits ? TYPE_I32 : TYPE_I64;
}

/* By Granlund and Montgomery's method. A dividend's top bit is clear, so the last sum of that
 * method cannot wrap. */
struct divisor divisor_of(int64_t value, enum type index)
{
    if (value <= 1)
        return (struct divisor){.value = value};
    int shift = 64 - __builtin_clzll((uint64_t)value - 1);
    unsigned __int128 excess = (UINT64_C(1) << shift) - (uint64_t)value;
    uint64_t magic = (uint64_t)((excess << (8 * type_size(index))) / (uint64_t)value) + 1;
    return (struct divisor){value, magic, shift};
}

/* The strides that are passed, among those before this one. */
static int strides_before(const struct step *step, int access, int axis)
{
    int count = 0;
    for (int i = 0; i <= access; i++)
        for (int k = 0; k < (i < access ? step->rank : axis); k++)
            count += stride_class(step, i, k) == STRIDE_OTHER;
    return count;
}

struct snippet argument_stride(const struct step *step, int access, int axis)
{
    if (stride_class(step, access, axis) != STRIDE_OTHER)
        return snippet("%d", stride_class(step, access, axis) == STRIDE_ONE);
    return snippet("STRIDE(s, %d)", strides_before(step, access, axis));
}

struct snippet argument_scalar(const struct step *step, int scalar)
{
    enum type type = step->scalar_types[scalar];
    return snippet("as_%s((%s)s->sizes->scalar[%d])", variable_type(type, 1).text,
                   variable_type(unsigned_type(variable_size(type)), 1).text, scalar);
}

static size_t count_words(const struct step *step)
{
    int count = DIVISOR_WORDS * step->rank + step->n_slots + step->n_accesses +
                strides_before(step, step->n_accesses, 0) + step->n_scalars;
    return (size_t)count + (step->params.windows.rank ? WINDOW_WORDS : 0);
}

static bool words_overflow(const struct step *step, const struct opencl_facts *facts, size_t count)
{
    size_t words = count + (size_t)step->n_slots + step->has_checks;
    return words * sizeof(uint64_t) + LAUNCHER_BYTES > facts->max_argument_bytes;
}

bool arguments_overflow(const struct step *step, const struct opencl_facts *facts)
{
    return words_overflow(step, facts, count_words(step));
}

static void write_array(struct source *source, const char *declaration, int count)
{
    if (count > 0)
        source_line(source, "    %s[%d];", declaration, count);
}

/* In the order of pack_words. */
static void write_sizes_type(struct source *source)
{
    const struct step *step = source->step;
    if (step->params.windows.rank)
        source_line(source, "#include \"conv/windows.h\"\n#include \"conv/shape.h\"");
    source_line(source, "\nstruct step_sizes {");
    write_array(source, "struct divisor dim", step->rank);
    write_array(source, "long slot_offset", step->n_slots);
    write_array(source, "long offset", step->n_accesses);
    write_array(source, "long stride", strides_before(step, step->n_accesses, 0));
    write_array(source, "ulong scalar", step->n_scalars);
    if (step->params.windows.rank)
        source_line(source, "    struct window_sizes windows;");
    source_line(source, "};");
}

static struct snippet slot_pointer_type(const struct slot *slot)
{
    return snippet("global %s%s *", slot->use == SLOT_READ ? "const " : "",
                   variable_type(memory_type(slot->type), 1).text);
}

static void write_step_type(struct source *source, bool overflow)
{
    const struct step *step = source->step;
    source_line(source, "\ntypedef struct {");
    for (int i = 0; i < step->n_slots; i++)
        source_line(source, "    %sslot%d;", slot_pointer_type(&step->slots[i]).text, i);
    if (step->has_checks)
        source_line(source, "    global ulong *status;");
    source_line(source, "    %sconst struct step_sizes *sizes;\n} step_t;",
                overflow ? "global " : "");
}

static void write_params_macro(struct source *source, bool overflow)
{
    const struct step *step = source->step;
    source_line(source, "\n#define STEP_PARAMS(args) \\");
    for (int i = 0; i < step->n_slots; i++)
        source_line(source, "    %srestrict args##_slot%d, \\",
                    slot_pointer_type(&step->slots[i]).text, i);
    if (step->has_checks)
        source_line(source, "    global ulong *restrict args##_status, \\");
    source_line(source, "    %sargs##_sizes",
                overflow ? "global const struct step_sizes *restrict " : "struct step_sizes ");
}

static void write_bind_macro(struct source *source, bool overflow)
{
    const struct step *step = source->step;
    source_line(source, "\n#define BIND_STEP(s, args) const step_t s##_bound = { \\");
    for (int i = 0; i < step->n_slots; i++)
        source_line(source, "    args##_slot%d + args##_sizes%sslot_offset[%d], \\", i,
                    overflow ? "->" : ".", i);
    source_line(source, "    %s%sargs##_sizes}, *s = &s##_bound",
                step->has_checks ? "args##_status, " : "", overflow ? "" : "&");
}

void arguments_write(struct source *source)
{
    bool overflow = arguments_overflow(source->step, source->facts);
    write_sizes_type(source);
    write_step_type(source, overflow);
    write_params_macro(source, overflow);
    write_bind_macro(source, overflow);
}

static void pack_windows(const struct step *step, enum type index, uint64_t *words)
{
    const struct windows *windows = &step->params.windows;
    int64_t channels = step_window_channels(step);
    int64_t pitch = channels * (step->rank > 3 ? step->dims[0] : 1);
    struct window_sizes sizes = {divisor_of(channels, index)};
    for (int i = (int)windows->rank - 1; i >= 0; i--) {
        const struct window_axis *axis = &windows->axes[i];
        sizes.axes[i] = (struct window_axis_sizes){divisor_of(axis->count, index),
                                                   divisor_of(axis->taps, index),
                                                   axis->size,
                                                   axis->stride,
                                                   axis->dilation,
                                                   axis->before,
                                                   pitch};
        pitch *= axis->size;
    }
    sizes.image_pitch = pitch;
    memcpy(words, &sizes, sizeof(sizes));
}

static void pack_words(const struct launch *launch, uint64_t *words)
{
    const struct step *step = launch->step;
    struct tuning tuning = tuning_of(launch->facts);
    enum type index = index_type(step, &tuning);
    for (int axis = 0; axis < step->rank; axis++, words += DIVISOR_WORDS) {
        struct divisor dim = divisor_of(step->dims[axis], index);
        memcpy(words, &dim, sizeof(dim));
    }
    for (int i = 0; i < step->n_slots; i++)
        *words++ = (uint64_t)launch->slots[i].offset;
    for (int i = 0; i < step->n_accesses; i++)
        *words++ = (uint64_t)step->accesses[i].offset;
    for (int i = 0; i < step->n_accesses; i++)
        for (int axis = 0; axis < step->rank; axis++)
            if (stride_class(step, i, axis) == STRIDE_OTHER)
                *words++ = (uint64_t)step->accesses[i].strides[axis];
    for (int i = 0; i < step->n_scalars; i++) {
        enum type type = step->scalar_types[i];
        *words++ = scalar_to_bits(memory_type(type) == type ? type : TYPE_F32, launch->scalars[i]);
    }
    if (step->params.windows.rank)
        pack_windows(step, index, words);
}

/* Kernels carry the words into the buffer, so that no host memory has to outlive the call. */
enum status arguments_upload(struct launch *launch, struct compiled_program *program,
                             const uint64_t *words, size_t count, cl_mem *memory)
{
    TRY(launch_scratch(launch, count * sizeof(*words), memory));
    for (size_t first = 0; first < count; first += SIZES_CHUNK_WORDS) {
        struct sizes_chunk chunk = {(long)first, (long)MIN(count - first, SIZES_CHUNK_WORDS)};
        memcpy(chunk.words, words + first, (size_t)chunk.count * sizeof(*words));
        struct kernel_call call = kernel_call_begin(launch, program, "put_words");
        kernel_call_memory(&call, *memory);
        kernel_call_bytes(&call, &chunk, sizeof(chunk));
        TRY(kernel_call_enqueue(&call, 1, 1));
    }
    return OK;
}

static struct kernel_call call_with_words(struct launch *launch, struct compiled_program *program,
                                          const char *kernel_name, const uint64_t *words,
                                          size_t count)
{
    cl_mem buffer = NULL;
    if (words_overflow(launch->step, launch->facts, count)) {
        enum status status = arguments_upload(launch, program, words, count, &buffer);
        if (status != OK)
            return (struct kernel_call){.launch = launch, .status = status};
    }
    struct kernel_call call = kernel_call_begin(launch, program, kernel_name);
    for (int i = 0; i < launch->step->n_slots; i++)
        kernel_call_memory(&call, launch->slots[i].memory);
    if (launch->step->has_checks)
        kernel_call_memory(&call, launch->status_word);
    if (buffer)
        kernel_call_memory(&call, buffer);
    else
        kernel_call_bytes(&call, words, count * sizeof(*words));
    return call;
}

struct kernel_call step_call(struct launch *launch, struct compiled_program *program,
                             const char *kernel_name)
{
    uint64_t few_words[STACK_WORDS];
    size_t count = count_words(launch->step);
    uint64_t *words = count <= STACK_WORDS ? few_words : calloc(count, sizeof(*words));
    if (!words)
        return (struct kernel_call){.launch = launch, .status = FAIL_MEMORY(launch->err)};
    pack_words(launch, words);
    struct kernel_call call = call_with_words(launch, program, kernel_name, words, count);
    if (words != few_words)
        free(words);
    return call;
}
