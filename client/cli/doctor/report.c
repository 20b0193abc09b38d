#include "cli/doctor/report.h"

#include <stdarg.h>

#include "cli/cli.h"
#include "cli/output/json.h"

void doctor_report_add(const struct doctor_report *report, enum severity severity,
                       const char *advice, const char *format, ...)
{
    static const char *const names[] = {"ok", "warning", "failed"};
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    if (report->json) {
        json_open(NULL, '{');
        json_string("verdict", names[severity]);
        json_string("finding", text);
        if (advice)
            json_string("advice", advice);
        json_close('}');
        return;
    }
    printf("%-9s", names[severity]);
    print_safely(stdout, text);
    if (advice)
        printf("\n%-9s%s", "", advice);
    putchar('\n');
}
