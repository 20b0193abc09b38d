/* doctor: examines the machine, then proves each of the daemon's devices by computing on it. */
#include <inttypes.h>

#include "cli/commands/commands.h"
#include "cli/doctor/lacks.h"
#include "cli/doctor/probe.h"
#include "cli/output/json.h"
#include "formats/element.h"

enum {
    TEST_LENGTH = 1000
};

static gpuc_status check_sum(gpuc_job *job, uint64_t expected, struct failure *err)
{
    gpuc_value *value;
    TRY(gpuc_job_download(job, 0, NULL, &value, &err->library));
    uint64_t sum = element_load(value->arrays->data, gpuc_type_size(value->arrays->type), 0);
    gpuc_value_free(value);
    if (sum != expected)
        return FAIL(err, GPUC_E_DEVICE, "a sum came to %" PRIu64 ", not %" PRIu64, sum, expected);
    return GPUC_OK;
}

/* The data is uploaded, so that nothing but the device can work out the answer. */
static gpuc_status test_device(struct cli *cli, const char *device, struct failure *err)
{
    int32_t data[TEST_LENGTH];
    uint64_t expected = 0;
    for (int32_t i = 0; i < TEST_LENGTH; i++) {
        data[i] = i;
        expected += (uint64_t)i * (uint64_t)i;
    }
    gpuc_array array = {.type = GPUC_I32, .rank = 1, .shape = {TEST_LENGTH}, .data = data};
    gpuc_value value = {.kind = GPUC_ARRAY, .n_arrays = 1, .arrays = &array};
    gpuc_transfer_options transfer = {.size = sizeof(transfer), .device = device};
    gpuc_arg arg = gpuc_arg_handle("x", 0);
    TRY(gpuc_upload(cli->conn, &value, &transfer, &arg.as.handle, &err->library));
    gpuc_request request = {
        .size = sizeof(request), .text = "sum(x * x)", .args = &arg, .n_args = 1};
    gpuc_job *job = NULL;
    gpuc_status status = cli_request(cli, &request, &job, err);
    if (status == GPUC_OK)
        status = check_sum(job, expected, err);
    gpuc_job_free(job);
    gpuc_release(cli->conn, arg.as.handle, NULL);
    return status;
}

static bool examine_device(struct cli *cli, const struct doctor_report *report,
                           const gpuc_device *device)
{
    struct failure failure = {0};
    bool works = test_device(cli, device->name, &failure) == GPUC_OK;
    if (!works)
        doctor_report_add(report, SEVERITY_FAILED, NULL, "%s (%s) cannot run a kernel: %s",
                          device->name, device->model, failure_message(&failure));
    else if (strcmp(device->kind, "mock") == 0)
        doctor_report_add(report, SEVERITY_WARNING, NULL,
                          "%s works, but is a mock and no real device", device->name);
    else
        doctor_report_add(report, SEVERITY_OK, NULL, "%s (%s) ran a kernel correctly", device->name,
                          device->model);
    failure_clear(&failure);
    for (const struct lack *lack = all_lacks; lack->bit; lack++)
        if (device->lacks & lack->bit)
            doctor_report_add(report, SEVERITY_WARNING, lack->consequence, "%s lacks %s",
                              device->name, lack->phrase);
    return works;
}

/* The daemon lists a GPU behind the CPU only if it is no full device. */
static void examine_default(const struct doctor_report *report, const gpuc_device *devices,
                            const gpuc_device *gpu)
{
    if (gpu != devices)
        doctor_report_add(report, SEVERITY_WARNING,
                          "To put them on the GPU, set device = gpu in gpucd.conf and run: gpucli "
                          "stop. For one array, use gpucli put --on gpu.",
                          "new arrays go to %s, since %s cannot run everything", devices->name,
                          gpu->name);
}

static gpuc_status examine_rejected(struct cli *cli, const struct doctor_report *report,
                                    size_t *n_rejected, struct failure *err)
{
    gpuc_rejected_device *rejected;
    TRY(gpuc_rejected_device_list(cli->conn, &rejected, n_rejected, &err->library));
    for (size_t i = 0; i < *n_rejected; i++)
        doctor_report_add(report, SEVERITY_WARNING,
                          "Install another version of its driver, or its maker's own; then run: "
                          "gpucli stop.",
                          "%s (driver %s) is not used: %s", rejected[i].model, rejected[i].driver,
                          rejected[i].reason);
    gpuc_list_free(rejected);
    return GPUC_OK;
}

static gpuc_status examine_devices(struct cli *cli, const struct doctor_report *report,
                                   const gpuc_device *devices, size_t n_devices,
                                   struct failure *err)
{
    size_t n_failed = 0, n_rejected;
    const gpuc_device *first_gpu = NULL;
    doctor_report_add(report, SEVERITY_OK, NULL, "a daemon answers at %s",
                      gpuc_socket_path(cli->conn));
    for (size_t i = 0; i < n_devices; i++) {
        n_failed += !examine_device(cli, report, &devices[i]);
        if (!first_gpu && strcmp(devices[i].kind, "gpu") == 0)
            first_gpu = &devices[i];
    }
    TRY(examine_rejected(cli, report, &n_rejected, err));
    if (first_gpu)
        examine_default(report, devices, first_gpu);
    else if (n_rejected == 0 && report->n_ready_cards > 0)
        doctor_report_add(
            report, SEVERITY_WARNING,
            "If it was started before the driver was installed, or with another --device, "
            "run: gpucli stop. Otherwise gpucd --device gpu says why.",
            "the daemon has no GPU, though a card has its drivers");
    if (n_failed > 0)
        return FAIL(err, GPUC_E_DEVICE, "%zu of %zu devices failed", n_failed, n_devices);
    return GPUC_OK;
}

static gpuc_status examine_daemon(struct cli *cli, const struct doctor_report *report,
                                  struct failure *err)
{
    gpuc_device *devices = NULL;
    size_t n_devices = 0;
    gpuc_status status = cli_connect(cli, err);
    if (status == GPUC_OK)
        status = gpuc_device_list(cli->conn, &devices, &n_devices, &err->library);
    if (status == GPUC_OK)
        status = examine_devices(cli, report, devices, n_devices, err);
    else
        doctor_report_add(report, SEVERITY_FAILED, "Run gpucd in a terminal to see why it stops.",
                          "no kernel could be run: %s", failure_message(err));
    gpuc_list_free(devices);
    return status;
}

gpuc_status command_doctor(struct cli *cli, struct failure *err)
{
    struct doctor_report report = {.json = cli->options->json};
    if (report.json) {
        json_open(NULL, '{');
        json_open("findings", '[');
    }
    probe_machine(&report);
    gpuc_status status = examine_daemon(cli, &report, err);
    if (report.json) {
        json_close(']');
        json_bool("ok", status == GPUC_OK);
        json_close('}');
        cli->answered = true;
    }
    return status;
}
