#include "embedded.h"

#include <ftw.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/host.h"
#include "server/connection.h"
#include "store/host_account.h"

enum {
    PATIENCE_MS = 100,
    MEMORY_BYTES = 1 << 20,
    OPEN_FOLDERS = 4,
};

static char folder[] = "/tmp/gpuc-embedded-XXXXXX";
static char socket_path[sizeof(folder) + sizeof("/socket")];

static struct {
    struct options options;
    struct server server;
    pthread_t thread;
    int listener_fd;
    uv_poll_t listener;
    uv_async_t stop;
    uv_timer_t patience;
} embedded;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "the embedded engine failed to %s\n", what);
    abort();
}

static int remove_inside(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind;
    return walk->level > 0 ? remove(path) : 0;
}

static void empty_folder(void)
{
    nftw(folder, remove_inside, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void remove_folder(void)
{
    empty_folder();
    rmdir(folder);
}

const char *embedded_folder(void)
{
    if (!*socket_path) {
        require(mkdtemp(folder), "make its folder");
        snprintf(socket_path, sizeof(socket_path), "%s/socket", folder);
        atexit(remove_folder);
    }
    return folder;
}

const char *embedded_socket_path(void)
{
    embedded_folder();
    return socket_path;
}

static void on_client(uv_poll_t *poll, int status, int events)
{
    (void)poll, (void)status, (void)events;
    int fd = accept4(embedded.listener_fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0)
        connection_open(&embedded.server, fd, (struct admission){.may_use_kernels = true});
}

static void on_patience_over(uv_timer_t *timer)
{
    (void)timer;
    for (struct connection *conn = embedded.server.connections; conn; conn = conn->next)
        connection_close(conn);
}

static void on_stop(uv_async_t *async)
{
    (void)async;
    uv_poll_stop(&embedded.listener);
    server_stop(&embedded.server);
    uv_timer_start(&embedded.patience, on_patience_over, PATIENCE_MS, 0);
}

static void *serve(void *context)
{
    struct server *server = context;
    server_run(server);
    names_fini(&server->engine.names);
    for (int i = 0; i < device_set_count(server->devices); i++) {
        struct device_stats stats = device_stats(device_set_at(server->devices, i));
        require(stats.buffers == 0 && stats.bytes_resident == 0, "free every buffer");
    }
    return NULL;
}

static void listen_on(uv_loop_t *loop)
{
    struct sockaddr_un address;
    host_socket_address(embedded_socket_path(), &address);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    require(fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0 &&
                listen(fd, SOMAXCONN) == 0,
            "listen");
    embedded.listener_fd = fd;
    uv_poll_init(loop, &embedded.listener, fd);
    uv_poll_start(&embedded.listener, UV_READABLE, on_client);
}

void embedded_start(void)
{
    embedded.options = (struct options){
        .state_dir = embedded_folder(),
        .state_is_default = true,
        .host_limit_bytes = 16UL * MEMORY_BYTES,
        .devices = {"mock:2", .memory_limit_bytes = MEMORY_BYTES,
                    .spill_limit_bytes = MEMORY_BYTES},
    };
    struct server *server = &embedded.server;
    struct error err = {0};
    require(server_init(server, &embedded.options, &err) == OK &&
                server_restore(server, &err) == OK,
            "start");
    uv_poll_stop(&server->signals); /* they are meant for the program around it */
    listen_on(&server->loop);
    uv_async_init(&server->loop, &embedded.stop, on_stop);
    uv_timer_init(&server->loop, &embedded.patience);
    require(pthread_create(&embedded.thread, NULL, serve, server) == 0, "get a thread");
}

gpuc_status embedded_connect(gpuc_connection **conn, gpuc_error *err)
{
    gpuc_connect_options options = {sizeof(options), .socket_path = socket_path,
                                    .newest_type = GPUC_TIME};
    return gpuc_connect(&options, conn, err);
}

void embedded_stop(void)
{
    uv_async_send(&embedded.stop);
    pthread_join(embedded.thread, NULL);
    server_fini(&embedded.server);
    close(embedded.listener_fd);
    require(host_account_used_bytes() == 0, "settle its host account");
    empty_folder();
}
