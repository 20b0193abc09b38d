/* Each program is generated for a step with one accumulator, so it joins states with the code of
 * the fused tier. Integers are joined in 64 bits, and extremes are an argmin of ranks. */
#include "device/opencl/general/row_programs.h"

#include "device/opencl/general/synthetic.h"
#include "device/opencl/steps/scan.h"

/* A sum's work-group is that of a fused scan, since it shapes the look-back. */
static void choose_method(const struct step *step, const struct tuning *tuning, void *memory)
{
    struct row_method *method = memory;
    *method = (struct row_method){.axis = 1, .width = 1, .batch = tuning->batch};
    method->group_size = row_group_size(step, tuning, method);
}

static void write_program(struct source *source, const void *memory)
{
    const struct scan_method *method = memory;
    const struct step *step = source->step;
    source_set_program(source, "general/rows.cl");
    source_define(source, "FLOAT_TERMS", type_is_float(step->code->type));
    source_define(source, "EXTREMES", keeps_position(step->accumulators));
    source_define(source, "SCANS", step->kind == STEP_SCAN);
    source_define(source, "ONE_PASS", method->in_one_pass);
    source_line(source, "#define TERM_T %s", variable_type(step->code->type, 1).text);
    rows_write(source, &method->rows);
}

/* Of the launch's step. */
static enum status get_programs(struct launch *launch, struct row_program *program)
{
    static const struct generator generator = {sizeof(struct scan_method), choose_method,
                                               write_program};
    struct prepared *chosen = NULL;
    const struct prepared *prepared = NULL;
    TRY(generator_choose(launch, &generator, &chosen));
    TRY(generator_prepare(launch, &generator, &prepared));
    struct scan_method method = *(const struct scan_method *)prepared->method;
    program->program = prepared->program;
    program->group_size = method.rows.group_size;
    if (launch->step->kind != STEP_SCAN ||
        !scan_has_one_pass(launch->facts, &prepared->tuning, &method.rows))
        return OK;
    method.in_one_pass = true;
    generator_change_method(&generator, chosen, &method);
    TRY(generator_prepare(launch, &generator, &prepared));
    program->one_pass = prepared->program;
    return OK;
}

enum status row_program_get(struct launch *launch, enum reduce_op op, enum type type,
                            struct row_program *program)
{
    bool is_arithmetic = op == REDUCE_SUM || op == REDUCE_PROD;
    bool is_ordered = is_arithmetic && type_is_float(type);
    enum type term = is_ordered ? type : TYPE_I64;
    const struct step any_rows = {
        .kind = op == REDUCE_SUM ? STEP_SCAN : STEP_REDUCE,
        .rank = 2,
        .row_rank = 1,
        .dims = {1, INT64_MAX},
        .n_code = 1,
        .n_scalars = 1,
        .n_accumulators = 1,
        .code = &(const struct instr){INSTR_SCALAR, .type = term},
        .scalar_types = &term,
        .accumulators =
            &(const struct accumulator){is_arithmetic ? op : REDUCE_ARGMIN, 0, NO_INSTR},
        .id = synthetic_new_id(),
    };
    *program = (struct row_program){.state_bytes = accumulators_size(&any_rows, TYPE_I64, 1),
                                    .is_ordered = is_ordered};
    const struct step *own = launch->step;
    launch->step = &any_rows;
    enum status status = get_programs(launch, program);
    launch->step = own;
    return status;
}

/* PoCL generates code only for the kernels that a rehearsal launches. */
static enum status request_kernels(struct launch *launch, enum reduce_op op, enum type type)
{
    struct row_program program;
    TRY(row_program_get(launch, op, type, &program));
    struct kernel_call call = kernel_call_begin(launch, program.program, "reduce");
    TRY(kernel_call_enqueue(&call, 1, (size_t)program.group_size));
    if (op != REDUCE_SUM)
        return OK;
    call = kernel_call_begin(launch, program.program, "scan");
    return kernel_call_enqueue(&call, 1, (size_t)program.group_size);
}

enum status row_programs_request(struct launch *launch)
{
    static const enum type types[] = {TYPE_F32, TYPE_F64, TYPE_I64};
    for (size_t i = 0; i < ARRAY_LEN(types); i++) {
        TRY(request_kernels(launch, REDUCE_SUM, types[i]));
        TRY(request_kernels(launch, REDUCE_PROD, types[i]));
    }
    return request_kernels(launch, REDUCE_MIN, TYPE_I64);
}
