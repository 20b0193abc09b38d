/* Describing steps for people, for explain and profile. */
#include <inttypes.h>
#include <string.h>

#include "ir/caption.h"
#include "ops/step_traits.h"
#include "request/explain.h"
#include "request/run.h"

enum {
    MAX_REPORTED_PLANS = 1024
};

/* The iterations of a loop share a plan, and so its reports. A step's id is never used again. */
struct reported_plan {
    struct reported_plan *next;
    uint64_t first_step_id;
    struct step_report *reports;
};

/* `made` is the node that the step was opened for. */
static void describe_space(const struct graph *g, const struct node *made, const struct step *step,
                           struct text *out)
{
    const int64_t *dims = step->user ? step->user->grid : step->dims;
    int rank = step->user ? step->user->grid_rank : step->rank;
    for (int axis = 0; axis < rank; axis++) {
        const char *before = axis == step->row_rank && !step->user ? " by " : " x ";
        bool is_estimate = g->dry && node_size_is_estimate(g, made, dims[axis]);
        text_printf(out, "%s%s%" PRId64, axis ? before : " ", is_estimate ? "~" : "", dims[axis]);
    }
}

/* Each operation once, in the order of first use. */
static void describe_work(const struct step *step, struct text *out)
{
    bool seen[OP_COUNT] = {0};
    const char *before = ": ", *result_as = step_traits[step->kind].result_as;
    for (const struct instr *instr = step->code; instr < step->code + step->n_code; instr++) {
        const char *word = NULL;
        if (instr->kind == INSTR_RESULT)
            word = result_as ? result_as : reduce_op_name(step->accumulators[instr->ref].op);
        if (instr->kind == INSTR_OP && !seen[instr->op]) {
            word = op_name(instr->op);
            seen[instr->op] = true;
        }
        if (word) {
            text_printf(out, "%s%s", before, word);
            before = ", ";
        }
    }
}

static void describe_step(const struct graph *g, const struct stage *stage,
                          const struct planned_step *planned, struct text *out)
{
    const struct step *step = &planned->step;
    const struct device *device = stage->device;
    text_printf(out, "%s", step->user ? step->user->kernel->name : step_kind_name(step->kind));
    describe_space(g, stage->nodes.items[planned->place], step, out);
    describe_work(step, out);
    int n_read = 0;
    for (int i = 0; i < step->n_slots; i++)
        n_read += step->slots[i].use == SLOT_READ;
    text_printf(out, " (%d in, %d out; ", n_read, step->n_slots - n_read);
    device_describe(device, step, out);
    text_printf(out, ")");
}

/* Takes over the description. */
static struct step_report *add_report(struct graph_run *run, const struct device *device,
                                      struct text *description, uint64_t bytes)
{
    struct step_report *report =
        request_alloc(run->request, sizeof(*report) + description->length + 1);
    if (report) {
        *report = (struct step_report){
            .device = device, .stage = run->n_stages, .arrays = "", .bytes = bytes};
        report->description = memcpy(report + 1, text_string(description), description->length);
        DL_APPEND(run->reports, report);
        run->n_steps++;
    }
    text_fini(description);
    run_check(run, report ? OK : E_MEMORY);
    return report;
}

static void start_stage(struct graph_run *run)
{
    if (run->n_stages++ == MAX_REPORTED_PLANS)
        graph_fail(run->g, E_LIMIT, "a profile holds at most %d different stages",
                   MAX_REPORTED_PLANS);
}

struct step_report *run_report_plan(struct graph_run *run, const struct stage *stage,
                                    const struct plan *plan)
{
    const struct device *device = stage->device;
    if (plan->n_steps == 0)
        return NULL;
    struct reported_plan *reported = run->reported;
    /* One plan may serve different arrays, so a dry run shows it each time while there is room. */
    bool shows_repeats = run->g->dry && run->n_stages < MAX_REPORTED_PLANS / 2;
    for (; reported && !shows_repeats; reported = reported->next)
        if (reported->first_step_id == plan->steps[0].step.id &&
            reported->reports->device == device)
            return reported->reports;

    start_stage(run);
    reported = run_alloc(run, sizeof(*reported));
    reported->first_step_id = plan->steps[0].step.id;
    struct explainer explainer = explainer_start(run->g, stage, plan);
    for (int i = 0; i < plan->n_steps; i++) {
        const struct step *step = &plan->steps[i].step;
        struct text description = {0};
        graph_share_time(run->g);
        describe_step(run->g, stage, &plan->steps[i], &description);
        struct step_report *report = add_report(run, device, &description, step_bytes(step));
        if (run->g->dry)
            report->arrays =
                run_copy_text(run, explain_step(&explainer, &plan->steps[i], run->n_steps));
        if (i == 0)
            reported->reports = report;
    }
    const char *place = run->g->dry ? explain_place(run->g) : NULL;
    if (place)
        reported->reports->place = run_copy_text(run, place);
    LL_PREPEND(run->reported, reported);
    return reported->reports;
}

/* For work that is no plan's. A profile counts repeats in one report. Takes over the description.
 */
static struct step_report *report_between_stages(struct graph_run *run, const struct device *device,
                                                 struct text *description, uint64_t bytes)
{
    struct step_report *report = run->g->dry ? NULL : run->reports;
    while (report &&
           (report->device != device || strcmp(report->description, text_string(description)) != 0))
        report = report->next;
    if (report)
        text_fini(description);
    else
        report = add_report(run, device, description, bytes);
    report->stage = MAX(report->stage, 1);
    report->runs += !run->g->dry;
    return report;
}

void run_report_transfer(struct graph_run *run, const struct node *transfer)
{
    const char *shape = explain_shape(run->g, transfer);
    struct text description = {0};
    text_printf(&description, "copy %s%s from %s", type_name(transfer->type), shape,
                device_info(transfer->inputs[0]->device)->name);
    struct step_report *report = report_between_stages(
        run, transfer->device, &description, (uint64_t)transfer->count * type_size(transfer->type));
    if (run->g->dry)
        report->arrays = run_copy_text(run, explain_transfer(run->g, transfer, run->n_steps));
}

void run_report_host_work(struct graph_run *run, const struct device *device, const char *what,
                          uint64_t bytes)
{
    struct text description = {0};
    text_printf(&description, "%s", what);
    report_between_stages(run, device, &description, bytes);
}

void run_continue_reports(struct graph_run *run, const struct graph_run *earlier)
{
    run->reporting = earlier->reporting;
    run->timing = earlier->timing;
    run->n_stages = earlier->n_stages;
    run->reports = earlier->reports;
    run->reported = earlier->reported;
}
