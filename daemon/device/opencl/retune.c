/* Changes the tuning of a device that is at work. The loop thread owns the values in `facts`, and
 * the device's thread copies them between two steps. */
#include "device/opencl/opencl.h"

static void look_up(struct opencl *cl)
{
    struct tuning tuning = tuning_look_up(&cl->retuning.lookup, &cl->facts, cl->backend.info.model);
    pthread_mutex_lock(&cl->retuning.lock);
    cl->facts.tuning = tuning;
    cl->retuning.is_due = true;
    pthread_mutex_unlock(&cl->retuning.lock);
}

void retuning_init(struct opencl *cl)
{
    cl->retuning.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    cl->backend.tunables = OPENCL_TUNABLES;
    look_up(cl);
}

struct tunable_state opencl_tunable_state(const struct backend *backend, int number)
{
    return opencl_of(backend)->retuning.lookup.states[number];
}

void opencl_tune(struct backend *backend, enum tuning_source source,
                 const struct tuning_changes *changes)
{
    struct tuning_lookup *lookup = &opencl_of(backend)->retuning.lookup;
    *(source == TUNING_INHERITED ? &lookup->inherited : &lookup->tuned) = *changes;
    look_up(opencl_of(backend));
    warming_forget(opencl_of(backend));
}

const struct opencl_facts *retuning_catch_up(struct opencl *cl)
{
    struct retuning *retuning = &cl->retuning;
    if (retuning->is_due) {
        pthread_mutex_lock(&retuning->lock);
        retuning->facts = cl->facts;
        retuning->is_due = false;
        pthread_mutex_unlock(&retuning->lock);
        programs_forget_choices(cl);
    }
    return &retuning->facts;
}
