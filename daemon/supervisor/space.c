#include "supervisor/space.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    START_TIMEOUT_MS = 120 * 1000,
    MIN_SILENCE_MS = 3 * 1000,
    HAND_OVER_RETRY_MS = 2,
    NOTES_PER_TIME_SLICE = 1024, /* more than the channel holds */
};

enum status space_new(struct supervisor *supervisor, const struct space_id *id,
                      struct space **result, struct error *err)
{
    struct space *space = malloc(sizeof(*space));
    if (!space)
        return FAIL_MEMORY(err);
    *space = (struct space){supervisor, .id = *id, .shared_fd = shared_state_create(),
                            .timer.data = space};
    uv_timer_init(&supervisor->loop, &space->timer);
    space->shared = space->shared_fd < 0 ? NULL : shared_state_map(space->shared_fd);
    if (!space->shared) {
        error_set(err, E_MEMORY, "the daemon cannot make a space: %s", strerror(errno));
        space_free(space);
        return E_MEMORY;
    }
    *result = space;
    return OK;
}

void space_free(struct space *space)
{
    shared_state_unmap(space->shared);
    if (space->shared_fd >= 0)
        close(space->shared_fd);
    uv_close((uv_handle_t *)&space->timer, loop_free_data);
}

bool space_is_idle(const struct space *space)
{
    return !space->waiting && !space->is_wanted && (!space->engine || space->engine->is_empty);
}

void space_stop_engine(struct space *space)
{
    if (!space->engine || space->engine->state == ENGINE_STOPPING)
        return;
    space->engine->state = ENGINE_STOPPING;
    space->engine->since_ms = uv_now(&space->supervisor->loop);
    kill(space->engine->pid, SIGTERM);
}

static void note_failure(struct engine_process *engine, const char *reason)
{
    if (!*engine->failure)
        snprintf(engine->failure, sizeof(engine->failure), "%s", reason);
}

void space_kill_engine(struct space *space, const char *reason)
{
    if (!space->engine)
        return;
    note_failure(space->engine, reason);
    kill(space->engine->pid, SIGKILL);
}

static void take_note(struct space *space, const struct note *note)
{
    struct engine_process *engine = space->engine;
    uint64_t time_ms = uv_now(&space->supervisor->loop);
    if (note->kind == NOTE_READY && engine->state == ENGINE_STARTING) {
        engine->state = ENGINE_SERVING;
        engine->was_ready = true;
        engine->since_ms = time_ms;
        supervisor_engine_ready(space->supervisor);
    } else if (note->kind == NOTE_EMPTY && note->n_taken == engine->n_handed) {
        engine->is_empty = true;
        engine->empty_since_ms = time_ms;
    } else if (note->kind == NOTE_STOP_ASKED && engine->may_stop_daemon) {
        supervisor_stop(space->supervisor, "a client asked");
    } else if (note->kind == NOTE_FAILED) {
        note_failure(engine, note->reason);
    }
}

void space_read_notes(struct space *space)
{
    struct note note;
    int received = 1;
    for (int i = 0; i < NOTES_PER_TIME_SLICE && received > 0; i++) {
        received = channel_receive(space->engine->channel_fd, &note, NULL);
        if (received > 0)
            take_note(space, &note);
    }
    if (received < 0)
        uv_poll_stop(&space->engine->channel);
}

static void on_channel(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    space_read_notes(((struct engine_process *)poll->data)->space);
}

static enum status run_engine(struct engine_process *engine, struct error *err)
{
    struct space *space = engine->space;
    memset(space->shared, 0, offsetof(struct shared_state, lost_names));
    TRY(spawn_engine(space->supervisor->config, &space->id, space->shared_fd, &engine->pid,
                     &engine->channel_fd, err));
    int result = uv_poll_init(&space->supervisor->loop, &engine->channel, engine->channel_fd);
    if (result == 0) {
        uv_poll_start(&engine->channel, UV_READABLE, on_channel);
        return OK;
    }
    kill(engine->pid, SIGKILL);
    close(engine->channel_fd);
    return FAIL(err, E_IO, "cannot watch an engine: %s", uv_strerror(result));
}

static void start_engine(struct space *space)
{
    struct error err = {0};
    struct engine_process *engine = malloc(sizeof(*engine));
    if (engine)
        *engine = (struct engine_process){space, .since_ms = uv_now(&space->supervisor->loop),
                                          .channel.data = engine};
    space->is_wanted = false;
    if ((engine ? run_engine(engine, &err) : FAIL_MEMORY(&err)) == OK) {
        space->engine = engine;
    } else {
        free(engine);
        space_start_failed(space, error_message(&err));
    }
    error_clear(&err);
}

static void on_due(uv_timer_t *timer)
{
    (void)timer; /* space_update follows */
}

static void wake_within(struct space *space, uint64_t delay_ms)
{
    if (!uv_is_active((uv_handle_t *)&space->timer) ||
        delay_ms < uv_timer_get_due_in(&space->timer))
        uv_timer_start(&space->timer, on_due, delay_ms, 0);
}

/* If it is not yet, the loop wakes when it is. */
static bool is_due(struct space *space, uint64_t due_ms)
{
    uint64_t time_ms = uv_now(&space->supervisor->loop);
    if (time_ms < due_ms)
        wake_within(space, due_ms - time_ms);
    return time_ms >= due_ms;
}

static void hand_over(struct space *space)
{
    struct engine_process *engine = space->engine;
    for (struct client *client; (client = space->waiting);) {
        struct note note = {NOTE_CLIENT, client->admission};
        if (!channel_send(engine->channel_fd, &note, client->fd)) {
            wake_within(space, HAND_OVER_RETRY_MS);
            return;
        }
        client->number = engine->n_handed++;
        client_move(client, &space->served);
        engine->is_empty = false;
        engine->may_stop_daemon |= client->admission.may_stop;
    }
}

/* A stray kernel can wedge the very loop that would notice its overrun. New clients show that, so
 * an idle engine need not be asked. */
static void watch_for_silence(struct space *space, uint64_t timeout_ms)
{
    struct engine_process *engine = space->engine;
    uint64_t n_taken = space->shared->n_taken;
    if (n_taken >= engine->n_awaited) {
        engine->n_awaited = engine->n_handed;
        engine->awaited_since_ms = uv_now(&space->supervisor->loop);
    }
    if (timeout_ms && n_taken < engine->n_awaited &&
        is_due(space, engine->awaited_since_ms + MAX(timeout_ms, MIN_SILENCE_MS)))
        space_kill_engine(space, "the engine answered no new client within the request timeout");
}

static void update_engine(struct space *space)
{
    const struct options *options = &space->supervisor->config->options;
    struct engine_process *engine = space->engine;
    if (engine->state == ENGINE_SERVING) {
        hand_over(space);
        watch_for_silence(space, options->request_timeout_ms);
        if (space_is_idle(space) && options->engine_idle_ms &&
            is_due(space, engine->empty_since_ms + options->engine_idle_ms))
            space_stop_engine(space);
    }
    if (engine->state == ENGINE_STARTING && is_due(space, engine->since_ms + START_TIMEOUT_MS))
        space_kill_engine(space, "the drivers did not answer for two minutes");
    if (engine->state == ENGINE_STOPPING && options->stop_timeout_ms &&
        is_due(space, engine->since_ms + options->stop_timeout_ms))
        space_kill_engine(space, "the engine was still busy at the end of stop-timeout");
}

void space_update(struct space *space)
{
    uv_timer_stop(&space->timer);
    bool needs_engine = !space->engine && (space->waiting || space->is_wanted);
    if (needs_engine && !space->supervisor->stopping && is_due(space, space->next_start_ms))
        start_engine(space);
    if (space->supervisor->stopping) {
        space->is_wanted = false;
        while (space->waiting)
            client_free(space->waiting);
        space_stop_engine(space);
    }
    if (space->engine)
        update_engine(space);
}
