/* Times the OpenCL driver alone, and prints seconds.
 *
 *     gpuc-driver gpu|cpu launch COUNT    the median for that many launches of a tiny kernel whose
 *                                         argument is already set, with one wait at their end
 *     gpuc-driver gpu|cpu build FILE...   to build each file, a line for each */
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

static cl_program build(cl_context context, const char *source)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require_opencl(clBuildProgram(program, 0, NULL, "-cl-std=CL1.2 -w", NULL, NULL));
    return program;
}

static void time_build(cl_context context, const char *path)
{
    FILE *file = fopen(path, "re");
    char *source = NULL;
    if (!file || getdelim(&source, &(size_t){0}, '\0', file) < 0 || fclose(file) != 0)
        fail("cannot read a file");
    double started = now_s();
    cl_program program = build(context, source);
    printf("%.9f\n", now_s() - started);
    clReleaseProgram(program);
    free(source);
}

static void time_launches(cl_context context, cl_device_id device, long count)
{
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_int counted = 0;
    cl_mem total = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof counted, &counted, NULL);
    cl_program program = build(context, "kernel void count(global int *total) { *total += 1; }");
    cl_kernel kernel = clCreateKernel(program, "count", NULL);
    require_opencl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &total));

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
}

int main(int argc, char **argv)
{
    if (argc < 4)
        fail("usage: gpuc-driver gpu|cpu launch COUNT | gpu|cpu build FILE...");
    cl_device_id device =
        find_device(strcmp(argv[1], "gpu") == 0 ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    if (strcmp(argv[2], "launch") == 0)
        time_launches(context, device, strtol(argv[3], NULL, 10));
    else
        for (int i = 3; i < argc; i++)
            time_build(context, argv[i]);
    return EXIT_SUCCESS;
}
