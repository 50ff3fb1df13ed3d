#include "harness/run/session/sanitizer_report.h"

#include "harness/base/names.h"

/* The first group of the first match, or "". Free it. */
static char *capture(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : g_strdup("");
}

static void capture_text(const char *pattern, const char *text, char *out, size_t size) {
    g_autofree char *found = capture(pattern, text);
    g_strlcpy(out, found, size);
}

static uintptr_t capture_number(const char *pattern, const char *text) {
    g_autofree char *found = capture(pattern, text);
    return g_ascii_strtoull(found, NULL, 0);
}

/* Not a frame of the sanitizer, a library, or a system header that was inlined. */
static bool belongs_to(const target_spec *blamed, const char *file, const char *module) {
    g_autofree char *path = g_canonicalize_filename(file, "/");
    /* The C++ library may lie anywhere. A frame whose name holds a lambda's place stays, as in released keys. */
    if (g_regex_match_simple("^/usr/(include|lib)/|^[^)]*/include/c\\+\\+/", path, 0, 0)) {
        return false;
    }
    return blamed->kind == TARGET_BUILTIN ? g_regex_match_simple("/kernels/[^/]+/[^/]+$", path, 0, 0)
                                          : g_str_equal(module, blamed->path);
}

static bool is_ascendc_model(const char *symbol, const char *file) {
    return file[0] != '\0' ? g_regex_match_simple("/(ascendc_model|opfuzz/ascendc)/", file, 0, 0)
                           : g_regex_match_simple("^[^(<]*\\b(AscendC|opfuzz::ascendc)::", symbol, 0, 0);
}

/* Ascend C kernels are members of class templates, which the optimiser inlines or not. Either way this is the same. */
static char *bare_name(const char *symbol) {
    g_autofree char *plain = replace_matches(symbol, "<(?:[^<>]++|(?R))*>|\\(anonymous namespace\\)", 0, "");
    return capture("(\\w+)(?:[(.]|$)", plain);
}

static void name_function(sanitizer_report *report, const char *symbol, const char *file) {
    g_autofree char *name = replace_matches(symbol, "\\(anonymous namespace\\)::", 0, "");
    g_autofree char *line = g_path_get_basename(file);
    capture_text("([\\w:]+)(?:[<(.]|$)", name, report->function, sizeof report->function);
    g_snprintf(report->place, sizeof report->place, "%s%s%s%s", report->function[0] != '\0' ? " in " : "",
               report->function, file[0] != '\0' ? " at " : "", file[0] != '\0' ? line : "");
}

/* What follows a function's name in the type of a lambda that it holds: "split(long)::$_0". */
#define CLOSURE_TYPE "::(?:\\$_\\d|'lambda|\\{lambda)"

/* The function that holds the first lambda whose type a symbol names, or "". Free it. */
static char *closure_owner(const char *symbol) {
    static const char brackets[] = "\\(anonymous namespace\\)::|<(?:[^<>()]++|(?R))*>|\\((?:[^<>()]++|(?R))*\\)";
    g_autofree char *before = capture("^(.*?)" CLOSURE_TYPE, symbol);
    g_autofree char *plain = replace_matches(before, brackets, 0, "");
    return capture("([\\w:]+)(?: const)?$", plain);
}

/* The body of every lambda is called operator(). The function around it shows further out in the stack: in the lambda's
 * type, or as its caller. A function that only took the lambda as an argument is passed over. */
static void name_function_around_lambda(sanitizer_report *report, GMatchInfo *frame, const target_spec *blamed) {
    g_autofree char *file = g_match_info_fetch(frame, 2);
    for (; g_match_info_matches(frame); g_match_info_next(frame, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(frame);
        g_autofree char *owner = closure_owner(parts[1]);
        bool is_caller = belongs_to(blamed, parts[2], parts[3]) &&
                         !g_regex_match_simple("^operator\\(\\)|\\(lambda\\b", parts[1], 0, 0);
        if (owner[0] != '\0' || is_caller) {
            name_function(report, owner[0] != '\0' ? owner : parts[1], file);
            return;
        }
    }
}

static void find_place(sanitizer_report *report, const char *text, const target_spec *blamed) {
    /* Later stacks tell where memory was allocated or a thread began. */
    g_autofree char *stack = capture("((?:^ +#\\d+ .*\\n)+)", text);
    g_autoptr(GRegex) pattern =
        g_regex_new("#\\d+ in (.+?)(?: at (.+:\\d+))? \\((/.*)\\)$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) frame = NULL;
    bool is_ascendc = strstr(stack, "/ascendc_model/") != NULL || strstr(stack, "AscendC::model::") != NULL;
    for (g_regex_match(pattern, stack, 0, &frame); g_match_info_matches(frame); g_match_info_next(frame, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(frame);
        if (belongs_to(blamed, parts[2], parts[3]) && !is_ascendc_model(parts[1], parts[2])) {
            g_autofree char *name = is_ascendc ? bare_name(parts[1]) : g_strdup(parts[1]);
            name_function(report, name, parts[2]);
            /* The keys of other reports were released with "operator" in them. */
            if (report->race &&
                g_regex_match_simple("^operator\\(\\)|" CLOSURE_TYPE ".*::operator\\(\\)", parts[1], 0, 0)) {
                name_function_around_lambda(report, frame, blamed);
            }
            return;
        }
    }
}

/* Which of the two accesses came first is chance, so the order of their functions' names decides. */
static void read_race(sanitizer_report *report, const char *text, const target_spec *blamed) {
    g_autofree char *previous = capture("(?s)^  Previous (.*)", text);
    sanitizer_report other = {.race = true};
    find_place(&other, previous, blamed);
    if (other.function[0] != '\0' && (report->function[0] == '\0' || strcmp(other.function, report->function) < 0)) {
        g_strlcpy(report->function, other.function, sizeof report->function);
    }
    g_autofree char *access = capture("^  ((?:Atomic )?(?:[Rr]ead|[Ww]rite)) of size", text);
    g_autofree char *other_access = capture("\\A(.*?) of size", previous);
    report->access = strstr(access, "ead") != NULL ? ACCESS_READ : ACCESS_WRITE;
    g_snprintf(report->words, sizeof report->words, "a %s%.200s", other_access, other.place);
}

void sanitizer_report_read(sanitizer_report *report, const char *log, const target_spec *blamed) {
    *report = (sanitizer_report){0};
    /* What the target itself printed comes first. */
    g_autofree char *text =
        capture("(?s)((?:==\\d+==ERROR: |WARNING: ThreadSanitizer: |:\\d+: runtime error: ).*)", log);
    g_autofree char *type = capture("^SUMMARY: \\w+Sanitizer: ([\\w-]+)", text);
    g_snprintf(report->type, sizeof report->type, "%s%s", g_ascii_isupper(type[0]) ? "SIG" : "", type);
    report->undefined = text[0] == ':';
    capture_text(report->undefined ? ":\\d+: runtime error: (.*)" : "(Assertion `.*' failed|(?<=what\\(\\):  ).*)", log,
                 report->words, sizeof report->words);
    capture_text("^Ascend C rule broken: ([\\w-]+): ", log, report->rule, sizeof report->rule);
    if (report->rule[0] != '\0') {
        capture_text("^Ascend C rule broken: [\\w-]+: (.*)", log, report->words, sizeof report->words);
    }
    capture_text("terminate called after throwing an instance of '(.*)'", log, report->exception,
                 sizeof report->exception);
    g_autofree char *access = capture("(?:^|caused by a )(READ|WRITE) (?:of size|memory access)", text);
    /* A general protection fault tells neither the address nor the direction, and the sanitizer prints a guess. */
    if (access[0] != '\0' && strstr(text, "dereference of a high value address") == NULL) {
        report->access = access[0] == 'R' ? ACCESS_READ : ACCESS_WRITE;
    }
    report->address = capture_number("ERROR: .* address (0x[0-9a-f]+)", text);
    report->size = capture_number("^(?:READ|WRITE) of size (\\d+)", text);
    report->race = g_str_has_prefix(text, "WARNING: ThreadSanitizer: data race");
    find_place(report, text, blamed);
    if (report->race) {
        read_race(report, text, blamed);
    }
}
