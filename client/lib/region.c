#include "region.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

static void region_destroy(struct client_region *region)
{
    if (region->memory != MAP_FAILED)
        munmap(region->memory, region->size_bytes);
    free(region);
}

/* The kernel grants a memfd of any size, and ends the process that touches too much of it. */
static bool fits_machine(size_t size_bytes)
{
    struct sysinfo machine;
    return sysinfo(&machine) != 0 || size_bytes / machine.mem_unit < machine.totalram;
}

static gpuc_status share(gpuc_connection *conn, struct client_region *region, int fd,
                         gpuc_error *err)
{
    if (fd >= 0 && ftruncate(fd, (off_t)region->size_bytes) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        region->memory = mmap(NULL, region->size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (region->memory == MAP_FAILED)
        return FAIL(err, GPUC_E_MEMORY, "cannot make %zu bytes of shared memory: %s",
                    region->size_bytes, strerror(errno));
    Gpuc__Region message = GPUC__REGION__INIT;
    message.id = region->id;
    gpuc_job *job;
    TRY(connection_send(conn, &REQUEST(ATTACH, attach, &message), fd, &job, err));
    gpuc_status status = connection_finish(job, err);
    gpuc_job_free(job);
    return status;
}

static gpuc_status region_new(gpuc_connection *conn, size_t size_bytes,
                              struct client_region **result, gpuc_error *err)
{
    if (!fits_machine(size_bytes))
        return FAIL(err, GPUC_E_MEMORY, "%zu bytes is more memory than the machine has",
                    size_bytes);
    struct client_region *region = malloc(sizeof(*region));
    if (!region)
        return FAIL_MEMORY(err);
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size_t n_pages = size_bytes ? (size_bytes - 1) / page_bytes + 1 : 1;
    *region = (struct client_region){
        .id = ++conn->n_regions_made, .memory = MAP_FAILED, .size_bytes = n_pages * page_bytes};
    int fd = memfd_create("gpuc", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    gpuc_status status = share(conn, region, fd, err);
    if (fd >= 0)
        close(fd);
    if (status != GPUC_OK) {
        region_destroy(region);
        return status;
    }
    LIST_INSERT_HEAD(&conn->regions, region, link);
    *result = region;
    return GPUC_OK;
}

static void region_free(gpuc_connection *conn, struct client_region *region)
{
    Gpuc__Region message = GPUC__REGION__INIT;
    message.id = region->id;
    connection_send(conn, &REQUEST(DETACH, detach, &message), NO_FD, NULL, NULL);
    LIST_REMOVE(region, link);
    region_destroy(region);
}

gpuc_status region_grow_ring(gpuc_connection *conn, size_t size_bytes, gpuc_error *err)
{
    if (conn->ring && conn->ring->size_bytes >= size_bytes)
        return GPUC_OK;
    if (conn->ring)
        region_free(conn, conn->ring);
    conn->ring = NULL;
    return region_new(conn, size_bytes, &conn->ring, err);
}

struct client_region *region_find(const gpuc_connection *conn, const void *memory,
                                  size_t size_bytes)
{
    for (struct client_region *each = LIST_FIRST(&conn->regions); each;
         each = LIST_NEXT(each, link)) {
        uintptr_t offset = (uintptr_t)memory - (uintptr_t)each->memory;
        if (offset < each->size_bytes && size_bytes <= each->size_bytes - offset)
            return each;
    }
    return NULL;
}

void region_destroy_all(gpuc_connection *conn)
{
    for (struct client_region *region = LIST_FIRST(&conn->regions), *next; region; region = next) {
        next = LIST_NEXT(region, link);
        region_destroy(region);
    }
}

gpuc_status gpuc_buffer_new(gpuc_connection *conn, size_t size_bytes, void **memory,
                            gpuc_error *err)
{
    REQUIRE(err, memory);
    *memory = NULL;
    REQUIRE(err, conn);
    struct client_region *region;
    TRY(region_new(conn, size_bytes, &region, err));
    *memory = region->memory;
    return GPUC_OK;
}

void gpuc_buffer_free(gpuc_connection *conn, void *memory)
{
    struct client_region *region = conn ? region_find(conn, memory, 0) : NULL;
    if (region && region->memory == memory)
        region_free(conn, region);
}
