/* What follows the end of an engine. If it was lost, its clients and its names are told why, and
 * the next one starts after a pause that grows while engines keep failing. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "supervisor/space.h"

enum {
    FIRST_PAUSE_MS = 100, /* after the second failure in a row; the first has none */
    MAX_DOUBLINGS = 6,
    HEALTHY_MS = 10 * 1000, /* an engine that serves this long ends the row */
    MESSAGE_BYTES = LOST_NAMES_REASON_BYTES + 128,
};

/* Gives the pause. */
static int back_off(struct space *space)
{
    int n_earlier = space->n_failures++;
    int pause_ms = n_earlier ? FIRST_PAUSE_MS << MIN(n_earlier - 1, MAX_DOUBLINGS) : 0;
    space->next_start_ms = uv_now(&space->supervisor->loop) + (uint64_t)pause_ms;
    return pause_ms;
}

void space_start_failed(struct space *space, const char *reason)
{
    struct supervisor *supervisor = space->supervisor;
    char label[SPACE_LABEL_BYTES], message[MESSAGE_BYTES];
    snprintf(message, sizeof(message), "the space's engine cannot start: %s", reason);
    while (space->waiting)
        client_dismiss(space->waiting, E_DEVICE, message);
    back_off(space);
    if (supervisor->is_ready) {
        space_label(&space->id, label);
        log_error("space %s: its engine cannot start: %s", label, reason);
    } else {
        error_set(&supervisor->failure, E_DEVICE, "%s", reason);
        supervisor_stop(supervisor, "it cannot start");
    }
}

/* A client that the engine never took still has its greeting in the socket, and waits again. */
static void release_clients(struct space *space, const char *reason)
{
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof(message), "the space lost its engine and its unsaved values: %s",
             reason ? reason : "");
    for (struct client *client; (client = space->served);) {
        if (client->number >= space->shared->n_taken)
            client_move(client, &space->waiting);
        else if (reason && !space->shared->n_torn[client->admission.ticket])
            client_dismiss(client, E_DEVICE_LOST, message);
        else
            client_free(client);
    }
}

static void recover(struct space *space, const char *reason)
{
    struct supervisor *supervisor = space->supervisor;
    uint32_t n_lost = lost_names_record_loss(&space->shared->lost_names, reason);
    release_clients(space, reason);
    if (supervisor->stopping)
        error_set(&supervisor->failure, E_INTERNAL, "an engine did not stop in order");
    if (uv_now(&supervisor->loop) - space->engine->since_ms >= HEALTHY_MS)
        space->n_failures = 0;
    space->is_wanted = space->engine->state == ENGINE_SERVING;

    char label[SPACE_LABEL_BYTES];
    space_label(&space->id, label);
    log_error("space %s lost its engine, which held %u name%s: %s", label, n_lost,
              n_lost == 1 ? "" : "s", reason);
    int pause_ms = back_off(space);
    if (space->is_wanted)
        log_info("space %s: the next starts in %d ms", label, pause_ms);
}

static void describe_end(int wait_status, char *reason, size_t capacity)
{
    int signal_number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    if (signal_number == SIGKILL)
        snprintf(reason, capacity, "the engine was killed, perhaps for want of host memory");
    else if (signal_number)
        snprintf(reason, capacity, "the engine crashed (%s)", strsignal(signal_number));
    else if (wait_status == 0)
        snprintf(reason, capacity, "the engine was sent a signal to stop");
    else
        snprintf(reason, capacity, "the engine failed with exit status %d",
                 WEXITSTATUS(wait_status));
}

void space_engine_ended(struct space *space, int wait_status)
{
    struct engine_process *engine = space->engine;
    space_read_notes(space);
    if (!*engine->failure)
        describe_end(wait_status, engine->failure, sizeof(engine->failure));
    /* A terminal's Ctrl-C reaches engines as soon as it does the supervisor. */
    bool was_asked = engine->state == ENGINE_STOPPING || space->supervisor->stopping;
    if (was_asked && wait_status == 0) {
        lost_names_record_exit(&space->shared->lost_names);
        release_clients(space, NULL);
        space->n_failures = 0;
    } else if (engine->was_ready) {
        recover(space, engine->failure);
    } else {
        space_start_failed(space, engine->failure);
    }
    space->engine = NULL;
    uv_close((uv_handle_t *)&engine->channel, loop_free_data);
    close(engine->channel_fd);
}
