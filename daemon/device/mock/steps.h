/* Every kind of step, as ops/step.h defines it, in plain C. */
#pragma once

#include "device/mock/interpreter.h"

/* Lowers `*status_word` where a check fails. */
enum status mock_step_run(const struct step *step, const struct mock_slot *slots,
                          const union scalar *scalars, uint64_t *status_word, struct error *err);
