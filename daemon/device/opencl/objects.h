/* Counts live OpenCL objects, because a leak checker cannot see into a driver. Wrap each creation
 * in object_counted and release through the functions below, which accept NULL. For any thread. */
#pragma once

#include <CL/cl.h>

/* Gives `object`, which may be NULL. */
void *object_counted(void *object);
long objects_alive(void);

void release_context(cl_context context);
void release_queue(cl_command_queue queue);
void release_memory(cl_mem memory);
void release_event(cl_event event);
void release_program(cl_program program);
void release_kernel(cl_kernel kernel);
