/* What STEP_MATMUL's launcher does for a convolution: a product whose left operand is the unfolded
 * input. Any kernel of the product can read that, and three more serve only convolutions.
 * conv_plan.c chooses among those, and conv.c writes and launches them. */
#pragma once

#include "device/opencl/steps/matmul/matmul_problem.h"

/* False if no kernel of kernels/conv/ suits the step. */
bool conv_plan(const struct matmul_problem *problem, enum matmul_kernel best,
               struct matmul_plan *plan);

/* Corrects `in_vectors`, which was set as for any product. */
void conv_choose_vectors(const struct launch *launch, struct matmul_method *method);
/* Adds to what matmul_write has written. */
void conv_write(struct source *source, const struct matmul_method *method);
/* Completes a call that has MATMUL_PARAMS, of a kernel that conv_plan chose. */
enum status conv_enqueue(struct kernel_call *call, const struct matmul_plan *plan);
