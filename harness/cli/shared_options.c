#include "harness/cli/shared_options.h"
#include "harness/base/spaces.h"
#include "harness/case/op_sources.h"

#include "harness/base/names.h"
#include "harness/case/allowances.h"

const option_spec check_options[] = {
    {"target", "T",
     "builtin (default), oracle, recorded, torch, npu, a .c, .cpp, .so or .py file, or LIBRARY:SYMBOL; repeatable"},
    {"cflags", "FLAGS", "added when a source plug-in is compiled"},
    {"thread-sanitizer", NULL, "compile source plug-ins with ThreadSanitizer, to find races, and not AddressSanitizer"},
    {"python", "PATH", "the interpreter for Python targets and formulas (default: python3)"},
    {"device", "D", "an NPU's number, or a PyTorch device such as cuda"},
    {"timeout", "T", "the limit for one call (default: 5s, and more for a large case)"},
    {"memory", "SIZE", "the limit for one case's tensors (default: half of what is free)"},
    {"accuracy", "A", "exact, fp32 (default), ulp:N, or for a formula storage"},
    {"allow", "NAME", "flush-subnormals, a convention, or for a formula abs:E, FUNC:ulp=N or FUNC:abs=E; repeatable"},
    {"attr", "NAME=V,...", "send only these values of an attribute; repeatable"},
    {"range", "NAME=LO:HI", "send only values from LO to HI in this input, and no NaN; repeatable"},
    {"finite", NULL, "send no NaN or infinity in any input"},
    {"no-screen", NULL, "let MPFR decide every element; the verdicts are the same, and come slower"},
    {0},
};

const option_spec search_options[] = {
    {"op", "NAME",
     "a name that `opfuzz ops` lists, FILE.py[:NAME], catalogue, or all; repeatable (default: the native ones)"},
    {"dtype", "D", "send only this dtype; repeatable"},
    {"layout", "L", "any (default), or contiguous to send only dense row-major tensors"},
    {"no-broadcast", NULL, "send only inputs of equal shapes"},
    {"invalid", NULL, "send invalid calls too (default: only to builtin)"},
    {"no-invalid", NULL, "send no invalid calls, even to builtin"},
    {"in-place", NULL, "also make calls in which an output is one of the inputs, where the operator allows it"},
    {"concurrent", NULL, "have other threads call the target with other cases at the same time"},
    {"feedback", "K,...", "let only these steer: edges, features, comparisons (default: all three)"},
    {"no-feedback", NULL, "let nothing that the target does steer; a control for benchmarks"},
    {0},
};

static bool read_text(const arguments *given, const char *name, char text[SETTING_TEXT_SIZE], GError **error) {
    const char *value = arguments_text(given, name);
    return value == NULL || g_strlcpy(text, value, SETTING_TEXT_SIZE) < SETTING_TEXT_SIZE ||
           fail(error, STATUS_BAD_INPUT, "--%s: longer than %d bytes", name, SETTING_TEXT_SIZE - 1);
}

/* Sets `chosen` if the option has the first of its NULL-terminated words. */
static bool read_word(const arguments *given, const char *name, const char *const *words, bool *chosen,
                      GError **error) {
    for (const char *const *value = arguments_all(given, name); *value != NULL; value++) {
        if (!g_strv_contains(words, *value)) {
            return fail_suggesting(error, *value, words, "--%s %s: unknown", name, *value);
        }
        *chosen = g_str_equal(*value, words[0]);
    }
    return true;
}

/* To pass over one of these would report on a build or a device that was never checked. */
static bool check_options_are_used(const check_settings *settings, GError **error) {
    if (settings->cflags[0] != '\0' && !has_target_kind(settings, TARGET_SOURCE)) {
        return fail(error, STATUS_BAD_INPUT, "--cflags: no --target is a .c or .cpp file, so nothing is compiled");
    }
    if (settings->thread_sanitizer && !has_target_kind(settings, TARGET_SOURCE)) {
        return fail(error, STATUS_BAD_INPUT, "--thread-sanitizer: no --target is a .c or .cpp file");
    }
    return settings->device[0] == '\0' || has_external_target(settings) ||
           fail(error, STATUS_BAD_INPUT, "--device: no --target is npu, torch or a .py file");
}

static bool read_domain(const arguments *given, call_domain *domain, GError **error) {
    bool well = true;
    domain->finite = arguments_has(given, "finite");
    for (const char *const *text = arguments_all(given, "attr"); *text != NULL; text++) {
        well = well && domain_add_attr(domain, *text, error);
    }
    for (const char *const *text = arguments_all(given, "range"); *text != NULL; text++) {
        well = well && domain_add_range(domain, *text, error);
    }
    return well;
}

bool read_check_settings(const arguments *given, check_settings *settings, GError **error) {
    settings_init(settings);
    for (const char *const *name = arguments_all(given, "target"); *name != NULL; name++) {
        if (!settings_add_target(settings, *name, error)) {
            return false;
        }
    }
    g_autofree char *cflags = g_strjoinv(" ", (char **)arguments_all(given, "cflags"));
    if (g_strlcpy(settings->cflags, cflags, sizeof settings->cflags) >= sizeof settings->cflags) {
        return fail(error, STATUS_BAD_INPUT, "--cflags: longer than %d bytes", SETTING_TEXT_SIZE - 1);
    }
    settings->thread_sanitizer = arguments_has(given, "thread-sanitizer");
    settings->rules.no_screen = arguments_has(given, "no-screen");
    const char *accuracy = arguments_text(given, "accuracy");
    g_autofree char *allowances = g_strjoinv(",", (char **)arguments_all(given, "allow"));
    op_set loaded; /* now, so that the targets look for these operators as they load */
    return read_op_set(given, &loaded, error) &&
           (settings->target_count > 0 || settings_add_target(settings, "builtin", error)) &&
           (accuracy == NULL || accuracy_parse(accuracy, &settings->rules, error)) &&
           allowances_parse(allowances, &settings->rules, error) && read_domain(given, &settings->domain, error) &&
           read_text(given, "python", settings->python, error) && read_text(given, "device", settings->device, error) &&
           arguments_duration(given, "timeout", &settings->timeout, error) &&
           arguments_size(given, "memory", &settings->memory_limit, error) && check_options_are_used(settings, error);
}

/* Every value of a repeatable option, with commas parting values too. */
static GStrv listed_values(const arguments *given, const char *name) {
    g_autofree char *joined = g_strjoinv(",", (char **)arguments_all(given, name));
    return g_strsplit(joined, ",", -1);
}

bool read_op_set(const arguments *given, op_set *ops, GError **error) {
    const char *python = arguments_has(given, "python") ? arguments_text(given, "python") : DEFAULT_PYTHON;
    *ops = arguments_has(given, "op") ? (op_set){0} : op_set_all();
    for (const char *const *value = arguments_all(given, "op"); *value != NULL; value++) {
        /* A comma parts names, unless it is in a file's own name. */
        g_autofree char *file = g_strdelimit(g_strdup(*value), ":", '\0');
        g_auto(GStrv) names =
            g_strsplit(*value, ",", g_file_test(file, G_FILE_TEST_EXISTS) && strchr(file, ',') != NULL ? 1 : -1);
        for (char **name = names; *name != NULL; name++) {
            if (!op_load(spaces_trim(*name), python, ops, error)) {
                return false;
            }
        }
    }
    return op_set_size(*ops) > 0 || fail(error, STATUS_BAD_INPUT, "--op names no operator");
}

const op_descriptor *read_one_op(const arguments *given, GError **error) {
    op_set ops;
    if (!read_op_set(given, &ops, error)) {
        return NULL;
    }
    const op_descriptor *op = NULL;
    if (op_set_size(ops) != 1 || !op_set_next(ops, &op)) {
        fail(error, STATUS_BAD_INPUT, "--op must name one operator, as in --op softmax or --op norms.py:rms_norm");
    }
    return op;
}

static bool read_dtype_set(const arguments *given, dtype_set *dtypes, GError **error) {
    g_auto(GStrv) names = listed_values(given, "dtype");
    for (char **name = names; *name != NULL; name++) {
        opfuzz_dtype dtype = 0;
        if (!dtype_parse(spaces_trim(*name), &dtype, error)) {
            return false;
        }
        *dtypes |= DTYPE_BIT(dtype);
    }
    return true;
}

static bool read_feedback(const arguments *given, unsigned *ignored, GError **error) {
    static const char *const kinds[] = {"edges", "features", "comparisons", NULL};
    g_auto(GStrv) names = listed_values(given, "feedback");
    *ignored = names[0] != NULL ? FEEDBACK_EDGES | FEEDBACK_FEATURES | FEEDBACK_COMPARISONS : 0;
    for (char **name = names; *name != NULL; name++) {
        if (!g_strv_contains(kinds, spaces_trim(*name))) {
            return fail_suggesting(error, *name, kinds, "--feedback %s: unknown", *name);
        }
        for (int kind = 0; kinds[kind] != NULL; kind++) {
            *ignored &= ~((unsigned)g_str_equal(spaces_trim(*name), kinds[kind]) << kind);
        }
    }
    return true;
}

bool read_search_settings(const arguments *given, const check_settings *checking, search_settings *settings,
                          GError **error) {
    static const char *const layouts[] = {"contiguous", "any", NULL};
    bool only_builtin = checking->target_count == 1 && checking->targets[0].kind == TARGET_BUILTIN;
    *settings = (search_settings){
        .no_broadcast = arguments_has(given, "no-broadcast"),
        .invalid = (only_builtin || arguments_has(given, "invalid")) && !arguments_has(given, "no-invalid"),
        .no_feedback = arguments_has(given, "no-feedback"),
        .in_place = arguments_has(given, "in-place"),
        .concurrent = arguments_has(given, "concurrent"),
        .memory_limit = checking->memory_limit,
        .domain = checking->domain,
        .traceable = has_target_kind(checking, TARGET_SOURCE),
    };
    for (int i = 0; i < checking->target_count; i++) {
        settings->no_later_values = settings->no_later_values || !target_kind_is_current(checking->targets[i].kind);
    }
    if (has_target_kind(checking, TARGET_SCALAR) && !arguments_has(given, "op")) {
        return fail(error, STATUS_BAD_INPUT, "--target LIBRARY:SYMBOL needs --op, to say what the function computes");
    }
    if (has_target_kind(checking, TARGET_SCALAR) && checking->target_count == 1 && !arguments_has(given, "dtype")) {
        settings->dtypes = DTYPE_BIT(OPFUZZ_FLOAT32);
    }
    if ((settings->in_place || settings->concurrent) && has_external_target(checking)) {
        return fail(error, STATUS_BAD_INPUT, "--%s: only C and C++ targets can be called so",
                    settings->in_place ? "in-place" : "concurrent");
    }
    settings->ops = op_set_native();
    return (!arguments_has(given, "op") || read_op_set(given, &settings->ops, error)) &&
           read_dtype_set(given, &settings->dtypes, error) &&
           domain_check_names(&settings->domain, settings->ops, error) &&
           read_feedback(given, &settings->ignored_feedback, error) &&
           read_word(given, "layout", layouts, &settings->contiguous_only, error);
}
