/* The program that evaluates any map from a list of instructions, with the fused tier's bits. */
#pragma once

#include "device/opencl/general/general.h"

/* Makes the stores of the launch's step at each of its points. None may need an INSTR_RESULT. */
enum status interpreter_run(struct launch *launch);
