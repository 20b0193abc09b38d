#include "server/options.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "proto/host.h"

const char options_help[] =
    "Usage: gpucd [OPTION...]\n"
    "Keeps arrays on a GPU, and computes on them for gpucli and libgpuc.\n"
    "\n"
    "  --socket PATH        listen here (default: $GPUC_SOCKET, else the user's socket)\n"
    "  --device CHOICE      auto (the default), gpu, cpu, mock or mock:COUNT\n"
    "  --cpu-threads N      how many threads the CPU device uses (default: all)\n"
    "  --memory-limit SIZE  the most to use of each device, such as 512M or 1.5GiB\n"
    "  --state-dir DIR      the daemon's own folder, made if it is missing\n"
    "  --idle-exit SECONDS  exit after this long with no client and no name\n"
    "  --detach             go into the background once it serves\n"
    "  --help               print this and exit\n"
    "  --version            print the version and exit\n";

enum flag {
    FLAG_SOCKET = 1,
    FLAG_DEVICE,
    FLAG_CPU_THREADS,
    FLAG_MEMORY_LIMIT,
    FLAG_STATE_DIR,
    FLAG_IDLE_EXIT,
    FLAG_DETACH,
    FLAG_VERSION,
    FLAG_HELP = 'h',
};

static const struct option flags[] = {
    {"socket", required_argument, NULL, FLAG_SOCKET},
    {"device", required_argument, NULL, FLAG_DEVICE},
    {"cpu-threads", required_argument, NULL, FLAG_CPU_THREADS},
    {"memory-limit", required_argument, NULL, FLAG_MEMORY_LIMIT},
    {"state-dir", required_argument, NULL, FLAG_STATE_DIR},
    {"idle-exit", required_argument, NULL, FLAG_IDLE_EXIT},
    {"detach", no_argument, NULL, FLAG_DETACH},
    {"version", no_argument, NULL, FLAG_VERSION},
    {"help", no_argument, NULL, FLAG_HELP},
    {0},
};

enum {
    MAX_CPU_THREADS = 4096
};

/* What a suffix multiplies by, or 0. K, KB and KiB all mean 1024, as memory is sold. */
static double size_unit(const char *suffix)
{
    static const char units[] = "KMGT";
    if (!*suffix || strcasecmp(suffix, "B") == 0)
        return 1;
    const char *unit = strchr(units, toupper((unsigned char)*suffix)), *rest = suffix + 1;
    if (!unit || (*rest && strcasecmp(rest, "B") != 0 && strcasecmp(rest, "iB") != 0))
        return 0;
    return ldexp(1, 10 * (int)(unit - units + 1));
}

static enum status parse_size(const char *text, uint64_t *size_bytes, struct error *err)
{
    char *suffix;
    double size = strtod(text, &suffix);
    size *= size_unit(suffix);
    if (!(size >= 1 && size < 0x1p63))
        return FAIL(err, E_INVALID, "--memory-limit takes a size such as 512M, not '%s'", text);
    *size_bytes = (uint64_t)size;
    return OK;
}

static enum status parse_threads(const char *text, int *n_threads, struct error *err)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > MAX_CPU_THREADS)
        return FAIL(err, E_INVALID, "--cpu-threads takes a number from 1 to %d, not '%s'",
                    MAX_CPU_THREADS, text);
    *n_threads = (int)count;
    return OK;
}

static enum status parse_seconds(const char *text, uint64_t *duration_ms, struct error *err)
{
    char *end;
    double seconds = strtod(text, &end);
    if (*end || !(seconds > 0 && seconds <= INT32_MAX))
        return FAIL(err, E_INVALID, "--idle-exit takes a number of seconds, not '%s'", text);
    *duration_ms = (uint64_t)ceil(seconds * 1000);
    return OK;
}

static enum status apply(struct options *options, int flag, const char *word, struct error *err)
{
    switch (flag) {
    case FLAG_SOCKET:
        options->socket_path = optarg;
        return *optarg ? OK : FAIL(err, E_INVALID, "--socket takes a path");
    case FLAG_DEVICE:
        options->devices.selection = optarg;
        return OK;
    case FLAG_CPU_THREADS:
        return parse_threads(optarg, &options->devices.cpu_threads, err);
    case FLAG_MEMORY_LIMIT:
        return parse_size(optarg, &options->devices.memory_limit_bytes, err);
    case FLAG_STATE_DIR:
        options->state_dir = optarg;
        return OK;
    case FLAG_IDLE_EXIT:
        return parse_seconds(optarg, &options->idle_exit_ms, err);
    case FLAG_DETACH:
        options->detach = true;
        return OK;
    case FLAG_VERSION:
        options->version = true;
        return OK;
    case FLAG_HELP:
        options->help = true;
        return OK;
    case ':':
        return FAIL(err, E_INVALID, "%s needs a value", word);
    default:
        return FAIL(err, E_INVALID, "unknown option '%s'", word);
    }
}

enum status options_parse(struct options *options, int argc, char **argv, struct error *err)
{
    *options = (struct options){host_setting("GPUC_SOCKET"), .devices.selection = "auto"};
    for (int flag, at = optind; (flag = getopt_long(argc, argv, "+:h", flags, NULL)) != -1;
         at = optind)
        TRY(apply(options, flag, argv[at], err));
    if (optind < argc)
        return FAIL(err, E_INVALID, "unexpected argument '%s'", argv[optind]);
    return OK;
}
