/* STEP_RASTERIZE and STEP_RENDER on the mock. */
#pragma once

#include "device/mock/interpreter.h"

enum status mock_rasterize(struct mock_interpreter *in);
enum status mock_render(struct mock_interpreter *in);
