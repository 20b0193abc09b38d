#include "cli/doctor/report.h"

#include <stdarg.h>

#include "cli/cli.h"
#include "cli/output/json.h"

void findings_add(const struct findings *findings, enum verdict verdict, const char *advice,
                  const char *format, ...)
{
    static const char *const verdicts[] = {"ok", "warning", "failed"};
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    if (findings->json) {
        json_open(NULL, '{');
        json_string("verdict", verdicts[verdict]);
        json_string("finding", text);
        if (advice)
            json_string("advice", advice);
        json_close('}');
        return;
    }
    printf("%-9s", verdicts[verdict]);
    print_safely(stdout, text);
    if (advice)
        printf("\n%-9s%s", "", advice);
    putchar('\n');
}
