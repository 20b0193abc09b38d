/* Derives a program's key and frames its source. Whatever a source is written from must be in the
 * key, and nothing else should be. Runs on the device's thread. */
#include "device/opencl/codegen/generator.h"

#include <string.h>

#include "base/log.h"
#include "device/opencl/codegen/softfloat.h"

struct program_request {
    const struct generator *generator;
    const struct step *step;
    const void *method;
    struct tuning tuning;
    const struct opencl_facts *facts;
};

static void key_add(struct text *key, const int *numbers, size_t count)
{
    if (count > 0)
        text_append(key, numbers, count * sizeof(*numbers));
}

#define KEY_ADD(key, ...) \
    key_add(key, (const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

static void key_add_operands(struct text *key, const struct step *step)
{
    for (int i = 0; i < step->n_accesses; i++)
        for (int axis = 0; axis < step->rank; axis++)
            KEY_ADD(key, stride_class(step, i, axis));
    for (int i = 0; i < step->n_slots; i++)
        KEY_ADD(key, step->slots[i].type, step->slots[i].use);
    for (int i = 0; i < step->n_scalars; i++)
        KEY_ADD(key, step->scalar_types[i]);
}

static void key_add_work(struct text *key, const struct step *step)
{
    for (const struct instr *in = step->code; in < step->code + step->n_code; in++)
        KEY_ADD(key, in->kind, in->op, in->type, in->args[0], in->args[1], in->args[2], in->ref,
                in->slot);
    for (int i = 0; i < step->n_accumulators; i++) {
        const struct accumulator *each = &step->accumulators[i];
        KEY_ADD(key, each->op, each->value, each->predicate, each->pass);
    }
    for (int i = 0; i < step->n_stores; i++) {
        const struct store *each = &step->stores[i];
        KEY_ADD(key, each->value, each->slot, each->access, each->per_row);
    }
    key_add(key, step->fused_inputs, (size_t)step->n_fused_inputs);
    key_add(key, step->whole_arrays, (size_t)step->n_whole_arrays);
}

/* Leaves out `params`, of which a method copies those that shape the source. */
static void key_write(struct text *key, const struct program_request *request)
{
    const struct step *step = request->step;
    KEY_ADD(key, step->kind, step->rank, step->row_rank, step->has_checks,
            index_type(step, &request->tuning), request->tuning.inline_ptx, step->n_code,
            step->n_accesses, step->n_slots, step->n_scalars, step->n_accumulators, step->n_stores,
            step->n_fused_inputs, step->n_whole_arrays);
    key_add_operands(key, step);
    key_add_work(key, step);
    text_append(key, &request->generator->write, sizeof(request->generator->write));
    text_append(key, request->method, request->generator->method_bytes);
}

/* What "generated.h" has for every step. The step's types count among the includes, since files
 * that generated code calls may use them. */
static void write_opening(struct source *source)
{
    const struct step *step = source->step;
    source_define(source, "RANK", step->rank);
    source_define(source, "ROW_RANK", step->row_rank);
    source_define(source, "LONG_INDICES", index_type(step, &source->tuning) == TYPE_I64);
    source_define(source, "SERIAL", source->tuning.group_size == 1);
    source_define(source, "ALIGNED_VECTORS", source->tuning.aligned_vectors);
    source_define(source, "PTX_CAPABILITY", source_ptx_capability(source));
    source_define(source, "INT64_ATOMICS", source->facts->has_int64_atomics);
    source_define(source, "DETECTS_RACES", source->facts->vendor == VENDOR_OCLGRIND);
    source_line(source, "#include \"common/preamble.cl\"\n#include \"common/shapes.h\"");
    softfloat_need(source);
    arguments_write(source);
    source->includes = source->text;
    source->text = (struct text){0};
    source_need(source, "common/points.cl");
    if (arguments_overflow(source->step, source->facts))
        source_need(source, "common/put_words.cl");
}

static void generate(const void *context, struct text *out)
{
    const struct program_request *request = context;
    struct source source = {request->step, request->facts, request->tuning};
    write_opening(&source);
    request->generator->write(&source, request->method);
    source_finish(&source, out);
}

static enum status request_program(struct launch *launch, const struct program_request *request,
                                   struct compiled_program **program)
{
    const struct generator *generator = request->generator;
    struct text key = {0};
    key_write(&key, request);
    /* Some compilers print their warnings on the daemon's standard error. */
    const struct snippet options = snippet("-w %s", generator->options ? generator->options : "");
    const struct program_recipe recipe = {key.data,
                                          key.length,
                                          generate,
                                          request,
                                          options.text,
                                          generator->edit_binary,
                                          step_kind_name(request->step->kind)};
    enum status status =
        key.failed ? FAIL_MEMORY(launch->err) : launch_program(launch, &recipe, program);
    text_fini(&key);
    return status;
}

enum status generator_program(struct launch *launch, const struct generator *generator,
                              const void *method, struct compiled_program **program)
{
    const struct program_request request = {generator, launch->step, method,
                                            tuning_of(launch->facts), launch->facts};
    return request_program(launch, &request, program);
}

/* A driver that refuses the inline PTX gets the portable source. */
static enum status request_with_fallback(struct launch *launch, struct program_request request,
                                         struct compiled_program **program)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    enum status status = request_program(launch, &request, program);
    if (status != E_COMPILE || launch->facts->vendor != VENDOR_NVIDIA || !request.tuning.inline_ptx)
        return status;
    if (!atomic_flag_test_and_set(&warned))
        log_warning("using a portable kernel, as its NVIDIA variant does not build: %s",
                    error_message(launch->err));
    error_clear(launch->err);
    request.tuning.inline_ptx = 0;
    return request_program(launch, &request, program);
}

enum status generator_shared_program(struct launch *launch, const struct generator *generator,
                                     const void *method, enum step_kind kind, enum type index,
                                     struct compiled_program **program)
{
    const struct step empty = {.kind = kind, .rank = 1, .row_rank = 1, .dims = {1}};
    struct program_request request = {generator, &empty, method, tuning_of(launch->facts),
                                      launch->facts};
    request.tuning.long_indices = index == TYPE_I64;
    return request_with_fallback(launch, request, program);
}

enum status generator_choose(struct launch *launch, const struct generator *generator,
                             struct prepared **prepared)
{
    struct prepared *memo = launch_memo(launch, sizeof(*memo) + generator->method_bytes);
    if (!memo)
        return E_MEMORY;
    *prepared = memo;
    if (memo->index == TYPE_NONE) {
        memo->tuning = tuning_of(launch->facts);
        memo->index = index_type(launch->step, &memo->tuning);
        if (generator->choose)
            generator->choose(launch->step, &memo->tuning, memo->method);
    }
    return OK;
}

void generator_change_method(const struct generator *generator, struct prepared *prepared,
                             const void *method)
{
    if (memcmp(prepared->method, method, generator->method_bytes) == 0)
        return;
    memcpy(prepared->method, method, generator->method_bytes);
    prepared->program = NULL;
}

enum status generator_prepare(struct launch *launch, const struct generator *generator,
                              const struct prepared **prepared)
{
    struct prepared *memo = NULL;
    TRY(generator_choose(launch, generator, &memo));
    *prepared = memo;
    struct compiled_program *program = memo->program;
    if (!program)
        TRY(request_with_fallback(launch,
                                  (struct program_request){generator, launch->step, memo->method,
                                                           memo->tuning, launch->facts},
                                  &program));
    memo->program = program;
    return OK;
}
