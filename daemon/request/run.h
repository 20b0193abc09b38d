/* Running a request's graph: the runner that tracing calls when it needs values. */
#pragma once

#include "planner/stage_plan.h"
#include "request/execute.h"
#include "request/pipeline.h"
#include "request/request_job.h"

struct graph_run {
    struct runner runner;
    struct graph *g;
    struct request *request;
    struct recorder *recorder; /* or NULL */
    bool reporting;            /* describe the steps */
    bool timing;               /* and time them */
    int n_stages, n_steps;     /* that have been reported */
    struct step_report *reports;
    struct reported_plan *reported;
};

void run_init(struct graph_run *run, struct graph *g, struct request *request);

/* Leaves the graph if the request has failed. */
void run_check(struct graph_run *run, enum status status);
/* As request_alloc and request_fill_job. */
void *run_alloc(struct graph_run *run, size_t size_bytes);
const char *run_copy_text(struct graph_run *run, const char *text);
struct job *run_job(struct graph_run *run, struct device *device);
/* Host memory that lasts as long as the graph's current scope and the jobs that use it. */
struct job_staging *run_staging(struct graph_run *run, size_t size_bytes);

/* Waits for the elements' values. */
void run_read(struct graph_run *run, const struct element *elements, int count,
              union scalar *values);
/* As the runner's `pause`. */
void run_pause(struct graph_run *run);

/* Queues a stage on each device that the nodes need. No transfer may lie in the way. */
void run_stages(struct graph_run *run, struct node *const *nodes, int count, uint64_t dying_from);
/* Carries out the transfers between devices that the nodes need (transfer.c). */
void run_transfers(struct graph_run *run, struct node *const *nodes, int count);

/* As the runner's `work_on_host` (host_work.c). */
void run_host_work(struct runner *runner, const struct host_work *asked, struct node **outputs);

/* The first of the reports for the plan's steps, which follow it in order (report.c). */
struct step_report *run_report_plan(struct graph_run *run, const struct stage *stage,
                                    const struct plan *plan);
void run_report_transfer(struct graph_run *run, const struct node *transfer);
void run_report_host_work(struct graph_run *run, const struct device *device, const char *what,
                          uint64_t bytes);
/* Makes `run` add its reports to those of an earlier graph of the request. */
void run_continue_reports(struct graph_run *run, const struct graph_run *earlier);
