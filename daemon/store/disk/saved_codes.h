/* The numbers in saved files, which never change. Element types are those of proto/codes.h. */
#pragma once

#include "device/user_kernel.h"

enum saved_kind {
    SAVED_ARRAY = 0,
    SAVED_TABLE = 1,
    SAVED_PIPELINE = 2,
    SAVED_KERNEL = 3,
    SAVED_NUMBER = 4,
    SAVED_LIST = 5,
    SAVED_MODEL = 6,
};

_Static_assert(USER_PARAM_INPUT == 0 && USER_PARAM_RESULT == 1 && USER_PARAM_LOCAL == 2 &&
                   USER_PARAM_VALUE == 3,
               "saved files hold these numbers");
