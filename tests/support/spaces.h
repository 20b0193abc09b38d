/* More connections to the session's daemon, in other spaces. */
#pragma once

#include "session.h"

/* A NULL `space` is the default one. */
gpuc_status space_connect(const char *space, gpuc_connection **conn);
/* Replaces the session's connection with a new one to `space`. */
void space_enter(const char *space);
/* Writes a configuration file, and gives its path. */
const char *config_file(const char *text);
/* The process of the engine that serves the session's connection. */
pid_t engine_pid(void);
bool process_exists(pid_t pid);
bool daemon_has_logged(const char *part);
