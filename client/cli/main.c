/* gpucli, the shell tool of gpucd. It reaches the daemon through gpuc.h alone. */
#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/prompt.h"
#include "formats/output.h"

static void on_fatal_signal(int signal_number)
{
    output_abandon();
    raise(signal_number);
}

static void prepare_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < ARRAY_LEN(fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) != 0 || action.sa_handler == SIG_IGN)
            continue; /* as under nohup */
        action = (struct sigaction){.sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND};
        sigaction(fatal[i], &action, NULL);
    }
    /* A failed write then gives an errno to report, instead of ending the process. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static void prepare_streams(bool to_terminal)
{
    static char output[1 << 16];
    static char messages[BUFSIZ];
    setvbuf(stdout, output, to_terminal ? _IOLBF : _IOFBF, sizeof(output));
    setvbuf(stderr, messages, _IOLBF, sizeof(messages));
    if (to_terminal) /* only the widths of characters, and the prompt, need a locale */
        setlocale(LC_CTYPE, "");
}

int main(int argc, char **argv)
{
    struct cli_options options = {0};
    struct failure err = {0};
    struct cli cli = {.options = &options, .to_terminal = isatty(STDOUT_FILENO)};
    prepare_signals();
    prepare_streams(cli.to_terminal);
    gpuc_status status = options_parse(&options, (const char *const *)argv + (argc > 0), &err);
    bool wants_prompt = status == GPUC_OK && !options.command && !options.help && !options.version;
    if (status == GPUC_OK && !wants_prompt)
        status = command_dispatch(&cli, &err);
    int exit_status = wants_prompt ? prompt_run(&cli) : cli_conclude(&cli, status, &err);
    cli_disconnect(&cli);
    options_fini(&options);
    failure_clear(&err);
    return exit_status;
}
