/* The daemons that a shard's tests share, and running a case on their devices. */
#include <stdlib.h>
#include <unistd.h>

#include "parity.h"

/* The daemon under test is the session's. Where both tiers are tested, the general one has another.
 * A shard's tests share them all, since opening a driver takes longer than most tests. */
static struct test_daemon mock_daemon, general_daemon;
static struct target reference;
struct target session_targets[MAX_TARGETS];
size_t n_session_targets;

static bool has_both_tiers(void)
{
    return settings.tiers == TIERS_BOTH && strcmp(settings.device_kind, "mock") != 0;
}

static void start_in_tier(struct test_daemon *daemon, enum tiers tier)
{
    daemon_start(daemon, ARGS("--device", settings.device_kind, "--compile",
                              tier == TIERS_GENERAL ? "general" : "wait"));
}

static gpuc_connection *connect_to(const struct test_daemon *daemon)
{
    gpuc_connect_options options = {sizeof(options), .socket_path = daemon->socket_path,
                                    .newest_type = GPUC_TIME};
    gpuc_connection *conn;
    assert_ok(gpuc_connect(&options, &conn, &session.err));
    return conn;
}

void daemons_start(void)
{
    daemon_start(&mock_daemon, ARGS("--device", "mock"));
    if (settings.level == LEVEL_OCLGRIND)
        setenv("OCLGRIND_LOG", temp_path("oclgrind.log"), 1);
    if (has_both_tiers())
        start_in_tier(&general_daemon, TIERS_GENERAL);
    start_in_tier(&session.daemon, settings.tiers);
}

void daemons_stop(void)
{
    daemon_stop(&mock_daemon);
    if (has_both_tiers())
        daemon_stop(&general_daemon);
    daemon_stop(&session.daemon);
}

gpuc_device *list_devices(size_t *count)
{
    gpuc_device *devices;
    assert_ok(gpuc_device_list(session.conn, &devices, count, &session.err));
    ck_assert(*count >= 1 && *count <= MAX_TARGETS);
    return devices;
}

static const char *oclgrind_findings(void)
{
    const char *path = getenv("OCLGRIND_LOG");
    return path && access(path, R_OK) == 0 ? file_read(path, NULL) : "";
}

static size_t earlier_findings_bytes;

void connect_targets(void)
{
    reference = (struct target){connect_to(&mock_daemon), "mock0"};
    gpuc_connection *general = has_both_tiers() ? connect_to(&general_daemon) : NULL;
    session.conn = session_connect();
    gpuc_device *devices = list_devices(&n_session_targets);
    for (size_t i = 0; i < n_session_targets; i++)
        session_targets[i] =
            (struct target){session.conn, test_format("%s", devices[i].name), general};
    gpuc_list_free(devices);
    earlier_findings_bytes = strlen(oclgrind_findings());
}

void disconnect_targets(void)
{
    gpuc_disconnect(reference.conn);
    gpuc_disconnect(session_targets[0].general);
    gpuc_disconnect(session.conn);
    gpuc_error_clear(&session.err);
}

/* A daemon warns when a kernel does not build, and the one that it falls back on would pass. */
static void check_tuned_row(const struct parity_case *row, gpuc_type type)
{
    const char *inherited = getenv("GPUC_TUNING");
    setenv("GPUC_TUNING", inherited ? test_format("%s,%s", inherited, row->tuning) : row->tuning,
           1);
    struct test_daemon daemon = {0};
    start_in_tier(&daemon, settings.tiers);
    struct target target = {connect_to(&daemon), session_targets[0].device};
    case_check(row, type, reference, &target, 1);
    gpuc_disconnect(target.conn);
    daemon_stop(&daemon);
    const char *log = file_read(daemon.log_path, NULL);
    ck_assert_msg(!strstr(log, "does not build"), "%s: %.2500s", row->name, log);
}

void check_row(const struct parity_case *row, gpuc_type type)
{
    if (row->tuning)
        check_tuned_row(row, type);
    else
        case_check(row, type, reference, session_targets, n_session_targets);
    const char *findings = oclgrind_findings() + earlier_findings_bytes;
    ck_assert_msg(!*findings, "%s of %s: Oclgrind reports %.2500s", row->name, gpuc_type_name(type),
                  findings);
}
