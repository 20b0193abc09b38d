#include "cli/output/progress.h"

#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/clock.h"

enum {
    PATIENCE_MS = 500,
    BAR_WIDTH = 30,
    MARKER_WIDTH = 3
};

volatile sig_atomic_t interrupted;

static struct {
    const char *activity;
    int64_t start_ms;
    int64_t next_draw_ms;
    bool is_drawn;
} bar;

static int64_t now_ms(void)
{
    return (int64_t)(clock_seconds() * 1000);
}

void progress_start(const char *activity)
{
    progress_clear();
    bar.activity = activity;
    bar.start_ms = now_ms();
    bar.next_draw_ms = bar.start_ms + PATIENCE_MS;
}

/* With no total, a marker sweeps the bar and the time is shown. */
static void draw(uint64_t done, uint64_t total, int64_t elapsed_ms)
{
    double share = total ? (double)MIN(done, total) / (double)total : 0;
    int first = total ? 0 : (int)(elapsed_ms / PROGRESS_INTERVAL_MS % BAR_WIDTH);
    int end = total ? (int)(share * BAR_WIDTH) : first + MARKER_WIDTH;
    fprintf(stderr, "\r%s [", bar.activity);
    for (int i = 0; i < BAR_WIDTH; i++)
        fputc(i >= first && i < end ? '#' : '.', stderr);
    fprintf(stderr, total ? "] %.0f%%\033[K" : "] %.1f s\033[K",
            total ? 100 * share : (double)elapsed_ms / 1000);
    fflush(stderr);
    bar.is_drawn = true;
}

bool progress_update(uint64_t done, uint64_t total)
{
    int64_t now = now_ms();
    if (now >= bar.next_draw_ms) {
        bar.next_draw_ms = now + PROGRESS_INTERVAL_MS;
        if (isatty(STDERR_FILENO))
            draw(done, total, now - bar.start_ms);
    }
    return !interrupted;
}

void progress_clear(void)
{
    if (!bar.is_drawn)
        return;
    fputs("\r\033[K", stderr);
    fflush(stderr);
    bar.is_drawn = false;
}

static bool on_transfer(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    (void)context;
    if (done_bytes < total_bytes)
        return progress_update(done_bytes, total_bytes);
    progress_clear();
    return true;
}

gpuc_transfer_options progress_transfer(const char *activity)
{
    progress_start(activity);
    return (gpuc_transfer_options){
        .size = sizeof(gpuc_transfer_options), .progress = on_transfer, .any_string_order = true};
}
