#include "harness/case/settings.h"

#include "harness/base/names.h"
#include "harness/case/allowances.h"

#include <math.h>

enum { LONGEST_LABEL = 40 };

/* Generous, so that a slow but sound kernel on a busy machine is not called hung. */
static const double base_call_seconds = 5;
static const double seconds_an_element = 2e-6;

static int64_t number_in_file(const char *path, const char *label, int64_t otherwise) {
    g_autofree char *text = NULL;
    const char *place = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    int64_t number = place != NULL ? g_ascii_strtoll(place + strlen(label), NULL, 10) : 0;
    return number > 0 ? number : otherwise;
}

static int64_t free_memory(void) {
    int64_t available = number_in_file("/proc/meminfo", "MemAvailable:", 2 << 20) * 1024;
    int64_t container_limit = number_in_file("/sys/fs/cgroup/memory.max", "", INT64_MAX);
    return MIN(available, container_limit);
}

void settings_init(check_settings *settings) {
    *settings = (check_settings){.memory_limit = free_memory() / 2};
    g_strlcpy(settings->python, DEFAULT_PYTHON, sizeof settings->python);
}

static bool classify(const char *name, target_kind *kind, bool *is_file, GError **error) {
    static const struct {
        const char *word;
        target_kind kind;
    } words[] = {{"builtin", TARGET_BUILTIN},   {"oracle", TARGET_ORACLE}, {"recorded", TARGET_RECORDED},
                 {"torch", TARGET_TORCH},       {"npu", TARGET_NPU},       {".c", TARGET_SOURCE},
                 {".cpp", TARGET_SOURCE},       {".cc", TARGET_SOURCE},    {".cxx", TARGET_SOURCE},
                 {".so", TARGET_SHARED_OBJECT}, {".py", TARGET_PYTHON}};
    const char *names[G_N_ELEMENTS(words) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        *kind = words[i].kind;
        *is_file = words[i].word[0] == '.';
        if (*is_file ? g_str_has_suffix(name, words[i].word) : names_match(name, words[i].word)) {
            return true;
        }
        names[i] = words[i].word;
    }
    *kind = TARGET_SHARED_OBJECT;
    if (g_regex_match_simple("\\.so(\\.[0-9]+)+$", name, 0, 0)) {
        return true;
    }
    *kind = TARGET_SCALAR;
    if (g_regex_match_simple("\\.so(\\.[0-9]+)*:\\w+$", name, G_REGEX_RAW, 0)) {
        return true;
    }
    return fail_suggesting(error, name, names, "unknown target \"%s\"", name);
}

bool settings_add_target(check_settings *settings, const char *name, GError **error) {
    if (settings->target_count == CHECK_MAX_TARGETS) {
        return fail(error, STATUS_BAD_INPUT, "--target: at most %d targets fit in one run", CHECK_MAX_TARGETS);
    }
    target_spec *spec = &settings->targets[settings->target_count];
    bool is_file = false;
    if (!classify(name, &spec->kind, &is_file, error)) {
        return false;
    }
    bool scalar = spec->kind == TARGET_SCALAR;
    g_autofree char *file = g_strndup(name, scalar ? (size_t)(strrchr(name, ':') - name) : strlen(name));
    /* The system's loader finds a library that has a bare name and is not here. */
    bool found_later = scalar && strchr(file, '/') == NULL && !g_file_test(file, G_FILE_TEST_EXISTS);
    g_autofree char *path = found_later ? g_strdup(file) : is_file ? g_canonicalize_filename(file, NULL) : g_strdup("");
    if (is_file && !found_later && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return fail(error, STATUS_CANNOT_RUN, "--target %s: no such file", name);
    }
    g_strlcpy(spec->name, name, sizeof spec->name);
    g_strlcpy(spec->path, path, sizeof spec->path);
    settings->target_count++;
    return true;
}

static char *base_label(const target_spec *spec) {
    g_autofree char *name = g_path_get_basename(spec->name);
    return g_strcanon(g_strndup(name, LONGEST_LABEL), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-", '-');
}

bool has_target_kind(const check_settings *settings, target_kind kind) {
    bool found = false;
    for (int i = 0; i < settings->target_count; i++) {
        found = found || settings->targets[i].kind == kind;
    }
    return found;
}

bool has_external_target(const check_settings *settings) {
    return has_target_kind(settings, TARGET_PYTHON) || has_target_kind(settings, TARGET_TORCH) ||
           has_target_kind(settings, TARGET_NPU);
}

char *settings_target_label(const check_settings *settings, int index) {
    g_autofree char *label = base_label(&settings->targets[index]);
    for (int earlier = 0; earlier < index; earlier++) {
        g_autofree char *other = base_label(&settings->targets[earlier]);
        if (g_str_equal(label, other)) {
            return g_strdup_printf("%s-%d", label, index + 1);
        }
    }
    return g_steal_pointer(&label);
}

double settings_call_limit(const check_settings *settings, const op_case *c) {
    if (settings->timeout > 0) {
        return settings->timeout;
    }
    return base_call_seconds + seconds_an_element * (double)case_work(c);
}

static const char *const level_names[] = {
    [ACCURACY_FP32] = "fp32", [ACCURACY_EXACT] = "exact", [ACCURACY_STORAGE] = "storage"};

bool accuracy_parse(const char *text, judging_rules *rules, GError **error) {
    rules->ulps = 0;
    for (size_t level = 0; level < G_N_ELEMENTS(level_names); level++) {
        if (level_names[level] != NULL && names_match(text, level_names[level])) {
            rules->level = (accuracy_level)level;
            return true;
        }
    }
    const char *number = g_ascii_strncasecmp(text, "ulp:", 4) == 0 ? text + 4 : "";
    rules->level = ACCURACY_ULP;
    return (parse_number(number, &rules->ulps) && rules->ulps >= 0 && isfinite(rules->ulps)) ||
           fail(error, STATUS_BAD_INPUT,
                "unknown accuracy \"%s\"; expected exact, fp32, storage or ulp:N, such as ulp:2", text);
}

char *accuracy_format(const judging_rules *rules) {
    if (rules->level == ACCURACY_ULP) {
        return g_strdup_printf("ulp:%.15g", rules->ulps);
    }
    return g_strdup(level_names[rules->level]);
}

static void append_option(GString *line, const char *name, const char *value, const char *usual) {
    if (!g_str_equal(value, usual)) {
        g_autofree char *word = shell_word(value);
        g_string_append_printf(line, " --%s %s", name, word);
    }
}

char *settings_format_options(const check_settings *settings) {
    GString *line = g_string_new("");
    g_autofree char *accuracy = accuracy_format(&settings->rules);
    g_autofree char *allowances = allowances_format(&settings->rules);
    g_autofree char *timeout = g_strdup_printf("%g", settings->timeout);
    for (int i = 0; i < settings->target_count; i++) {
        append_option(line, "target", settings->targets[i].name, "");
    }
    append_option(line, "cflags", settings->cflags, "");
    g_string_append(line, settings->thread_sanitizer ? " --thread-sanitizer" : "");
    append_option(line, "python", settings->python, DEFAULT_PYTHON);
    append_option(line, "device", settings->device, "");
    append_option(line, "timeout", timeout, "0");
    append_option(line, "accuracy", accuracy, "fp32");
    append_option(line, "allow", allowances, "");
    domain_format_options(&settings->domain, line);
    return g_string_free(line, FALSE);
}
