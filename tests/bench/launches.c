/* Times the OpenCL driver alone, and prints the median seconds for COUNT launches of a tiny kernel
 * whose argument is already set, with one wait at their end.
 *
 *     gpuc-launches gpu|cpu COUNT */
#include <CL/cl.h>
#include <string.h>

#include "timer.h"

enum {
    MAX_PLATFORMS = 16,
    BATCHES = 21,
};

static void require_opencl(cl_int code)
{
    if (code != CL_SUCCESS)
        fail("an OpenCL call failed");
}

static cl_device_id find_device(cl_device_type type)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    require_opencl(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
    cl_device_id device;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS)
            return device;
    fail("OpenCL lists no such device");
}

static cl_kernel make_counter(cl_context context, cl_device_id device, cl_mem total)
{
    const char *source = "kernel void count(global int *total) { *total += 1; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require_opencl(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "count", NULL);
    require_opencl(clSetKernelArg(kernel, 0, sizeof total, &total));
    return kernel;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        fail("usage: gpuc-launches gpu|cpu COUNT");
    cl_device_id device =
        find_device(strcmp(argv[1], "gpu") == 0 ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
    long count = strtol(argv[2], NULL, 10);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_int counted = 0;
    cl_mem total = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof counted, &counted, NULL);
    cl_kernel kernel = make_counter(context, device, total);

    const size_t one = 1;
    double seconds[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        double started = now_s();
        for (long i = 0; i < count; i++)
            require_opencl(
                clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
        require_opencl(clFinish(queue));
        seconds[batch] = now_s() - started;
    }
    require_opencl(
        clEnqueueReadBuffer(queue, total, CL_TRUE, 0, sizeof counted, &counted, 0, NULL, NULL));
    if (counted != BATCHES * count)
        fail("the total is wrong");
    printf("%.9f\n", percentile(seconds, BATCHES, 50));
    return EXIT_SUCCESS;
}
