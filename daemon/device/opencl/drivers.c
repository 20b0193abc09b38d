/* Loads OpenCL drivers through the ICD loader, before any other thread runs. Drivers and the
 * loader take their settings from the environment, where the user's own always win.
 *
 * Containers often have NVIDIA's driver without the .icd file that registers it. The loader is
 * then shown a temporary folder with the system's files and one more: the only way that both
 * ocl-icd and the Khronos loader understand. */
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "device/opencl/disk_cache.h"
#include "device/opencl/opencl.h"

#define SYSTEM_ICD_FILES "/etc/OpenCL/vendors/*.icd"
#define NVIDIA_DRIVER "libnvidia-opencl.so.1"

/* Where container runtimes and WSL put the driver, off the dynamic linker's path. */
static const char *const NVIDIA_FOLDERS[] = {
    "/usr/local/nvidia/lib64",
    "/usr/local/nvidia/lib",
    "/usr/lib/wsl/lib",
};

/* What the driver opens by name, which succeeds for a library that is already loaded. */
static const char *const NVIDIA_COMPANIONS[] = {
    "libcuda.so.1",
    "libnvidia-nvvm.so.4",
    "libnvidia-ptxjitcompiler.so.1",
};

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static bool load_library(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return join(path, folder, name) && dlopen(path, RTLD_LAZY);
}

static bool load_nvidia_driver(void)
{
    if (dlopen(NVIDIA_DRIVER, RTLD_LAZY))
        return true;
    for (size_t folder = 0; folder < ARRAY_LEN(NVIDIA_FOLDERS); folder++) {
        if (!load_library(NVIDIA_FOLDERS[folder], NVIDIA_DRIVER))
            continue;
        for (size_t index = 0; index < ARRAY_LEN(NVIDIA_COMPANIONS); index++)
            load_library(NVIDIA_FOLDERS[folder], NVIDIA_COMPANIONS[index]);
        return true;
    }
    return false;
}

static bool registers_nvidia(const char *icd_path)
{
    char line[PATH_MAX];
    FILE *file = fopen(icd_path, "re");
    if (!file)
        return false;
    bool found = fgets(line, sizeof line, file) && strstr(line, "libnvidia-opencl");
    fclose(file);
    return found;
}

static bool fill_vendors_folder(const char *folder, const glob_t *system_files)
{
    char path[PATH_MAX];
    for (size_t index = 0; index < system_files->gl_pathc; index++) {
        const char *target = system_files->gl_pathv[index];
        if (!join(path, folder, strrchr(target, '/') + 1) || symlink(target, path) != 0)
            return false;
    }
    FILE *file = join(path, folder, "gpuc-nvidia.icd") ? fopen(path, "wxe") : NULL;
    if (!file)
        return false;
    fputs(NVIDIA_DRIVER "\n", file);
    return fclose(file) == 0;
}

static void remove_vendors_folder(const char *folder)
{
    char pattern[PATH_MAX];
    glob_t files = {0};
    if (join(pattern, folder, "*.icd"))
        glob(pattern, 0, NULL, &files);
    for (size_t index = 0; index < files.gl_pathc; index++)
        unlink(files.gl_pathv[index]);
    globfree(&files);
    rmdir(folder);
}

/* The loader reads its folder once, during this call. */
static void start_loader_with_nvidia(const glob_t *system_files)
{
    char folder[PATH_MAX], with_slash[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    bool made =
        join(folder, parent && *parent ? parent : "/tmp", "gpuc-vendors-XXXXXX") && mkdtemp(folder);
    if (made && fill_vendors_folder(folder, system_files) && join(with_slash, folder, "") &&
        setenv("OCL_ICD_VENDORS", with_slash, 1) == 0) {
        cl_uint count;
        clGetPlatformIDs(0, NULL, &count);
        unsetenv("OCL_ICD_VENDORS");
    } else {
        log_warning("cannot register " NVIDIA_DRIVER " in %s: %s", folder, strerror(errno));
    }
    if (made)
        remove_vendors_folder(folder);
}

/* OCL_ICD_FILENAMES is no reason to stop: ocl-icd ignores it, and the Khronos loader adds its
 * drivers to the folder's, each once. */
static void find_unregistered_nvidia(void)
{
    if (getenv("OCL_ICD_VENDORS") || getenv("OPENCL_VENDOR_PATH") || !load_nvidia_driver())
        return;
    glob_t system_files = {0};
    glob(SYSTEM_ICD_FILES, 0, NULL, &system_files);
    bool is_registered = false;
    for (size_t index = 0; index < system_files.gl_pathc; index++)
        is_registered |= registers_nvidia(system_files.gl_pathv[index]);
    if (!is_registered)
        start_loader_with_nvidia(&system_files);
    globfree(&system_files);
}

static void configure_pocl(const struct device_options *options)
{
    if (options->cpu_threads > 0) {
        char count[16];
        snprintf(count, sizeof count, "%d", options->cpu_threads);
        setenv("POCL_MAX_PTHREAD_COUNT", count, 1);
        setenv("POCL_CPU_MAX_CU_COUNT", count, 1); /* its name from PoCL 4 on */
    }
    /* Without a folder that it can write, PoCL reports no device. */
    char path[PATH_MAX];
    if (options->cache_dir && join(path, options->cache_dir, "pocl") && disk_cache_prepare(path))
        setenv("POCL_CACHE_DIR", path, 0);
}

/* The driver's own cache holds compiled kernels too, and by default is one for all spaces. */
static void configure_nvidia(const struct device_options *options)
{
    char path[PATH_MAX];
    if (options->cache_dir && join(path, options->cache_dir, "nvidia") && disk_cache_prepare(path))
        setenv("CUDA_CACHE_PATH", path, 0);
}

int drivers_load(const struct device_options *options, cl_platform_id *platforms, int capacity)
{
    configure_pocl(options);
    if (strcmp(options->selection, "cpu") != 0) {
        configure_nvidia(options);
        find_unregistered_nvidia();
    }
    cl_uint count = 0;
    if (clGetPlatformIDs((cl_uint)capacity, platforms, &count) != CL_SUCCESS)
        return 0;
    return MIN((int)count, capacity);
}
