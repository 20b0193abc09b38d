#include "device/opencl/compile.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device/opencl/disk_cache.h"
#include "device/opencl/opencl.h"
#include "device/opencl/signature.h"

enum {
    LOG_MAX_BYTES = 16 << 10,
    LOCK_PATIENCE_MS = 30000,
    MAX_LOADED_KERNELS = 32,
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

static enum status load_binary(struct opencl *cl, const struct compilation *compilation,
                               const struct text *binary, cl_program *program, struct error *err)
{
    const unsigned char *bytes = (const unsigned char *)binary->data;
    cl_int code;
    *program = object_counted(
        clCreateProgramWithBinary(cl->context, 1, &cl->id, &binary->length, &bytes, NULL, &code));
    return build(cl, code, text_string(&compilation->options), program, err);
}

bool program_read_binary(cl_program program, struct text *binary)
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

/* One program on its way through the caches. */
struct cache_visit {
    struct opencl *cl;
    const struct compilation *compilation;
    const struct build_task *task;
    XXH128_hash_t key;
    int lock_fd;
    struct disk_cache_entry own, shared; /* the space's entry, and that of all spaces */
    bool has_own, has_shared;
    bool is_changed; /* `own` has more than its file */
};

/* Another engine that is building a general program will soon have stored it. */
static struct cache_visit begin_visit(struct opencl *cl, const struct compilation *compilation,
                                      const struct build_task *task)
{
    struct cache_visit visit = {cl, compilation, task, disk_key(cl, compilation), -1};
    const char *shared_dir = compilation->is_users ? NULL : cl->shared_cache_dir;
    for (int waited_ms = 0; shared_dir && task->shares && waited_ms < LOCK_PATIENCE_MS;
         waited_ms += BUILD_POLL_MS) {
        if (cl->builds.is_closing || disk_cache_try_lock(shared_dir, visit.key, &visit.lock_fd))
            break;
        poll(NULL, 0, BUILD_POLL_MS);
    }
    visit.has_own = cl->cache_dir && disk_cache_load(cl->cache_dir, visit.key, &visit.own);
    visit.has_shared = shared_dir && disk_cache_load(shared_dir, visit.key, &visit.shared);
    return visit;
}

static void end_visit(struct cache_visit *visit)
{
    if (visit->lock_fd >= 0)
        close(visit->lock_fd);
    disk_cache_entry_fini(&visit->own);
    disk_cache_entry_fini(&visit->shared);
}

/* Asked for a binary, PoCL makes code for every kernel and any group size, which it then never
 * runs. It has a cache of its own, so a space's records only that the program is there. */
static bool driver_caches(const struct cache_visit *visit)
{
    return visit->cl->facts.vendor == VENDOR_POCL && !visit->compilation->is_users;
}

/* A binary that the driver refuses is only a miss. PoCL unpacks one into its cache, with the
 * variants that it holds. */
static cl_program load_entry(struct cache_visit *visit, const struct disk_cache_entry *entry)
{
    const struct compilation *compilation = visit->compilation;
    cl_program program = NULL;
    struct error ignored = {0};
    if (entry->binary.length > 0)
        load_binary(visit->cl, compilation, &entry->binary, &program, &ignored);
    else if (driver_caches(visit))
        compile_source(visit->cl, &compilation->source, text_string(&compilation->options),
                       &program, &ignored);
    error_clear(&ignored);
    return program;
}

static cl_program load_shared(struct cache_visit *visit)
{
    cl_program program = visit->has_shared ? load_entry(visit, &visit->shared) : NULL;
    visit->has_shared = program != NULL;
    if (program)
        variants_merge(&visit->own.variants, &visit->shared.variants);
    return program;
}

static bool get_binary(const struct cache_visit *visit, cl_program program, struct text *binary)
{
    if (visit->cl->builds.prepares_variants)
        return builder_make_binary(visit->task->builder, visit->compilation, binary);
    return program_read_binary(program, binary);
}

static enum status edit_and_reload(struct cache_visit *visit, cl_program *program,
                                   struct error *err)
{
    struct text *binary = &visit->own.binary;
    if (!program_read_binary(*program, binary) || !visit->compilation->edit_binary(binary) ||
        binary->failed)
        return FAIL(err, E_COMPILE, "cannot rewrite the kernel that %s compiled",
                    visit->cl->backend.info.name);
    release_program(*program);
    return load_binary(visit->cl, visit->compilation, binary, program, err);
}

/* NULL if there is no builder for it, or the builder fails. PoCL's compiler holds up no launch
 * until it comes to a variant, so its builders have only those to do. */
static cl_program build_elsewhere(struct cache_visit *visit)
{
    const struct compilation *compilation = visit->compilation;
    const struct builds *builds = &visit->cl->builds;
    struct builder *builder = visit->task->builder;
    struct text *binary = &visit->own.binary;
    if (!builds->builder_path || builds->prepares_variants || compilation->is_users ||
        !builder_make_binary(builder, compilation, binary))
        return NULL;
    if (compilation->edit_binary && (!compilation->edit_binary(binary) || binary->failed ||
                                     !builder_assemble(builder, compilation, binary)))
        return NULL;
    return load_entry(visit, &visit->own);
}

static enum status build_from_source(struct cache_visit *visit, struct compilation *compilation,
                                     struct error *err)
{
    struct opencl *cl = visit->cl;
    cl->backend.kernel_compiles++;
    disk_cache_entry_fini(&visit->own);
    visit->is_changed = true;
    compilation->built = build_elsewhere(visit);
    if (compilation->built)
        return OK;
    if (cl->builds.is_closing)
        return FAIL(err, E_CANCELLED, "the device is closing");
    text_reset(&visit->own.binary);
    TRY(compile_source(cl, &compilation->source, text_string(&compilation->options),
                       &compilation->built, err));
    if (compilation->is_users)
        TRY(signatures_pack(cl, compilation, &visit->own.signatures, err));
    if (compilation->edit_binary)
        return edit_and_reload(visit, &compilation->built, err);
    if (cl->cache_dir && !driver_caches(visit))
        get_binary(visit, compilation->built, &visit->own.binary);
    return OK;
}

/* One that a builder fails at is left to the kernel's first launch. */
static void prepare_variants(struct cache_visit *visit)
{
    struct text *prepared = &visit->own.variants, all = {0};
    variants_merge(&all, prepared);
    size_t known_bytes = all.length;
    variants_merge(&all, &visit->task->variants);
    struct kernel_variant variant;
    for (char *cursor = all.length > known_bytes ? all.data + known_bytes : NULL;
         cursor && variants_next(&cursor, &variant);)
        if (builder_prepare(visit->task->builder, visit->compilation, &variant))
            visit->is_changed |= variants_place(prepared, &variant) > 0;
    text_fini(&all);
}

static bool share(struct cache_visit *visit)
{
    struct disk_cache_entry *own = &visit->own;
    const char *folder = visit->cl->shared_cache_dir;
    bool is_there = visit->has_shared && visit->shared.variants.length == own->variants.length;
    if (!visit->task->shares || !folder || is_there)
        return false;
    if (own->binary.length == 0 && !get_binary(visit, visit->compilation->built, &own->binary))
        return false;
    disk_cache_store(folder, visit->key, own);
    return true;
}

/* NVIDIA's driver takes milliseconds to load a kernel when it is first looked at, which would
 * otherwise be in a step's launch. */
static void load_kernels(const struct opencl *cl, cl_program program)
{
    cl_kernel kernels[MAX_LOADED_KERNELS];
    cl_uint count = 0;
    if (clCreateKernelsInProgram(program, MAX_LOADED_KERNELS, kernels, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count; i++) {
        size_t size;
        clGetKernelWorkGroupInfo(kernels[i], cl->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size,
                                 NULL);
        clReleaseKernel(kernels[i]);
    }
}

static void finish_task(struct cache_visit *visit)
{
    prepare_variants(visit);
    bool is_loadable = driver_caches(visit) || visit->own.binary.length > 0;
    if (!share(visit) && visit->is_changed && is_loadable && visit->cl->cache_dir)
        disk_cache_store(visit->cl->cache_dir, visit->key, &visit->own);
}

enum status compilation_run(struct opencl *cl, struct compilation *compilation,
                            const struct build_task *task, struct error *err)
{
    struct cache_visit visit = begin_visit(cl, compilation, task);
    compilation->built = load_shared(&visit);
    if (!compilation->built && visit.has_own)
        compilation->built = load_entry(&visit, &visit.own);
    cl->backend.kernel_cache_hits += compilation->built != NULL;
    enum status status = compilation->built ? OK : build_from_source(&visit, compilation, err);
    if (status == OK) {
        if (cl->facts.vendor == VENDOR_NVIDIA)
            load_kernels(cl, compilation->built);
        finish_task(&visit);
        compilation->signatures = visit.own.signatures;
        visit.own.signatures = (struct text){0};
    } else {
        release_program(compilation->built);
        compilation->built = NULL;
    }
    end_visit(&visit);
    return status;
}

void compilation_extend(struct opencl *cl, const struct compilation *compilation,
                        const struct build_task *task)
{
    struct cache_visit visit = begin_visit(cl, compilation, task);
    release_program(load_shared(&visit));
    finish_task(&visit);
    end_visit(&visit);
}

void compilation_fini(struct compilation *compilation)
{
    release_program(compilation->built);
    text_fini(&compilation->source);
    text_fini(&compilation->options);
    text_fini(&compilation->signatures);
}
