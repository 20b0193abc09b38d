/* Launches a user's kernel. What a driver would refuse with a bare code, or abort on, is checked
 * first and explained. */
#include <inttypes.h>

#include "device/opencl/opencl.h"

/* Where the next argument of each kind comes from. */
struct user_arg_cursor {
    int whole_arrays, local, scalar;
};

static enum status pass_value(struct kernel_call *call, const struct user_param *param, int number)
{
    const struct launch *launch = call->launch;
    if (param->type == TYPE_NONE || param->width != 1)
        return FAIL(launch->err, E_UNSUPPORTED,
                    "%s takes '%s' by value, which works only for a single number",
                    call->kernel->name, param->name);
    enum type given = launch->step->scalar_types[number];
    union scalar value = launch->scalars[number];
    kernel_call_scalar(call, param->type,
                       given == param->type ? value
                                            : op_apply(OP_CAST, param->type, given, &value));
    return OK;
}

static enum status pass_local(struct kernel_call *call, int64_t size_bytes, uint64_t *total_bytes)
{
    const struct launch *launch = call->launch;
    if (size_bytes < 0)
        return FAIL(launch->err, E_INVALID, "%s is given a negative amount of local memory",
                    call->kernel->name);
    if (__builtin_add_overflow(*total_bytes, size_bytes, total_bytes))
        *total_bytes = UINT64_MAX;
    if (*total_bytes <= launch->facts->local_memory_bytes)
        kernel_call_local(call, (size_t)size_bytes);
    return OK;
}

static enum status check_local_memory(const struct kernel_call *call, uint64_t total_bytes)
{
    const struct opencl_facts *facts = call->launch->facts;
    /* NVIDIA runs arrays of a fixed size well past what it reports, and its compiler has the say.
     */
    bool is_accepted =
        facts->vendor == VENDOR_NVIDIA && total_bytes == call->kernel->static_local_bytes;
    if (total_bytes <= facts->local_memory_bytes || is_accepted)
        return OK;
    return FAIL(call->launch->err, E_LIMIT,
                "%s needs %" PRIu64 " bytes of local memory, and the device has %" PRIu64,
                call->kernel->name, total_bytes, facts->local_memory_bytes);
}

static enum status pass_arguments(struct kernel_call *call, const struct user_call *user)
{
    const struct launch *launch = call->launch;
    struct user_arg_cursor next = {0};
    uint64_t local_bytes = call->kernel->static_local_bytes;
    for (int index = 0; index < user->kernel->n_params; index++) {
        const struct user_param *param = &user->kernel->params[index];
        if (param->kind == USER_PARAM_VALUE)
            TRY(pass_value(call, param, next.scalar++));
        else if (param->kind == USER_PARAM_LOCAL)
            TRY(pass_local(call, user->local_bytes[next.local++], &local_bytes));
        else
            kernel_call_memory(
                call, launch->slots[launch->step->whole_arrays[next.whole_arrays++]].memory);
        TRY(check_local_memory(call, local_bytes));
    }
    return check_local_memory(call, local_bytes);
}

static enum status check_group_axis(const struct kernel_call *call, int axis, int64_t items,
                                    int64_t group)
{
    struct error *err = call->launch->err;
    const char *name = call->kernel->name;
    size_t required = call->kernel->required_group[axis];
    size_t most = call->launch->facts->max_group_dims[axis];
    if (group < 1 || (uint64_t)group > most)
        return FAIL(err, E_LIMIT, "the group of %s is %" PRId64 " along axis %d, not from 1 to %zu",
                    name, group, axis, most);
    if (required && (size_t)group != required)
        return FAIL(err, E_INVALID, "%s requires a group of %zu along axis %d, not %" PRId64, name,
                    required, axis, group);
    if (items % group != 0)
        return FAIL(err, E_INVALID,
                    "the grid of %s is %" PRId64 " along axis %d, which is no multiple of its "
                    "group's %" PRId64,
                    name, items, axis, group);
    return OK;
}

/* Leaves `group` zeroed if the driver is to choose. */
static enum status choose_group(const struct kernel_call *call, const struct user_call *user,
                                size_t *group)
{
    const size_t *required = call->kernel->required_group;
    bool is_given = user->group[0] || user->group[1] || user->group[2];
    if (!is_given && !required[0])
        return OK;
    for (int axis = 0; axis < 3; axis++) {
        bool in_grid = axis < user->grid_rank;
        int64_t size = in_grid ? user->group[axis] : 1;
        if (!is_given)
            size = (int64_t)required[axis];
        TRY(check_group_axis(call, axis, in_grid ? user->grid[axis] : 1, size));
        group[axis] = (size_t)size;
    }
    size_t n_items = group[0] * group[1] * group[2];
    /* NVIDIA reports 256 for every kernel, and runs larger groups if the registers suffice. */
    const struct opencl_facts *facts = call->launch->facts;
    size_t most = facts->vendor == VENDOR_NVIDIA ? facts->max_group_size : call->max_group_size;
    if (n_items > most)
        return FAIL(call->launch->err, E_LIMIT,
                    "the group of %s has %zu work-items, and the device allows it %zu",
                    call->kernel->name, n_items, most);
    return OK;
}

/* PoCL counts groups in 32 bits. A group left to the driver may be a single work-item. */
static enum status read_grid(const struct kernel_call *call, const struct user_call *user,
                             const size_t *group, size_t *items)
{
    double n_groups = 1;
    for (int axis = 0; axis < user->grid_rank; axis++) {
        if (user->grid[axis] < 0)
            return FAIL(call->launch->err, E_INVALID, "the grid of %s is negative along axis %d",
                        call->kernel->name, axis);
        items[axis] = (size_t)user->grid[axis];
        n_groups *= (double)items[axis] / (double)MAX(group[axis], 1);
    }
    if (n_groups > UINT32_MAX && call->launch->facts->vendor == VENDOR_POCL)
        return FAIL(call->launch->err, E_LIMIT,
                    "the grid of %s may come to 2^32 groups or more: give a larger group",
                    call->kernel->name);
    return OK;
}

static enum status run_user_kernel(struct launch *launch)
{
    const struct user_call *user = launch->step->user;
    struct compiled_program **program = launch_memo(launch, sizeof *program);
    if (!program)
        return E_MEMORY;
    if (!*program)
        TRY(user_program_get(launch_device(launch), user->kernel->program, program, launch->err));

    struct kernel_call call = kernel_call_begin(launch, *program, user->kernel->name);
    size_t items[3], group[3] = {0};
    TRY(call.status);
    TRY(pass_arguments(&call, user));
    TRY(choose_group(&call, user, group));
    TRY(read_grid(&call, user, group, items));
    return kernel_call_enqueue_grid(&call, user->grid_rank, items, group[0] ? group : NULL);
}

static void describe_user_kernel(const struct opencl_facts *facts, const struct step *step,
                                 struct text *out)
{
    (void)facts;
    text_printf(out, "%s", step->user->kernel->name);
}

const struct launcher USER_LAUNCHER = {run_user_kernel, describe_user_kernel};
