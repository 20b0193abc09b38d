/* The mock's STEP_ATTENTION. */
#pragma once

#include "device/mock/interpreter.h"

enum status mock_attention(struct mock_interpreter *in);
