#include "spaces.h"

#include <signal.h>

gpuc_status space_connect(const char *space, gpuc_connection **conn)
{
    gpuc_connect_options options = {sizeof(options), session.daemon.socket_path, space};
    return gpuc_connect(&options, conn, &session.err);
}

void space_enter(const char *space)
{
    gpuc_disconnect(session.conn);
    assert_ok(space_connect(space, &session.conn));
}

const char *config_file(const char *text)
{
    return temp_file("gpucd.conf", text, strlen(text));
}

pid_t engine_pid(void)
{
    return (pid_t)counter("engine_pid");
}

bool process_exists(pid_t pid)
{
    return kill(pid, 0) == 0;
}

bool daemon_has_logged(const char *part)
{
    return strstr(file_read(session.daemon.log_path, NULL), part);
}
