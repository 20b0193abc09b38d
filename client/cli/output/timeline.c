#include "cli/output/timeline.h"

#include "cli/output/json.h"
#include "formats/output.h"

static void write_microseconds(const char *key, uint64_t time_ns)
{
    double time_us = (double)time_ns / 1000;
    json_element(key, &(gpuc_array){.type = GPUC_F64, .data = &time_us}, 0);
}

static void write_track_name(size_t track, const char *device)
{
    json_open(NULL, '{');
    json_string("name", "thread_name");
    json_string("ph", "M");
    json_unsigned("pid", 1);
    json_unsigned("tid", track);
    json_open("args", '{');
    json_string("name", device);
    json_close('}');
    json_close('}');
}

static void write_span(size_t track, const gpuc_step *step, uint64_t start_ns)
{
    json_open(NULL, '{');
    json_string("name", step->description);
    json_string("ph", "X");
    json_unsigned("pid", 1);
    json_unsigned("tid", track);
    write_microseconds("ts", start_ns);
    write_microseconds("dur", step->duration_ns);
    json_open("args", '{');
    json_unsigned("bytes", step->bytes);
    json_unsigned("kernel_launches", step->kernel_launches);
    json_close('}');
    json_close('}');
}

/* A step in a loop is drawn as long as all its iterations, which may move later steps back. */
static void write_track(const gpuc_step *steps, size_t n_steps, size_t first, uint64_t origin_ns)
{
    write_track_name(first + 1, steps[first].device);
    uint64_t free_from_ns = origin_ns;
    for (const gpuc_step *step = steps + first; step < steps + n_steps; step++) {
        if (strcmp(step->device, steps[first].device) != 0)
            continue;
        uint64_t start_ns = step->start_ns > free_from_ns ? step->start_ns : free_from_ns;
        write_span(first + 1, step, start_ns - origin_ns);
        free_from_ns = start_ns + step->duration_ns;
    }
}

static bool opens_track(const gpuc_step *steps, size_t index)
{
    size_t first = 0;
    while (strcmp(steps[first].device, steps[index].device) != 0)
        first++;
    return first == index;
}

static void write_events(const gpuc_job *job)
{
    size_t n_steps;
    const gpuc_step *steps = gpuc_job_steps(job, &n_steps);
    uint64_t origin_ns = UINT64_MAX;
    for (size_t i = 0; i < n_steps; i++)
        if (steps[i].start_ns && steps[i].start_ns < origin_ns)
            origin_ns = steps[i].start_ns;
    json_open(NULL, '{');
    json_open("traceEvents", '[');
    for (size_t i = 0; i < n_steps; i++)
        if (opens_track(steps, i))
            write_track(steps, n_steps, i, origin_ns);
    json_close(']');
    json_close('}');
}

gpuc_status timeline_write(const gpuc_job *job, const char *path, struct failure *err)
{
    struct output output;
    gpuc_status status = output_open(&output, path, false, err);
    if (status == GPUC_OK) {
        json_redirect(output.file);
        write_events(job);
        json_redirect(NULL);
    }
    status = output_close(&output, status, err);
    return status == GPUC_OK ? GPUC_OK : FAIL(err, status, "%s: %s", path, failure_message(err));
}
