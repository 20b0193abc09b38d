#include "device/opencl/compile.h"

#include <stdlib.h>
#include <string.h>

#include "device/opencl/disk_cache.h"
#include "device/opencl/opencl.h"
#include "device/opencl/signature.h"

enum {
    LOG_MAX_BYTES = 16 << 10
};

XXH128_hash_t compilation_digest(const struct compilation *compilation)
{
    const struct text *source = &compilation->source, *options = &compilation->options;
    uint64_t flags = (compilation->edit_binary ? 2 : 0) | compilation->is_users;
    return XXH3_128bits_withSeed(source->data, source->length,
                                 XXH3_64bits_withSeed(options->data, options->length, flags));
}

/* Our version stands for the form of the signatures and for what edit_binary does. */
static XXH128_hash_t disk_key(const struct opencl *cl, const struct compilation *compilation)
{
    const struct device_info *info = &cl->backend.info;
    const char *parts[] = {GPUC_VERSION_TEXT, info->model, info->driver};
    uint64_t seed = 0;
    for (size_t index = 0; index < ARRAY_LEN(parts); index++)
        seed = XXH3_64bits_withSeed(parts[index], strlen(parts[index]), seed);
    XXH128_hash_t digest = compilation_digest(compilation);
    return XXH3_128bits_withSeed(&digest, sizeof digest, seed);
}

static enum status fail_with_log(struct opencl *cl, cl_program program, struct error *err)
{
    size_t size_bytes = 0;
    clGetProgramBuildInfo(program, cl->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size_bytes);
    char *log = calloc(size_bytes + 1, 1);
    if (!log)
        return FAIL_MEMORY(err);
    clGetProgramBuildInfo(program, cl->id, CL_PROGRAM_BUILD_LOG, size_bytes, log, NULL);
    size_t length = strnlen(log, LOG_MAX_BYTES);
    while (length > 0 && log[length - 1] == '\n')
        length--;
    const struct device_info *info = &cl->backend.info; /* has no name during its self-test */
    error_set(err, E_COMPILE, "the kernel does not compile for %s:\n%.*s",
              *info->name ? info->name : info->model, (int)length, log);
    free(log);
    return E_COMPILE;
}

/* `code` is from the program's creation. Releases the program if it fails. */
static enum status build(struct opencl *cl, cl_int code, const char *options, cl_program *program,
                         struct error *err)
{
    if (code == CL_SUCCESS)
        code = clBuildProgram(*program, 1, &cl->id, options, NULL, NULL);
    if (code == CL_SUCCESS)
        return OK;
    /* NVIDIA gives the second when its assembler refuses what its compiler made. */
    enum status status = *program && (code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BINARY)
                             ? fail_with_log(cl, *program, err)
                             : opencl_check(cl, code, "build a program", err);
    release_program(*program);
    *program = NULL;
    return status;
}

enum status compile_source(struct opencl *cl, const struct text *source, const char *options,
                           cl_program *program, struct error *err)
{
    const char *text = text_string(source);
    cl_int code;
    *program = object_counted(clCreateProgramWithSource(cl->context, 1, &text, NULL, &code));
    return build(cl, code, options, program, err);
}

static enum status load_binary(struct opencl *cl, struct compilation *compilation,
                               const struct text *binary, struct error *err)
{
    const unsigned char *bytes = (const unsigned char *)binary->data;
    cl_int code;
    compilation->built = object_counted(
        clCreateProgramWithBinary(cl->context, 1, &cl->id, &binary->length, &bytes, NULL, &code));
    return build(cl, code, text_string(&compilation->options), &compilation->built, err);
}

static bool read_binary(cl_program program, struct text *binary)
{
    size_t size_bytes = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size_bytes, &size_bytes, NULL);
    char *bytes = size_bytes ? malloc(size_bytes) : NULL;
    if (bytes &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL) == CL_SUCCESS)
        text_append(binary, bytes, size_bytes);
    free(bytes);
    return binary->length > 0 && !binary->failed;
}

static void discard_built(struct compilation *compilation)
{
    release_program(compilation->built);
    compilation->built = NULL;
}

static enum status edit_and_reload(struct opencl *cl, struct compilation *compilation,
                                   struct text *binary, struct error *err)
{
    if (!read_binary(compilation->built, binary) || !compilation->edit_binary(binary) ||
        binary->failed)
        return FAIL(err, E_COMPILE, "cannot rewrite the kernel that %s compiled",
                    cl->backend.info.name);
    discard_built(compilation);
    return load_binary(cl, compilation, binary, err);
}

/* Asked for a binary, PoCL makes code for every kernel and any group size, which it then never
 * runs, and that delays the first launch. It has a cache of its own, so ours records only that
 * the program is there. */
static bool driver_caches(const struct opencl *cl, const struct compilation *compilation)
{
    return cl->facts.vendor == VENDOR_POCL && !compilation->is_users;
}

static enum status build_from_source(struct opencl *cl, struct compilation *compilation,
                                     struct disk_cache_entry *entry, struct error *err)
{
    cl->backend.kernel_compiles++;
    TRY(compile_source(cl, &compilation->source, text_string(&compilation->options),
                       &compilation->built, err));
    if (compilation->is_users)
        TRY(signatures_pack(cl, compilation, &entry->signatures, err));
    if (compilation->edit_binary)
        TRY(edit_and_reload(cl, compilation, &entry->binary, err));
    if (cl->cache_dir && (compilation->edit_binary || driver_caches(cl, compilation) ||
                          read_binary(compilation->built, &entry->binary)))
        disk_cache_store(cl->cache_dir, disk_key(cl, compilation), entry);
    return OK;
}

/* A binary that the driver refuses is only a miss. */
static bool load_from_disk(struct opencl *cl, struct compilation *compilation,
                           struct disk_cache_entry *entry)
{
    if (!cl->cache_dir || !disk_cache_load(cl->cache_dir, disk_key(cl, compilation), entry))
        return false;
    struct error ignored = {0};
    enum status status =
        driver_caches(cl, compilation)
            ? compile_source(cl, &compilation->source, text_string(&compilation->options),
                             &compilation->built, &ignored)
            : load_binary(cl, compilation, &entry->binary, &ignored);
    bool loaded = status == OK;
    error_clear(&ignored);
    if (loaded)
        cl->backend.kernel_cache_hits++;
    else
        disk_cache_entry_fini(entry);
    return loaded;
}

enum status compilation_run(struct opencl *cl, struct compilation *compilation, struct error *err)
{
    struct disk_cache_entry entry = {0};
    enum status status = OK;
    if (!load_from_disk(cl, compilation, &entry))
        status = build_from_source(cl, compilation, &entry, err);
    if (status == OK) {
        compilation->signatures = entry.signatures;
        entry.signatures = (struct text){0};
    } else {
        discard_built(compilation);
    }
    disk_cache_entry_fini(&entry);
    return status;
}

void compilation_fini(struct compilation *compilation)
{
    discard_built(compilation);
    text_fini(&compilation->source);
    text_fini(&compilation->options);
    text_fini(&compilation->signatures);
}
