/* Constructors of a request's arguments. */
#include "gpuc.h"

gpuc_arg gpuc_arg_handle(const char *name, gpuc_handle handle)
{
    return (gpuc_arg){name, GPUC_ARG_HANDLE, {.handle = handle}};
}

gpuc_arg gpuc_arg_int(const char *name, int64_t integer)
{
    return (gpuc_arg){name, GPUC_ARG_INT, {.integer = integer}};
}

gpuc_arg gpuc_arg_uint(const char *name, uint64_t unsigned_integer)
{
    return (gpuc_arg){name, GPUC_ARG_UINT, {.unsigned_integer = unsigned_integer}};
}

gpuc_arg gpuc_arg_float(const char *name, double real)
{
    return (gpuc_arg){name, GPUC_ARG_FLOAT, {.real = real}};
}

gpuc_arg gpuc_arg_bool(const char *name, bool boolean)
{
    return (gpuc_arg){name, GPUC_ARG_BOOL, {.boolean = boolean}};
}

gpuc_arg gpuc_arg_string(const char *name, const char *string)
{
    return (gpuc_arg){name, GPUC_ARG_STRING, {.string = string}};
}

gpuc_arg gpuc_arg_null(const char *name)
{
    return (gpuc_arg){name, GPUC_ARG_NULL};
}

gpuc_arg gpuc_arg_ints(const char *name, const int64_t *items, size_t count)
{
    return (gpuc_arg){name, GPUC_ARG_INTS, {.integers = {items, count}}};
}

gpuc_arg gpuc_arg_floats(const char *name, const double *items, size_t count)
{
    return (gpuc_arg){name, GPUC_ARG_FLOATS, {.reals = {items, count}}};
}
