#include "server/region.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "server/handlers.h"
#include "store/host_account.h"

enum {
    MAX_REGIONS = 1024 /* for each connection */
};

struct region *region_find(const struct connection *conn, uint64_t id, struct error *err)
{
    struct region *region;
    LL_SEARCH_SCALAR(conn->regions, region, id, id);
    if (!region)
        error_set(err, E_HANDLE, "there is no shared buffer %" PRIu64, id);
    return region;
}

static void region_free(struct connection *conn, struct region *region)
{
    LL_DELETE(conn->regions, region);
    host_region_free(region->host);
    free(region);
}

void region_free_all(struct connection *conn)
{
    while (conn->regions)
        region_free(conn, conn->regions);
}

static void unmap(void *memory, size_t size_bytes)
{
    munmap(memory, size_bytes);
    host_account_refund(size_bytes);
}

static enum status measure(int fd, size_t *size_bytes, struct error *err)
{
    int seals = fcntl(fd, F_GET_SEALS);
    struct statfs system; /* huge pages can fault in spite of a seal */
    struct stat info;     /* trustworthy only after the seal is seen */
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstatfs(fd, &system) != 0 ||
        system.f_type != TMPFS_MAGIC || fstat(fd, &info) != 0)
        return FAIL(err, E_INVALID, "a shared buffer must be a memfd sealed against shrinking");
    *size_bytes = (size_t)info.st_size;
    if (*size_bytes > uv_get_total_memory())
        return FAIL(err, E_MEMORY, "a shared buffer of %s is larger than the machine's memory",
                    size_text(*size_bytes).text);
    return OK;
}

static enum status map(struct region *region, int fd, struct error *err)
{
    TRY(measure(fd, &region->size_bytes, err));
    TRY(host_account_take(region->size_bytes, "a shared buffer", err));
    region->memory = mmap(NULL, region->size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (region->memory == MAP_FAILED) {
        host_account_refund(region->size_bytes);
        return FAIL(err, errno == ENOMEM ? E_MEMORY : E_INVALID,
                    "cannot map a shared buffer of %zu bytes: %s", region->size_bytes,
                    strerror(errno));
    }
    region->host = host_region_new(region->memory, region->size_bytes, unmap);
    if (region->host)
        return OK;
    unmap(region->memory, region->size_bytes);
    return FAIL_MEMORY(err);
}

static enum status check_room(const struct connection *conn, uint64_t id, struct error *err)
{
    int count = 0;
    for (const struct region *region = conn->regions; region; region = region->next, count++)
        if (region->id == id)
            return FAIL(err, E_HANDLE, "there is already a shared buffer %" PRIu64, id);
    if (count >= MAX_REGIONS)
        return FAIL(err, E_LIMIT, "a connection has at most %d shared buffers", MAX_REGIONS);
    return OK;
}

enum status handle_attach(struct rpc *rpc, const Gpuc__Region *message)
{
    TRY(check_room(rpc->conn, message->id, rpc->err));
    struct region *region = calloc(1, sizeof(*region));
    if (!region)
        return FAIL_MEMORY(rpc->err);
    region->id = message->id;
    enum status status = map(region, rpc->fd, rpc->err);
    if (status == OK)
        LL_PREPEND(rpc->conn->regions, region);
    else
        free(region);
    return status;
}

enum status handle_detach(struct rpc *rpc, const Gpuc__Region *message)
{
    struct region *region = region_find(rpc->conn, message->id, rpc->err);
    if (region)
        region_free(rpc->conn, region);
    return rpc->err->status;
}
