#include "harness/base/process/channel.h"
#include "harness/base/process/process.h"
#include "harness/base/process/shared_block.h"
#include "tests/unit.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const double soft_timeout = 60;

static process *run_shell(const char *script, int descriptor) {
    process_plan plan = {.argv = (const char *const[]){"sh", "-c", script, NULL},
                         .descriptor_count = descriptor >= 0,
                         .descriptors = {descriptor}};
    return process_create(&plan, NULL);
}

static void the_log_holds_the_end_of_both_streams(UNUSED_STATE) {
    g_autoptr(process) child = run_shell("head -c 200000 /dev/zero; echo out; echo err >&2; exit 7", -1);
    assert_true(process_wait(child, soft_timeout));
    process_trim_log(child);
    g_autofree char *log = process_read_log(child);
    g_autofree char *how = process_describe_status(process_status(child));
    assert_int_equal(strlen(log), 1 << 16);
    assert_true(g_str_has_suffix(log, " out\nerr\n"));
    assert_string_equal(how, "exited with status 7");
}

static void a_missing_program_is_an_error(UNUSED_STATE) {
    g_autoptr(GError) error = NULL;
    assert_null(process_create(&(process_plan){.argv = (const char *const[]){"no-such-program", NULL}}, &error));
    assert_non_null(strstr(error->message, "no-such-program"));
}

/* The channel closes only when the last process that holds it has gone. */
static void grandchildren_end_when_the_parent_is_killed(UNUSED_STATE) {
    int ends[2];
    assert_true(channel_open(ends, NULL));
    pid_t parent = fork();
    if (parent == 0) {
        run_shell("sleep 600 & head -c 8 /dev/zero >&3; wait", ends[1]);
        pause();
    }
    close(ends[1]);
    assert_int_equal(channel_receive(ends[0], NULL, 0, NULL, soft_timeout), CHANNEL_OK);
    kill(parent, SIGKILL);
    waitpid(parent, NULL, 0);
    assert_int_equal(channel_receive(ends[0], NULL, 0, NULL, soft_timeout), CHANNEL_CLOSED);
    close(ends[0]);
}

static void long_messages_arrive_whole(UNUSED_STATE) {
    enum { SIZE = 3 << 20 };
    int ends[2];
    g_autofree char *sent = g_strnfill(SIZE, 'x');
    g_autofree char *got = g_malloc0(SIZE + 1);
    assert_true(channel_open(ends, NULL));
    assert_int_equal(channel_receive(ends[0], got, SIZE, NULL, 0), CHANNEL_TIMEOUT);
    pid_t sender = fork();
    if (sender == 0) {
        _exit(!channel_send(ends[1], sent, SIZE));
    }
    size_t size = 0;
    assert_int_equal(channel_receive(ends[0], got, SIZE, &size, soft_timeout), CHANNEL_OK);
    assert_int_equal(size, SIZE);
    assert_memory_equal(got, sent, SIZE);
    waitpid(sender, NULL, 0);
    close(ends[1]);
    assert_false(channel_send(ends[0], sent, 1));
    close(ends[0]);
}

static void a_block_grows_for_both_holders(UNUSED_STATE) {
    enum { LARGE = 1 << 20 };
    g_auto(shared_block) ours = {0};
    g_auto(shared_block) theirs = {0};
    assert_true(shared_block_open(&ours, 1, NULL));
    assert_true(shared_block_attach(&theirs, dup(ours.descriptor), NULL));
    assert_true(shared_block_reserve(&ours, LARGE, NULL));
    memset(ours.bytes, 7, LARGE);
    assert_true(shared_block_reserve(&theirs, LARGE, NULL));
    shared_block_discard(&ours, LARGE / 2);
    assert_int_equal(((const char *)theirs.bytes)[LARGE / 2 - 1], 7);
    assert_int_equal(((const char *)theirs.bytes)[LARGE / 2], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_log_holds_the_end_of_both_streams),
        cmocka_unit_test(a_missing_program_is_an_error),
        cmocka_unit_test(grandchildren_end_when_the_parent_is_killed),
        cmocka_unit_test(long_messages_arrive_whole),
        cmocka_unit_test(a_block_grows_for_both_holders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
