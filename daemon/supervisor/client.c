#include "supervisor/client.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "server/greeting.h"
#include "supervisor/spaces.h"

enum {
    /* Part of a greeting keeps a socket readable, so the rest is looked for on a timer. */
    PEEK_INTERVAL_MS = 25,
    MAX_PEEKS = 200,
};

struct user {
    uid_t id;
    int n_clients;
    UT_hash_handle hh;
};

static enum status count_client(struct client *client, struct error *err)
{
    struct supervisor *supervisor = client->supervisor;
    struct user *user;
    HASH_FIND(hh, supervisor->users, &client->peer.uid, sizeof(uid_t), user);
    if (!user && (user = calloc(1, sizeof(*user)))) {
        user->id = client->peer.uid;
        HASH_ADD(hh, supervisor->users, id, sizeof(uid_t), user);
    }
    if (!user || !user->hh.tbl) {
        free(user);
        return FAIL_MEMORY(err);
    }
    if (user->n_clients >= supervisor->config->options.max_connections)
        return FAIL(err, E_LIMIT, "you have %d connections, the daemon's max-connections",
                    user->n_clients);
    user->n_clients++;
    client->user = user;
    return OK;
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct client *client = handle->data;
    if (--client->n_handles == 0)
        free(client);
}

void client_free(struct client *client)
{
    client_move(client, NULL);
    if (client->user && --client->user->n_clients == 0) {
        HASH_DEL(client->supervisor->users, client->user);
        free(client->user);
    }
    uv_close((uv_handle_t *)&client->greeting_timer, on_handle_closed);
    if (client->n_handles > 1)
        uv_close((uv_handle_t *)&client->poll, on_handle_closed);
    close(client->fd);
}

void client_dismiss(struct client *client, enum status status, const char *message)
{
    farewell_send(client->fd, status, message);
    client_free(client);
}

void client_move(struct client *client, struct client **list)
{
    if (client->list)
        DL_DELETE(*client->list, client);
    client->list = list;
    if (list)
        DL_APPEND(*list, client);
}

static void on_event(uv_poll_t *poll, int status, int events);
static void on_peek_due(uv_timer_t *timer);

static enum status route(struct client *client, const char *name, struct error *err)
{
    const struct config *config = client->supervisor->config;
    struct space_id id;
    struct space *space;
    TRY(access_find_space(config, client->peer.uid, name, &id, err));
    TRY(access_admit(config, client->fd, &client->peer, &id, &client->admission, err));
    TRY(spaces_open(client->supervisor, &id, &space, err));
    client_move(client, &space->waiting);
    return OK;
}

static enum status peek_at_greeting(struct client *client, struct error *err)
{
    struct greeting bytes, greeting;
    ssize_t length = recv(client->fd, &bytes, sizeof(bytes), MSG_PEEK | MSG_DONTWAIT);
    uv_poll_start(&client->poll, UV_DISCONNECT | (length < 0 ? UV_READABLE : 0), on_event);
    if (length <= 0)
        return OK;
    TRY(greeting_read(&bytes, (size_t)length, &greeting, err));
    if (length == sizeof(greeting))
        return route(client, greeting.space, err);
    if (++client->n_peeks > MAX_PEEKS)
        return FAIL(err, E_TIMEOUT, "the rest of the greeting did not come");
    uv_timer_start(&client->greeting_timer, on_peek_due, PEEK_INTERVAL_MS, 0);
    return OK;
}

static void attend(struct client *client, enum status (*step)(struct client *, struct error *))
{
    struct error err = {0};
    if (step(client, &err) != OK)
        client_dismiss(client, err.status, error_message(&err));
    error_clear(&err);
}

static void on_peek_due(uv_timer_t *timer)
{
    attend(timer->data, peek_at_greeting);
}

static void on_event(uv_poll_t *poll, int status, int events)
{
    if (status < 0 || events & UV_DISCONNECT)
        client_free(poll->data);
    else
        attend(poll->data, peek_at_greeting);
}

static enum status receive(struct client *client, struct error *err)
{
    TRY(access_identify(client->supervisor->config, client->fd, &client->peer, err));
    TRY(count_client(client, err));
    int result = uv_poll_init(&client->supervisor->loop, &client->poll, client->fd);
    if (result != 0)
        return FAIL(err, E_IO, "the daemon cannot watch the socket: %s", uv_strerror(result));
    client->n_handles++;
    return peek_at_greeting(client, err);
}

void client_arrive(struct supervisor *supervisor, int fd)
{
    struct client *client = malloc(sizeof(*client));
    if (!client) {
        farewell_send(fd, E_MEMORY, OUT_OF_HOST_MEMORY);
        close(fd);
        return;
    }
    *client = (struct client){supervisor, .fd = fd, .poll.data = client,
                              .greeting_timer.data = client, .n_handles = 1};
    uv_timer_init(&supervisor->loop, &client->greeting_timer);
    client_move(client, &supervisor->arrivals);
    attend(client, receive);
}
