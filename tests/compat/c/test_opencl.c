/* Users' kernels and tuning, which the mock lacks, on an OpenCL CPU device. */
#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "harness.h"

static bool start_on_cpu(void)
{
    if (daemon_try_start("cpu"))
        return true;
    puts("SKIP there is no OpenCL CPU device");
    return false;
}

static const gpuc_setting *setting_named(const gpuc_tuning *tuning, const char *name)
{
    size_t i = 0;
    while (i < tuning->n_settings && strcmp(tuning->settings[i].name, name) != 0)
        i++;
    ck_assert_msg(i < tuning->n_settings, "the setting %s is gone", name);
    return &tuning->settings[i];
}

START_TEST(kernels_are_registered_and_called)
{
    if (!start_on_cpu())
        return;
    const char *source =
        "kernel void scale(global int *y, int a) { y[get_global_id(0)] *= a * K; }";
    gpuc_kernel_options options = {sizeof(options), (const char *[]){"K=3"}, 1};
    gpuc_value *kernels;
    size_t n_kernels;
    assert_status(gpuc_kernel_register(conn, source, NULL, NULL, NULL, &err), GPUC_E_COMPILE);
    assert_ok(gpuc_kernel_register(conn, source, &options, &kernels, &n_kernels, &err));
    ck_assert(n_kernels == 1 && kernels->kind == GPUC_KERNEL);
    ck_assert_str_eq(kernels->name, "scale");
    gpuc_list_free(kernels);
    assert_answer("scale(ones(3, i32), a=2, grid=2, group=[1])", "i32[3] 6 6 1");
}
END_TEST

START_TEST(a_saved_kernel_runs)
{
    fixture_copy("saved/state", "state");
    if (!start_on_cpu())
        return;
    assert_answer("axpy(ones(2), [[1, 2], [3, 4]], local(n=4), 0.5)", "f32[2] 102.5 104.5");
}
END_TEST

START_TEST(settings_keep_their_names_and_are_saved)
{
    if (!start_on_cpu())
        return;
    assert_status(gpuc_tuning_set(conn, NULL, &(gpuc_setting){"absent", 1}, 1, 0, &err),
                  GPUC_E_NOT_FOUND);
    assert_ok(gpuc_tuning_set(conn, "cpu0", &(gpuc_setting){"map_loads", 2}, 1,
                              GPUC_TUNING_RESET | GPUC_TUNING_SAVE, &err));
    daemon_stop();
    ck_assert(daemon_try_start("cpu"));
    gpuc_tuning *tuning;
    assert_ok(gpuc_tuning_get(conn, NULL, &tuning, &err));
    const gpuc_setting *setting = setting_named(tuning, "map_loads");
    ck_assert(setting->value == 2 && setting->lowest <= 2 && setting->highest >= 2);
    ck_assert_str_eq(setting->source, "tuned");
    FILE *file = fixture_open("c/settings.txt");
    for (char name[64]; fscanf(file, "%63s", name) == 1;)
        ck_assert_str_ne(setting_named(tuning, name)->source, "");
    fclose(file);
    gpuc_list_free(tuning);
}
END_TEST

/* A tuning file is for one model, so this machine's takes the place of the one that wrote it. */
static void install_tuning_file(const char *model)
{
    char path[512], line[256];
    snprintf(path, sizeof(path), "state/tuning/%s", model);
    for (char *at = path + strlen("state/tuning/"); *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '-';
    mkdir("state/tuning", 0700);
    FILE *in = fixture_open("saved/tuning-file"), *out = fopen(path, "we");
    ck_assert_ptr_nonnull(out);
    while (fgets(line, sizeof(line), in)) {
        if (strncmp(line, "model ", strlen("model ")) == 0)
            fprintf(out, "model %s\n", model);
        else
            fputs(line, out);
    }
    fclose(in);
    fclose(out);
}

/* Tuned values belong to a release's kernels, so another release may ignore them if it says why. */
START_TEST(a_tuning_file_is_read)
{
    if (!start_on_cpu())
        return;
    gpuc_device *devices;
    size_t n_devices;
    assert_ok(gpuc_device_list(conn, &devices, &n_devices, &err));
    daemon_stop();
    install_tuning_file(devices->model);
    gpuc_list_free(devices);

    ck_assert(daemon_try_start("cpu"));
    gpuc_tuning *tuning;
    assert_ok(gpuc_tuning_get(conn, NULL, &tuning, &err));
    const gpuc_setting *setting = setting_named(tuning, "map_loads");
    if (*tuning->problem)
        ck_assert_msg(strcmp(gpuc_version(), "0.1.0") != 0, "%s", tuning->problem);
    else
        ck_assert(setting->value == 2 && strcmp(setting->source, "tuned") == 0);
    gpuc_list_free(tuning);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, kernels_are_registered_and_called);
    tcase_add_test(tests, a_saved_kernel_runs);
    tcase_add_test(tests, settings_keep_their_names_and_are_saved);
    tcase_add_test(tests, a_tuning_file_is_read);
}
