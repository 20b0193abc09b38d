/* The mock's STEP_SORT and STEP_SELECT. */
#pragma once

#include "device/mock/interpreter.h"

enum status mock_sort(struct mock_interpreter *in);
enum status mock_select(struct mock_interpreter *in);
