/* The words in which kernels record a failed check. They are kept from job to job, outside the
 * memory account, and one that came back clean needs no resetting. For the device's thread. */
#include <stdlib.h>

#include "base/hash.h"
#include "device/runtime.h"

static enum status add_spare(struct device *device, struct error *err)
{
    struct status_word *word = calloc(1, sizeof *word);
    if (!word)
        return FAIL_MEMORY(err);
    enum status status =
        device->backend->ops->allocate(device->backend, sizeof(uint64_t), &word->memory, err);
    if (status == OK)
        LL_PREPEND(device->spare_status_words, word);
    else
        free(word);
    return status;
}

enum status status_word_take(struct job *job)
{
    static const uint64_t CLEAN = CHECK_CLEAN;
    struct device *device = job->device;
    if (job->status_word)
        return OK;
    if (!device->spare_status_words)
        TRY(add_spare(device, &job->result.error));
    job->status_word = device->spare_status_words;
    device->spare_status_words = job->status_word->next;
    if (job->status_word->is_clean)
        return OK;
    /* Counted by itself, since the step that follows may have to wait for its program. */
    enum status status =
        device->backend->ops->write(device->backend, QUEUE_COMPUTE, job->status_word->memory, 0,
                                    &CLEAN, sizeof CLEAN, &job->result.error);
    inflight_add(&device->inflight, QUEUE_COMPUTE, COST_MIN_NS);
    return status;
}

void status_word_return(struct job *job)
{
    if (!job->status_word)
        return;
    job->status_word->is_clean =
        job->result.error.status == OK && job->result.status_word == CHECK_CLEAN;
    LL_PREPEND(job->device->spare_status_words, job->status_word);
}

void status_words_free(struct device *device)
{
    for (struct status_word *word = device->spare_status_words, *next; word; word = next) {
        next = word->next;
        device->backend->ops->release(device->backend, word->memory);
        free(word);
    }
}
