/* Remembers the self-test's verdict in the cache folder, in a file for each model, driver and text
 * of the test. The file is locked while the test runs, so daemons that start together run it once.
 *
 *     (empty)        not tested; also after a failure to build or launch, which may not recur
 *     begun          the process ended during the test, perhaps because its user stopped it
 *     passed
 *     anything else  why it failed */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "device/opencl/self_test.h"

#define BEGUN "begun"
#define PASSED "passed"

struct verdict {
    char path[PATH_MAX];
    int fd; /* -1 if it cannot be kept */
    char text[256];
};

static void verdict_open(struct verdict *verdict, const struct opencl *cl,
                         const struct text *source)
{
    const struct device_info *info = &cl->backend.info;
    const char *parts[] = {info->model, info->driver, text_string(source)};
    uint64_t key = 0;
    for (size_t index = 0; index < ARRAY_LEN(parts); index++)
        key = XXH3_64bits_withSeed(parts[index], strlen(parts[index]), key);
    *verdict = (struct verdict){.fd = -1};
    if (cl->cache_dir && snprintf(verdict->path, PATH_MAX, "%s/%016" PRIx64 ".self-test",
                                  cl->cache_dir, key) < PATH_MAX)
        verdict->fd = open(verdict->path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (verdict->fd < 0)
        return;
    flock(verdict->fd, LOCK_EX);
    if (read(verdict->fd, verdict->text, sizeof verdict->text - 1) < 0)
        *verdict->text = '\0';
}

static void verdict_set(struct verdict *verdict, const char *text)
{
    snprintf(verdict->text, sizeof verdict->text, "%s", text);
    if (verdict->fd >= 0 && (ftruncate(verdict->fd, 0) != 0 ||
                             pwrite(verdict->fd, verdict->text, strlen(verdict->text), 0) < 0))
        log_warning("cannot write %s", verdict->path);
}

/* What is written before the test stands if the driver takes the process down with it. */
static enum status verdict_reach(struct verdict *verdict, struct opencl *cl,
                                 const struct text *source, struct error *err)
{
    verdict_set(verdict, *verdict->text ? "it crashed or hung twice" : BEGUN);
    struct error failure = {0};
    enum status status = self_test_run(cl, source, &failure);
    bool has_answer = status == OK || status == E_VALUE;
    verdict_set(verdict, status == OK ? PASSED : has_answer ? error_message(&failure) : "");
    if (!has_answer)
        error_set(err, status, "its self-test cannot run: %s", error_message(&failure));
    error_clear(&failure);
    return has_answer ? OK : status;
}

static enum status judge(struct verdict *verdict, struct opencl *cl, const struct text *source,
                         struct error *err)
{
    if (!*verdict->text || strcmp(verdict->text, BEGUN) == 0)
        TRY(verdict_reach(verdict, cl, source, err));
    if (strcmp(verdict->text, PASSED) == 0)
        return OK;
    if (verdict->fd < 0)
        return FAIL(err, E_DEVICE, "it failed its self-test: %s", verdict->text);
    return FAIL(err, E_DEVICE, "it failed its self-test: %s (to test it again, remove %s)",
                verdict->text, verdict->path);
}

enum status self_test_require(struct opencl *cl, struct error *err)
{
    struct text source = {0};
    struct verdict verdict;
    self_test_write_source(cl, &source);
    verdict_open(&verdict, cl, &source);
    enum status status = source.failed ? FAIL_MEMORY(err) : judge(&verdict, cl, &source, err);
    if (verdict.fd >= 0)
        close(verdict.fd);
    text_fini(&source);
    return status;
}
