#include "harness/run/session/crash_finding.h"

#include "harness/base/process/process.h"
#include "harness/judge/key.h"
#include "harness/run/session/sanitizer_report.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

static void set_detail(finding *found, const char *type, const char *function) {
    g_snprintf(found->detail, sizeof found->detail, "%s%s%s", type, *type != '\0' && *function != '\0' ? " in " : "",
               function);
}

/* Elements from the tensor's first to the first one that the access had no right to. */
static int64_t stray_offset(const sanitizer_report *report, const arena_extent *extent, opfuzz_dtype dtype) {
    bool straddles = report->address >= extent->begin && report->address < extent->end &&
                     report->address + report->size > extent->end;
    return dtype_offset_of_byte(dtype, (int64_t)((straddles ? extent->end : report->address) - extent->begin));
}

static bool explain_stray_access(const sanitizer_report *report, const call_status *current, const op_case *c,
                                 finding *found) {
    int slot = report->access != ACCESS_UNKNOWN ? arena_locate(current->extents, report->address) : -1;
    if (slot < 0 || slot >= c->op->operand_count || c->operands[slot].absent) {
        return false;
    }
    const operand *tensor = &c->operands[slot];
    int64_t offset = stray_offset(report, &current->extents[slot], tensor->dtype);
    int64_t span = operand_span(tensor);
    bool inside = offset >= 0 && offset < span;
    bool write = report->access == ACCESS_WRITE;
    finding_kind write_kind = inside ? KIND_WRITE_GAP : KIND_WRITE_OUTSIDE;
    finding_init(found, write ? write_kind : KIND_READ_OUTSIDE,
                 "%s %s %s, at element offset %" PRId64 " of a span of %" PRId64 ",%s", write ? "a write" : "a read",
                 inside ? "between the elements of" : (offset < 0 ? "before the start of" : "past the end of"),
                 c->op->operands[slot].name, offset, span, report->place);
    if (report->place[0] == '\0') {
        found->message[strlen(found->message) - 1] = '\0';
    }
    found->slot = slot;
    found->index = offset;
    set_detail(found, "", report->function);
    return true;
}

static void explain_report(const sanitizer_report *report, finding *found) {
    static const char *const exhausted[] = {"out-of-memory", "allocation-size-too-big", "calloc-overflow", NULL};
    static const char *const accesses[] = {
        [ACCESS_UNKNOWN] = "", [ACCESS_READ] = " on a read", [ACCESS_WRITE] = " on a write"};
    if (report->rule[0] != '\0') {
        finding_init(found, KIND_BROKEN_RULE, "%s%s%s", report->words, report->place[0] != '\0' ? "," : "",
                     report->place);
        set_detail(found, report->rule, report->function);
        return;
    }
    const char *type = report->type;
    finding_kind kind = report->undefined ? KIND_UNDEFINED_BEHAVIOUR : KIND_CRASH;
    if (report->exception[0] != '\0') {
        kind = KIND_EXCEPTION;
        type = report->exception;
    } else if (g_strv_contains(exhausted, type)) {
        kind = KIND_OUT_OF_MEMORY;
    }
    finding_init(found, kind, "%s%s%s%s%s", type, accesses[report->access], report->place,
                 report->words[0] != '\0' ? ": " : "", report->words);
    /* Which function of a recursion meets the end of the stack is chance. */
    set_detail(found, type, g_str_equal(type, "stack-overflow") ? "" : report->function);
}

static void explain_silence(int wait_status, finding *found) {
    g_autofree char *how = process_describe_status(wait_status);
    if (!WIFSIGNALED(wait_status)) {
        finding_init(found, KIND_CRASH, "the process %s during the call", how);
        set_detail(found, "exit", "");
    } else if (WTERMSIG(wait_status) == SIGKILL) {
        finding_init(found, KIND_OUT_OF_MEMORY, "the process %s, as when the system runs out of memory", how);
    } else {
        g_autofree char *name = g_strconcat("SIG", sigabbrev_np(WTERMSIG(wait_status)), NULL);
        finding_init(found, KIND_CRASH, "the process %s during the call", how);
        set_detail(found, name, "");
    }
}

/* Other targets run in processes of their own, or are no code under test. */
static bool runs_in_worker(const check_settings *settings, int index) {
    target_kind kind = index >= 0 && index < settings->target_count ? settings->targets[index].kind : TARGET_ORACLE;
    return kind == TARGET_BUILTIN || kind == TARGET_SOURCE || kind == TARGET_SHARED_OBJECT || kind == TARGET_SCALAR;
}

bool crash_explain(const death *event, const check_settings *settings, const op_case *c, finding *found,
                   GError **error) {
    const call_status *current = event->current;
    if (c == NULL || current->timer.deadline == 0 || !runs_in_worker(settings, current->target)) {
        g_autofree char *how = process_describe_status(event->wait_status);
        g_autofree char *log = g_strchomp(g_strdup(event->log));
        return fail(error, STATUS_CANNOT_RUN, "the worker %s outside any target's call, so no target is blamed%s%s",
                    how, log[0] != '\0' ? ":\n" : "", log);
    }
    sanitizer_report report;
    sanitizer_report_read(&report, event->log, &settings->targets[current->target]);
    /* Where an alarm happens to stop the call differs from run to run, so it is no part of the detail. */
    if (event->alarm == ALARM_HANG) {
        finding_init(found, KIND_HANG, "no answer within %.3g s; stopped%s", current->timer.time_limit, report.place);
    } else if (event->alarm == ALARM_MEMORY) {
        finding_init(found, KIND_OUT_OF_MEMORY, "the call took gigabytes more than its tensors need; stopped%s",
                     report.place);
    } else if (report.type[0] == '\0') {
        explain_silence(event->wait_status, found);
    } else if (report.race) {
        finding_init(found, KIND_DATA_RACE, "a %s%s races with %s by another thread",
                     report.access == ACCESS_READ ? "read" : "write", report.place, report.words);
        set_detail(found, "", report.function);
    } else if (!explain_stray_access(&report, current, c, found)) {
        explain_report(&report, found);
    }
    found->target = current->target;
    memcpy(found->variant, current->variant, sizeof found->variant - 1);
    key_assign(settings, c, found);
    return true;
}
