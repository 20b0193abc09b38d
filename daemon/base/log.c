#include "base/log.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

static const char *own_space;
static bool to_journal;

/* The variable is inherited even where the stream is not, so it names the stream that it means. */
static bool stderr_is_journal(void)
{
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat info;
    if (!stream || fstat(STDERR_FILENO, &info) != 0)
        return false;
    char ours[48];
    snprintf(ours, sizeof(ours), "%ju:%ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino);
    return strcmp(stream, ours) == 0;
}

void log_init(const char *space)
{
    own_space = space;
    to_journal = stderr_is_journal();
}

static void log_line(int priority, const char *level, const char *format, va_list args)
{
    char line[2048], where[128] = "";
    vsnprintf(line, sizeof(line), format, args);
    if (own_space)
        snprintf(where, sizeof(where), "space %s: ", own_space);
    if (to_journal)
        fprintf(stderr, "<%d>%s%s\n", priority, where, line);
    else
        fprintf(stderr, "gpucd: %s%s%s\n", level, where, line);
}

void log_info(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    log_line(LOG_INFO, "", format, args);
    va_end(args);
}

void log_warning(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    log_line(LOG_WARNING, "warning: ", format, args);
    va_end(args);
}

void log_error(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    log_line(LOG_ERR, "error: ", format, args);
    va_end(args);
}
