/* The OpenCL host runtime, on the default device, by way of users' kernels. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include "device/opencl/disk_cache.h"
#include "device/opencl/opencl.h"
#include "device/runtime.h"
#include "device_rig.h"

static const char SOURCE[] =
    "typedef float real;\n"
    "typedef struct { int a, b; } pair;\n"
    "kernel void scale(global real *out, global const ITEM *in, real factor, local int *room)\n"
    "{\n"
    "    room[get_local_id(0)] = in[get_global_id(0)];\n"
    "    out[get_global_id(0)] = room[get_local_id(0)] * factor + OFFSET;\n"
    "}\n"
    "kernel void odd(global pair *pairs, constant float4 *table, unsigned int n) {}\n";
static const char *const DEFINES[] = {"ITEM=short", "OFFSET=(1 - 0)"};

static void open_device(const char *cache_dir)
{
    struct device_options options = {.selection = "auto", .cache_dir = cache_dir};
    struct device_set *set;
    struct error err = {0};
    ck_assert_msg(device_set_open(&options, &set, &err) == OK, "%s", error_message(&err));
    rig_start(set);
}

static void setup(void)
{
    open_device(NULL);
}

static void teardown(void)
{
    rig_stop();
    ck_assert_int_eq(objects_alive(), 0);
}

static struct ticket *submit_build(struct user_program *program)
{
    struct job *job = rig_job();
    job_build(job, program);
    return submit(job);
}

static struct user_program *build_sample(void)
{
    struct user_program *program = user_program_new(SOURCE, DEFINES, ARRAY_LEN(DEFINES));
    assert_succeeds(submit_build(program));
    return program;
}

static struct user_kernel *find_kernel(struct user_program *program, const char *name)
{
    int index = strcmp(program->kernels[0].name, name) == 0 ? 0 : 1;
    ck_assert_str_eq(program->kernels[index].name, name);
    return &program->kernels[index];
}

static const char *signature_text(const struct user_kernel *kernel)
{
    static const char *const KINDS[] = {"input", "result", "local", "value"};
    const char *text = "";
    for (const struct user_param *p = kernel->params; p < kernel->params + kernel->n_params; p++)
        text = test_format("%s%s %s %sx%d; ", text, p->name, KINDS[p->kind],
                           p->type ? type_name(p->type) : "?", p->width);
    return text;
}

static void assert_sample_signatures(struct user_program *program)
{
    ck_assert_int_eq(program->n_kernels, 2);
    ck_assert_str_eq(signature_text(find_kernel(program, "scale")),
                     "out result f32x1; in input i16x1; factor value f32x1; room local i32x1; ");
    ck_assert_str_eq(signature_text(find_kernel(program, "odd")),
                     "pairs result ?x1; table input f32x4; n value u32x1; ");
}

struct scale_launch {
    int64_t grid, group, local_bytes;
    struct step_timing *timing;
};

/* Runs `scale` by 2 on 1, 2, 3, 4, and leaves the result in `out`. */
static struct ticket *run_scale(struct user_program *program, struct scale_launch how, float *out)
{
    static const int16_t IN[] = {1, 2, 3, 4};
    static uint64_t n_steps;
    struct user_call call = {
        find_kernel(program, "scale"), 1, {how.grid}, {how.group}, &how.local_bytes};
    struct step step = {
        .kind = STEP_USER,
        .n_slots = 2,
        .slots = (struct slot[]){{TYPE_F32, SLOT_WRITE}, {TYPE_I16, SLOT_READ}},
        .n_whole_arrays = 2,
        .whole_arrays = (int[]){0, 1},
        .n_scalars = 1,
        .scalar_types = (enum type[]){TYPE_F32},
        .user = &call,
        .id = ++n_steps,
    };
    size_t count = how.grid ? ARRAY_LEN(IN) : 0;
    struct binding bindings[] = {{buffer_new(rig.device, count * sizeof *out)},
                                 {buffer_new(rig.device, count * sizeof *IN)}};
    struct job *job = rig_job();
    job_write_copy(job, bindings[1].buffer, 0, IN, count * sizeof *IN);
    job_run(job, &step, bindings, &(union scalar){.f = 2}, how.timing);
    job_read(job, bindings[0].buffer, 0, out, count * sizeof *out, NULL);
    buffer_unref(bindings[0].buffer);
    buffer_unref(bindings[1].buffer);
    return await(submit(job));
}

static void assert_scales(struct user_program *program, struct step_timing *timing)
{
    float out[4] = {0};
    assert_succeeds(run_scale(program, (struct scale_launch){4, 2, 8, timing}, out));
    ck_assert(out[0] == 3 && out[1] == 5 && out[2] == 7 && out[3] == 9);
}

static char *random_bytes(size_t size_bytes)
{
    char *bytes = test_keep(malloc(size_bytes));
    for (size_t index = 0; index < size_bytes; index++)
        bytes[index] = (char)XXH3_64bits(&index, sizeof index);
    return bytes;
}

/* Enough to fill the staging ring and wrap it several times, on both queues. */
START_TEST(transfers_of_every_size_arrive_in_order)
{
    static const size_t SIZES[] = {1, 65536, 60001, 65521, 64000, 65535, 65537, 17, 300000};
    enum {
        TOTAL_BYTES = 6 << 20,
        SMALL_ONLY_BYTES = 4 << 20
    };
    char *data = random_bytes(TOTAL_BYTES), *back = test_keep(calloc(TOTAL_BYTES, 1));
    struct buffer *buffer = buffer_new(rig.device, TOTAL_BYTES);
    struct job *job = rig_job();
    for (size_t offset = 0, turn = 0, size; offset < TOTAL_BYTES; offset += size, turn++) {
        size = SIZES[turn % (ARRAY_LEN(SIZES) - (offset < SMALL_ONLY_BYTES))];
        size = MIN(size, TOTAL_BYTES - offset);
        job_write(job, buffer, offset, data + offset, size, NULL);
        job_read(job, buffer, offset, back + offset, size, NULL);
    }
    buffer_unref(buffer);
    assert_succeeds(submit(job));
    ck_assert(memcmp(data, back, TOTAL_BYTES) == 0);
}
END_TEST

static void hold_small_reads(void)
{
    struct tuning_changes changes = {0};
    struct error err = {0};
    ck_assert_int_eq(
        tunables_change(device_tunables(rig.device), "held_reads", GATHER_PIECES, &changes, &err),
        OK);
    device_tune(rig.device, TUNING_TUNED, &changes);
}

/* Reads awkward pieces of several buffers, and overwrites some of them just afterwards. */
static void assert_pieces_arrive(const char *data, int n_pieces)
{
    static const size_t SIZES[] = {1, 1024, 3, 16, 65, 1025, 1023};
    static const char ZEROS[2048];
    char *back = test_keep(calloc((size_t)n_pieces, sizeof ZEROS));
    struct job *job = rig_job();
    for (int i = 0; i < n_pieces; i++) {
        struct buffer *buffer = upload(data + i, sizeof ZEROS);
        job_read(job, buffer, (uint64_t)i, back + i * sizeof ZEROS, SIZES[i % ARRAY_LEN(SIZES)],
                 NULL);
        if (i == 3 || i == 30)
            job_write(job, buffer, 0, ZEROS, sizeof ZEROS, NULL);
        buffer_unref(buffer);
    }
    assert_succeeds(submit(job));
    for (int i = 0; i < n_pieces; i++) {
        size_t size = SIZES[i % ARRAY_LEN(SIZES)];
        ck_assert_mem_eq(back + i * sizeof ZEROS, data + i + i, size);
        ck_assert_mem_eq(back + i * sizeof ZEROS + size, ZEROS, sizeof ZEROS - size);
    }
}

static bool has_gathered(void)
{
    const struct compiled_program *gathered = opencl_of(rig.device->backend)->programs.by_source;
    return gathered && gathered->kernels;
}

START_TEST(held_reads_arrive_before_and_after_their_kernel_is_built)
{
    const char *data = random_bytes(4096);
    hold_small_reads();
    while (!has_gathered()) {
        assert_pieces_arrive(data, GATHER_PIECES);
        usleep(50000);
    }
    for (int n_pieces = 1; n_pieces <= 43; n_pieces += 3)
        assert_pieces_arrive(data, n_pieces);
}
END_TEST

START_TEST(a_held_read_precedes_a_kernel_that_changes_its_buffer)
{
    static const char TWICE[] = "kernel void twice(global int *x) { *x *= 2; }";
    struct user_program *program = user_program_new(TWICE, NULL, 0);
    assert_succeeds(submit_build(program));
    hold_small_reads();
    struct step step = {
        .kind = STEP_USER,
        .n_slots = 1,
        .slots = &(struct slot){TYPE_I32, SLOT_UPDATE},
        .n_whole_arrays = 1,
        .whole_arrays = (int[]){0},
        .user = &(struct user_call){program->kernels, 1, {1}, {1}},
        .id = 1,
    };
    int32_t seen[3] = {0};
    struct binding x = {upload(&(int32_t){1}, sizeof *seen)};
    struct job *job = rig_job();
    for (size_t turn = 0; turn < ARRAY_LEN(seen); turn++) {
        job_read(job, x.buffer, 0, &seen[turn], sizeof *seen, NULL);
        job_run(job, &step, &x, NULL, NULL);
    }
    buffer_unref(x.buffer);
    assert_succeeds(submit(job));
    ck_assert(seen[0] == 1 && seen[1] == 2 && seen[2] == 4);
    user_program_unref(program);
}
END_TEST

START_TEST(pinning_leaves_the_memory_as_it_is)
{
    enum {
        SIZE_BYTES = 1 << 20
    };
    char *data = random_bytes(SIZE_BYTES);
    char *shared =
        mmap(NULL, SIZE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    memcpy(shared, data, SIZE_BYTES);
    void *pinned = opencl_pin(rig.device->backend, shared, SIZE_BYTES);
    ck_assert_ptr_nonnull(pinned);
    struct buffer *buffer = upload(shared, SIZE_BYTES);
    memset(shared, 0, SIZE_BYTES);
    download(buffer, shared);
    opencl_unpin(rig.device->backend, pinned);
    ck_assert(memcmp(data, shared, SIZE_BYTES) == 0);
    buffer_unref(buffer);
    munmap(shared, SIZE_BYTES);
}
END_TEST

START_TEST(a_kernel_is_built_once_and_its_launches_are_checked)
{
    struct user_program *program = build_sample();
    assert_sample_signatures(program);
    assert_scales(program, NULL);
    float out[4];
    assert_succeeds(run_scale(program, (struct scale_launch){0, 2, 8}, out));
    assert_ends_with(run_scale(program, (struct scale_launch){4, 3, 12}, out), E_INVALID,
                     "no multiple of its group's 3");
    assert_ends_with(run_scale(program, (struct scale_launch){1 << 20, 1 << 20, 8}, out), E_LIMIT,
                     "the group of scale is 1048576");
    assert_ends_with(run_scale(program, (struct scale_launch){4, 2, INT64_MAX}, out), E_LIMIT,
                     "bytes of local memory");

    struct step_timing timing;
    uint64_t before_ns = now_ns();
    assert_scales(program, &timing);
    ck_assert(timing.kernel_launches == 1 && timing.start_ns >= before_ns);
    ck_assert_uint_le(timing.duration_ns, now_ns() - before_ns);

    user_program_unref(build_sample());
    ck_assert_uint_eq(device_stats(rig.device).kernel_compiles, 1);
    ck_assert_uint_eq(device_stats(rig.device).kernel_launches, 2);
    user_program_unref(program);
}
END_TEST

START_TEST(the_log_counts_lines_as_the_user_does)
{
    struct user_program *program =
        user_program_new("kernel void f(global int *x)\n{\n    *x = nonesuch;\n}", DEFINES, 2);
    struct ticket *ticket = submit_build(program);
    assert_ends_with(ticket, E_COMPILE, "nonesuch");
    assert_contains(ticket->message, "source:3:");
    user_program_unref(program);
}
END_TEST

static void restart_and_run(uint64_t n_compiles)
{
    teardown();
    open_device(temp_path("cache/kernels"));
    struct user_program *program = build_sample();
    assert_sample_signatures(program);
    assert_scales(program, NULL);
    user_program_unref(program);
    ck_assert_uint_eq(device_stats(rig.device).kernel_compiles, n_compiles);
    ck_assert_uint_eq(device_stats(rig.device).kernel_cache_hits, 1 - n_compiles);
}

static const char *only_file(const char *pattern)
{
    glob_t files;
    ck_assert_int_eq(glob(pattern, 0, NULL, &files), 0);
    ck_assert_uint_eq(files.gl_pathc, 1);
    const char *path = test_format("%s", files.gl_pathv[0]);
    globfree(&files);
    return path;
}

START_TEST(a_restart_compiles_only_what_is_damaged_on_disk)
{
    restart_and_run(1);
    restart_and_run(0);
    ck_assert_int_eq(truncate(only_file(temp_path("cache/kernels/*.program")), 100), 0);
    restart_and_run(1);
}
END_TEST

START_TEST(the_disk_cache_drops_the_least_recently_used)
{
    const char *folder = temp_path("cache");
    ck_assert(disk_cache_prepare(folder));
    struct disk_cache_entry entry = {0};
    text_append(&entry.binary, random_bytes(1000), 1000);
    for (uint64_t key = 1; key <= 2; key++) {
        disk_cache_store(folder, (XXH128_hash_t){key}, &entry);
        const char *path = only_file(test_format("%s/*%d.program", folder, (int)key));
        ck_assert_int_eq(utime(path, &(struct utimbuf){(time_t)key, (time_t)key}), 0);
    }
    disk_cache_entry_fini(&entry);
    const char *bystander = temp_file("cache/notes", random_bytes(2000), 2000);

    ck_assert(disk_cache_load(folder, (XXH128_hash_t){1}, &entry));
    ck_assert_mem_eq(entry.binary.data, random_bytes(1000), 1000);
    disk_cache_entry_fini(&entry);
    disk_cache_trim(folder, 1500);
    assert_contains(only_file(temp_path("cache/*.program")), "1.program");
    ck_assert_int_eq(access(bystander, F_OK), 0);
}
END_TEST

START_TEST(asking_for_a_gpu_never_gives_another_device)
{
    struct device_set *set;
    struct error err = {0};
    if (device_set_open(&(struct device_options){"gpu"}, &set, &err) == OK)
        ck_assert_int_eq(device_info(device_set_at(set, device_set_count(set) - 1))->kind,
                         DEVICE_GPU);
    else
        assert_contains(error_message(&err), "found no GPU");
    error_clear(&err);
    device_set_close(set);
}
END_TEST

/* Oclgrind's driver plays NVIDIA's. The dynamic linker reads its path only at the start, so this
 * program runs again for the case that follows. */
START_TEST(an_unregistered_nvidia_driver_joins_the_others)
{
    static const char STAND_IN[] = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
    if (access(STAND_IN, R_OK) != 0 || getenv("OCL_ICD_VENDORS") || getenv("LD_PRELOAD") ||
        access("/dev/nvidiactl", F_OK) == 0) {
        fprintf(stderr, "skipped: needs Oclgrind, the system's own drivers and no NVIDIA card\n");
        return;
    }
    ck_assert_int_eq(symlink(STAND_IN, temp_path("libnvidia-opencl.so.1")), 0);
    setenv("LD_LIBRARY_PATH", temp_path(""), 1);
    setenv("CK_RUN_CASE", "listing", 1);
    if (_i == 1) /* as some container images do, though only one of the loaders reads it */
        setenv("OCL_ICD_FILENAMES", "libnvidia-opencl.so.1", 1);
    struct outcome outcome = program_run(ARGS("/proc/self/exe"), NULL);
    assert_contains(outcome.out, "cpu1");
    assert_contains(outcome.out, "Oclgrind");
    ck_assert_ptr_null(strstr(outcome.out, "cpu2"));
    ck_assert_int_eq(outcome.status, 0);
}
END_TEST

START_TEST(gpus_come_first_and_oclgrind_is_none)
{
    open_device(NULL);
    enum device_kind previous = DEVICE_GPU;
    for (int index = 0; index < device_set_count(rig.set); index++) {
        const struct device_info *info = device_info(device_set_at(rig.set, index));
        printf("%s: %s\n", info->name, info->model);
        ck_assert_int_ge(info->kind, previous);
        ck_assert(info->kind == DEVICE_CPU || !strstr(info->model, "Oclgrind"));
        previous = info->kind;
    }
    fflush(stdout);
    teardown();
}
END_TEST

START_TEST(cpu_threads_bounds_the_compute_units)
{
    struct device_set *set;
    struct error err = {0};
    ck_assert_int_eq(device_set_open(&(struct device_options){"cpu", 1}, &set, &err), OK);
    ck_assert_str_eq(device_info(device_set_at(set, 0))->name, "cpu0");
    ck_assert_int_eq(device_info(device_set_at(set, 0))->compute_units, 1);
    device_set_close(set);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("opencl");
    TCase *device = tcase_create("device");
    tcase_add_checked_fixture(device, setup, teardown);
    tcase_set_timeout(device, 120);
    tcase_add_test(device, transfers_of_every_size_arrive_in_order);
    tcase_add_test(device, held_reads_arrive_before_and_after_their_kernel_is_built);
    tcase_add_test(device, a_held_read_precedes_a_kernel_that_changes_its_buffer);
    tcase_add_test(device, pinning_leaves_the_memory_as_it_is);
    tcase_add_test(device, a_kernel_is_built_once_and_its_launches_are_checked);
    tcase_add_test(device, the_log_counts_lines_as_the_user_does);
    tcase_add_test(device, a_restart_compiles_only_what_is_damaged_on_disk);
    suite_add_tcase(suite, device);

    TCase *setting_up = tcase_create("setting up");
    tcase_set_timeout(setting_up, 60);
    tcase_add_test(setting_up, the_disk_cache_drops_the_least_recently_used);
    tcase_add_test(setting_up, asking_for_a_gpu_never_gives_another_device);
    tcase_add_test(setting_up, cpu_threads_bounds_the_compute_units);
    tcase_add_loop_test(setting_up, an_unregistered_nvidia_driver_joins_the_others, 0, 2);
    suite_add_tcase(suite, setting_up);

    TCase *listing = tcase_create("listing");
    tcase_set_timeout(listing, 60);
    tcase_add_test(listing, gpus_come_first_and_oclgrind_is_none);
    suite_add_tcase(suite, listing);
    return suite;
}
