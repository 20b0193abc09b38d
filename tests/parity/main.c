/* The parity suite: runs each case of cases.h through real daemons, fused and unfused, on every
 * device of a kind, and compares the answers, the errors and the number of kernels with the mock's.
 *
 *   GPUC_PARITY_DEVICE  cpu (the default), gpu, or mock to compare only fused with unfused. There
 *                       is no fallback. With gpu on a machine that has no such hardware, the exit
 *                       status is 77; a GPU that the daemon cannot use is a failure.
 *   GPUC_PARITY_LEVEL   quick (the default): most cases in one type, which the seed picks. Two
 *                         seeds in a row cover every type of the basic operations.
 *                       full: every type, longer arrays, and cases past 2^32 elements.
 *                       oclgrind: as quick, with small sizes, and anything that Oclgrind reports
 *                         is a failure. Run it as `oclgrind --data-races test_parity`.
 *   GPUC_PARITY_TIER    both (the default), fused or general. With both, the two must also give the
 *                       same bits, but for the cases whose floats depend on timing.
 *   GPUC_PARITY_SEED    of the inputs and the random pipelines; 1 by default.
 *   GPUC_PARITY_CASE    runs only the cases whose names contain one of these comma-separated
 *                       parts. CK_RUN_CASE picks a family.
 *   GPUC_PARITY_JOBS    processes, each with its own daemons; by default one for each core.
 *   GPUC_TEST_DAEMON    the gpucd to test, if it is not where it was built.
 *   GPUC_TUNING=gpu     is read by the daemon, and runs kernels in a GPU's geometry on any device.
 */
#include <glob.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "parity.h"

enum {
    EXIT_USAGE = 2,
    EXIT_SKIP = 77,
};

struct settings settings;

static const char *const kinds[] = {"cpu", "gpu", "mock", NULL};
static const char *const levels[] = {
    [LEVEL_OCLGRIND] = "oclgrind", [LEVEL_QUICK] = "quick", [LEVEL_FULL] = "full", NULL};
static const char *const tiers[] = {
    [TIERS_FUSED] = "fused", [TIERS_GENERAL] = "general", [TIERS_BOTH] = "both", NULL};

static const char *setting(const char *variable, const char *fallback)
{
    const char *value = getenv(variable);
    return value && *value ? value : fallback;
}

static _Noreturn void refuse(const char *variable)
{
    fprintf(stderr, "%s cannot be '%s'\n", variable, getenv(variable));
    exit(EXIT_USAGE);
}

static int choice_setting(const char *variable, const char *fallback, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (strcmp(setting(variable, fallback), choices[i]) == 0)
            return i;
    refuse(variable);
}

static uint64_t number_setting(const char *variable, uint64_t fallback)
{
    const char *text = setting(variable, NULL);
    if (!text)
        return fallback;
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    if (*end)
        refuse(variable);
    return number;
}

static uint64_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
}

static bool file_starts_with(const char *path, const char *start)
{
    char line[16] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool starts = fgets(line, sizeof(line), file) && strncmp(line, start, strlen(start)) == 0;
    fclose(file);
    return starts;
}

/* A display controller from NVIDIA, AMD or Intel. Servers and virtual machines have others, which
 * compute nothing. */
static bool is_gpu_card(const char *folder)
{
    char class[256], vendor[256];
    snprintf(class, sizeof(class), "%s/class", folder);
    snprintf(vendor, sizeof(vendor), "%s/vendor", folder);
    return file_starts_with(class, "0x03") &&
           (file_starts_with(vendor, "0x10de") || file_starts_with(vendor, "0x1002") ||
            file_starts_with(vendor, "0x8086"));
}

/* Does not ask the daemon, so that a fault in its search for devices cannot pass for a skip. */
static bool machine_has_gpu(void)
{
    glob_t found;
    bool has_gpu = glob("/dev/{nvidia[0-9]*,kfd,dxg,mali[0-9]*}", GLOB_BRACE, NULL, &found) == 0;
    globfree(&found);
    if (glob("/sys/bus/pci/devices/*", 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            has_gpu |= is_gpu_card(found.gl_pathv[i]);
    globfree(&found);
    return has_gpu;
}

static int run_shards(void)
{
    bool passed = true;
    for (settings.shard = 0; settings.shard < settings.n_shards; settings.shard++) {
        pid_t pid = fork();
        if (pid == 0) {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            return test_run(parity_suite);
        }
        passed &= pid > 0;
    }
    for (int status; wait(&status) > 0;)
        passed &= status == 0;
    printf("Parity %s with GPUC_PARITY_SEED=%" PRIu64 "\n", passed ? "holds" : "FAILED",
           settings.seed);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(void)
{
    uint64_t n_jobs = number_setting("GPUC_PARITY_JOBS", core_count());
    settings = (struct settings){
        .device_kind = kinds[choice_setting("GPUC_PARITY_DEVICE", "cpu", kinds)],
        .level = (enum level)choice_setting("GPUC_PARITY_LEVEL", "quick", levels),
        .tiers = (enum tiers)choice_setting("GPUC_PARITY_TIER", "both", tiers),
        .seed = number_setting("GPUC_PARITY_SEED", 1),
        .only = setting("GPUC_PARITY_CASE", ""),
        .n_shards = (int)MAX(MIN(n_jobs, MAX_SHARDS), 1),
    };
    if (strcmp(settings.device_kind, "gpu") == 0 && !machine_has_gpu()) {
        printf("SKIP parity: this machine has no GPU\n");
        return EXIT_SKIP;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("Parity on %s devices: level %s, seed %" PRIu64 ", %d processes\n", settings.device_kind,
           levels[settings.level], settings.seed, settings.n_shards);
    return run_shards();
}
