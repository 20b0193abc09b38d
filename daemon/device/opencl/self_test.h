/* Keeps a driver that computes wrong answers from serving them. Runs while a device opens, before
 * it has a thread, and counts as no compile or launch. */
#pragma once

#include "device/opencl/opencl.h"

/* Appends the program, in the geometry that the device's kernels have. */
void self_test_write_source(const struct opencl *cl, struct text *source);
/* Gives E_VALUE for a wrong answer, and any other failure if there was no answer. */
enum status self_test_run(struct opencl *cl, const struct text *source, struct error *err);

/* Fails unless the device passes, or has passed with this driver before. */
enum status self_test_require(struct opencl *cl, struct error *err);
