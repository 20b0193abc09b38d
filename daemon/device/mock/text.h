/* STEP_TEXT on the mock. */
#pragma once

#include "device/mock/interpreter.h"

enum status mock_text(struct mock_interpreter *in);
