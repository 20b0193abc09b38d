/* gpucli as a person sees it, on a pseudo-terminal 60 columns wide. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "spaces.h"

static struct {
    int fd;
    pid_t pid;
    char text[1 << 16]; /* all that was shown, without carriage returns */
    size_t size;
    size_t n_seen;
} terminal;

static void terminal_start(const char *const *argv)
{
    terminal.size = terminal.n_seen = 0;
    terminal.text[0] = '\0';
    terminal.fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ck_assert(terminal.fd >= 0 && grantpt(terminal.fd) == 0 && unlockpt(terminal.fd) == 0);
    ioctl(terminal.fd, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = 60});
    setenv("TERM", "dumb", 1);
    const char *path = ptsname(terminal.fd);
    terminal.pid = program_start(argv, path, path, path);
}

/* Gives false once the program has left. */
static bool terminal_read(void)
{
    char byte;
    ck_assert_msg(poll(&(struct pollfd){terminal.fd, POLLIN}, 1, 20000) == 1, "stuck at: %.2000s",
                  terminal.text + terminal.n_seen);
    if (read(terminal.fd, &byte, 1) != 1)
        return false;
    if (byte != '\r' && terminal.size + 1 < sizeof(terminal.text))
        terminal.text[terminal.size++] = byte;
    terminal.text[terminal.size] = '\0';
    return true;
}

static void await(const char *part)
{
    while (!strstr(terminal.text + terminal.n_seen, part))
        ck_assert_msg(terminal_read(), "no \"%s\" in: %.2000s", part, terminal.text);
    terminal.n_seen = terminal.size;
}

static void type(const char *keys)
{
    ck_assert_int_eq(write(terminal.fd, keys, strlen(keys)), strlen(keys));
}

static const char *terminal_finish(void)
{
    while (terminal_read())
        continue;
    close(terminal.fd);
    ck_assert_msg(program_wait(terminal.pid) == 0, "it failed: %.2000s", terminal.text);
    return terminal.text;
}

static const char *shown(const char *text)
{
    terminal_start(ARGS(gpucli_path, "eval", text));
    return terminal_finish();
}

START_TEST(values_are_aligned)
{
    ck_assert_str_eq(shown("sum([1, 2])"), "3\n");
    ck_assert_int_eq(GPUCLI_INPUT("name,age\nRex,100\n\"\",\n", "put", "pets", "-").status, 0);
    ck_assert_str_eq(shown("pets"), "     name   age\n"
                                    "[0]  Rex    100\n"
                                    "[1]  \"\"    null\n"
                                    "table[2, 2] on mock0\n");
    ck_assert_str_eq(shown("reshape(arange(4) * 5, [2, 1, 2])"), "[0, 0]   0   5\n"
                                                                 "[1, 0]  10  15\n"
                                                                 "i64[2, 1, 2] on mock0\n");
    ck_assert_str_eq(shown("zeros([0, 99])"), "f32[0, 99] on mock0\n");
}

START_TEST(only_what_is_shown_is_downloaded)
{
    assert_contains(shown("arange(100000)"), "    [9]      9\n    ...\n[99990]  99990\n");
    const char *text = shown("reshape(arange(100000), [2, 50, 1000])");
    assert_contains(text, " [0, 0]      0      1      2      3      4      5  ...\n");
    assert_contains(text, "[1, 49]  99000  99001");
    ck_assert_uint_lt(counter("bytes_downloaded"), 5000);
}

START_TEST(text_from_a_file_cannot_steer_the_terminal)
{
    ck_assert_int_eq(GPUCLI_INPUT("\x1B]0;x\a\nx\x1B[2J\xC2\x9B\n", "put", "t", "-").status, 0);
    const char *const *commands[] = {
        ARGS(gpucli_path, "get", "t"), ARGS(gpucli_path, "get", "t", "--format", "csv"),
        ARGS(gpucli_path, "get", "t", "--json"), ARGS(gpucli_path, "info", "t")};
    for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
        terminal_start(commands[i]);
        assert_contains(terminal_finish(), "1b[2J\\");
        ck_assert_ptr_null(strpbrk(terminal.text, "\x1B\a\x9B"));
    }
}

START_TEST(the_prompt_completes_continues_and_remembers)
{
    ck_assert_int_eq(GPUCLI_INPUT("weight\n3\n4\n", "put", "pets", "-").status, 0);
    terminal_start(ARGS(gpucli_path));
    await("gpuc> ");
    type("nonsense\n");
    await("gpucli: ");
    await("gpuc> ");
    type("argmi\tpet\t.w\t\n");
    await("  ... ");
    type(") + 41\n");
    await("\n41\ngpuc> ");
    type("quit\n");
    terminal_finish();
    terminal_start(ARGS(gpucli_path));
    await("gpuc> ");
    type("\x10\n"); /* Ctrl-P */
    await("\n41\ngpuc> ");
    type("\x04");
    terminal_finish();
}

START_TEST(long_work_shows_progress_and_an_interrupt_abandons_it)
{
    eval("n = array([0])");
    terminal_start(ARGS(gpucli_path));
    await("gpuc> ");
    type("for i in range(1000000000) { n = n + 1 }\n");
    await("running [");
    kill(terminal.pid, SIGINT);
    await("interrupted");
    await("gpuc> ");
    type("sum(n) + 7\n");
    await("\n7\ngpuc> ");
    type("quit\n");
    terminal_finish();
}

START_TEST(the_prompt_connects_again_after_a_lost_engine)
{
    session.daemon.may_lose_engines = true;
    terminal_start(ARGS(gpucli_path));
    await("gpuc> ");
    type("20 + 1\n");
    await("\n21\ngpuc> ");
    pid_t pid = engine_pid();
    kill(pid, SIGKILL);
    assert_eventually(!process_exists(pid));
    type("20 + 2\n");
    await("the engine was killed");
    await("gpuc> ");
    type("20 + 3\n");
    await("\n23\ngpuc> ");
    type("quit\n");
    terminal_finish();
    space_enter(NULL);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("gpucli_terminal");
    TCase *tcase = session_case(suite, "terminal");
    tcase_add_test(tcase, values_are_aligned);
    tcase_add_test(tcase, only_what_is_shown_is_downloaded);
    tcase_add_test(tcase, text_from_a_file_cannot_steer_the_terminal);
    tcase_add_test(tcase, the_prompt_completes_continues_and_remembers);
    tcase_add_test(tcase, long_work_shows_progress_and_an_interrupt_abandons_it);
    tcase_add_test(tcase, the_prompt_connects_again_after_a_lost_engine);
    return suite;
}
