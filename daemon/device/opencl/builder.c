/* The engine's side of a builder. */
#include "device/opencl/builder.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "device/opencl/opencl.h"

static bool start(struct builder *builder)
{
    static const char *const WORDS[] = {"gpucd", "--builder", NULL};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    int cause = posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
    if (!cause)
        cause = posix_spawn(&builder->pid, builder->cl->builds.builder_path, &files, NULL,
                            (char **)WORDS, environ);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    builder->fd = ends[0];
    if (cause) {
        log_warning("cannot execute a builder: %s", strerror(cause));
        close(ends[0]);
        builder->pid = 0;
    }
    return !cause;
}

void builder_end(struct builder *builder)
{
    if (!builder->pid)
        return;
    kill(builder->pid, SIGKILL);
    while (waitpid(builder->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(builder->fd);
    builder->pid = 0;
}

static bool wait_until(const struct builder *builder, short event)
{
    while (!builder->cl->builds.is_closing)
        if (poll(&(struct pollfd){builder->fd, event}, 1, BUILD_POLL_MS) > 0)
            return true;
    return false;
}

static bool send_bytes(const struct builder *builder, const void *data, size_t size_bytes)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t count = wait_until(builder, POLLOUT)
                            ? send(builder->fd, (const char *)data + done, size_bytes - done,
                                   MSG_NOSIGNAL | MSG_DONTWAIT)
                            : 0;
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool receive_answer(const struct builder *builder, struct text *answer)
{
    uint64_t left_bytes;
    if (!wait_until(builder, POLLIN) ||
        recv(builder->fd, &left_bytes, sizeof left_bytes, MSG_WAITALL) != sizeof left_bytes)
        return false;
    while (left_bytes > 0) {
        char chunk[1 << 14];
        ssize_t count = recv(builder->fd, chunk, MIN(sizeof chunk, left_bytes), 0);
        if (count <= 0)
            return false;
        text_append(answer, chunk, (size_t)count);
        left_bytes -= (uint64_t)count;
    }
    return !answer->failed;
}

static bool place_order(struct builder *builder, const struct compilation *compilation,
                        const struct text *binary, const struct text *variant, struct text *answer)
{
    const struct text *source = binary ? binary : &compilation->source;
    const struct text *options = &compilation->options;
    struct builder_order order = {"", binary != NULL, source->length, options->length,
                                  variant->length};
    snprintf(order.model, sizeof order.model, "%s", builder->cl->backend.info.model);
    return !builder->cl->builds.is_closing && (builder->pid || start(builder)) &&
           send_bytes(builder, &order, sizeof order) &&
           send_bytes(builder, source->data, source->length) &&
           send_bytes(builder, options->data, options->length) &&
           send_bytes(builder, variant->data, variant->length) && receive_answer(builder, answer);
}

bool builder_make_binary(struct builder *builder, const struct compilation *compilation,
                         struct text *binary)
{
    if (place_order(builder, compilation, NULL, &(struct text){0}, binary) && binary->length > 0)
        return true;
    text_reset(binary);
    builder_end(builder);
    return false;
}

bool builder_assemble(struct builder *builder, const struct compilation *compilation,
                      const struct text *binary)
{
    struct text answer = {0};
    bool is_assembled = place_order(builder, compilation, binary, &(struct text){0}, &answer);
    text_fini(&answer);
    if (!is_assembled)
        builder_end(builder);
    return is_assembled;
}

bool builder_prepare(struct builder *builder, const struct compilation *compilation,
                     const struct kernel_variant *variant)
{
    struct text list = {0}, answer = {0};
    bool is_prepared = variants_place(&list, variant) > 0 &&
                       place_order(builder, compilation, NULL, &list, &answer);
    text_fini(&list);
    text_fini(&answer);
    builder_end(builder);
    return is_prepared;
}
