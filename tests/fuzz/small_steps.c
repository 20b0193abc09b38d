/* A step cannot be interrupted, and sum(arange(1 << 40)) needs no memory, so the linker sends the
 * mock's steps through this, which refuses those that would look like a hang. */
#include "device/mock/steps.h"

enum {
    MAX_POINTS = 1 << 15
};

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the linker chooses these names
__typeof__(mock_step_run) __real_mock_step_run, __wrap_mock_step_run;

enum status __wrap_mock_step_run(const struct step *step, const struct mock_slot *slots,
                                 const union scalar *scalars, uint64_t *status_word,
                                 struct error *err)
{
    double n_points = 1;
    for (int axis = 0; axis < step->rank; axis++)
        n_points *= (double)MAX(step->dims[axis], 1);
    if (n_points > MAX_POINTS)
        return FAIL(err, E_LIMIT, "the step is too large to fuzz");
    return __real_mock_step_run(step, slots, scalars, status_word, err);
}
// NOLINTEND(*-reserved-identifier,cert-dcl*)
