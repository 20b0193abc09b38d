#include "device/opencl/objects.h"

#include <stdatomic.h>

static _Atomic long n_alive;

void *object_counted(void *object)
{
    n_alive += object != NULL;
    return object;
}

long objects_alive(void)
{
    return n_alive;
}

void release_context(cl_context context)
{
    if (context && clReleaseContext(context) == CL_SUCCESS)
        n_alive--;
}

void release_queue(cl_command_queue queue)
{
    if (queue && clReleaseCommandQueue(queue) == CL_SUCCESS)
        n_alive--;
}

void release_memory(cl_mem memory)
{
    if (memory && clReleaseMemObject(memory) == CL_SUCCESS)
        n_alive--;
}

void release_event(cl_event event)
{
    if (event && clReleaseEvent(event) == CL_SUCCESS)
        n_alive--;
}

void release_program(cl_program program)
{
    if (program && clReleaseProgram(program) == CL_SUCCESS)
        n_alive--;
}

void release_kernel(cl_kernel kernel)
{
    if (kernel && clReleaseKernel(kernel) == CL_SUCCESS)
        n_alive--;
}
