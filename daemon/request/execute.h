/* Queueing a plan in a request, from flat arrays of its inputs and with no graph. */
#pragma once

#include "planner/plan.h"
#include "request/request.h"
#include "request/step_report.h"

/* One element in a device's memory. */
struct element {
    struct buffer *buffer;
    int64_t offset;
    enum type type;
};

/* One run of a plan. */
struct plan_launch {
    struct plan *plan; /* the caller holds a reference during the call */
    struct device *device;
    struct plan_inputs inputs; /* needed only during the call */
    /* The first of a list with a report for each step, to which their times are added; or NULL. */
    struct step_report *profile;
    bool dry; /* make the outputs' buffers and report the steps' tiers, but run nothing */
};

/* Puts the plan's steps in a job of their own, which it leaves for the request to submit. On
 * success it fills in `plan->outputs.count` of `outputs`, each with a reference to its buffer. A
 * check that fails later fails the request. Other tasks may run meanwhile. */
enum status request_queue_plan(struct request *request, const struct plan_launch *launch,
                               struct binding *outputs);
