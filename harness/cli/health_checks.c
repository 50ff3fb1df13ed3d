#include "harness/cli/health_checks.h"

#include "harness/base/installation.h"
#include "harness/base/names.h"
#include "harness/run/fuzz/fuzz.h"
#include "harness/run/session/session.h"
#include "harness/targets/npu/device_lock.h"
#include "harness/targets/npu/npu_target.h"
#include "harness/targets/python/python_target.h"

#define TARGET_BIT(kind) (1U << (kind))

/* Each returns what it found, or NULL and an error. */
typedef char *probe(const check_settings *given, GError **error);

/* The given settings, for one target alone. Free it. */
static check_settings *settings_for(const check_settings *given, const char *name, GError **error) {
    g_autofree check_settings *settings = g_memdup2(given, sizeof *given);
    settings->target_count = 0;
    settings->cflags[0] = '\0';
    return settings_add_target(settings, name, error) ? g_steal_pointer(&settings) : NULL;
}

static bool session_starts(const check_settings *given, const char *name, GError **error) {
    g_autofree check_settings *settings = settings_for(given, name, error);
    g_autoptr(session) started = settings != NULL ? session_create(settings, error) : NULL;
    return started != NULL;
}

static char *find_program(const char *name, GError **error) {
    char *path = g_find_program_in_path(name);
    if (path == NULL) {
        fail(error, STATUS_CANNOT_RUN, "%s is not in PATH", name);
    }
    return path;
}

static char *probe_libfuzzer(const check_settings *given, GError **error) {
    return session_starts(given, "builtin", error) ? installation_path("libexec/opfuzz-worker") : NULL;
}

static char *probe_afl(G_GNUC_UNUSED const check_settings *given, GError **error) {
    return engine_available(ENGINE_AFL, error) ? find_program("afl-fuzz", error) : NULL;
}

static char *probe_symbolizer(G_GNUC_UNUSED const check_settings *given, GError **error) {
    return find_program("llvm-symbolizer", error);
}

static char *probe_plugins(const check_settings *given, GError **error) {
    g_autofree char *example = installation_path("share/opfuzz/examples/xlog1py.c");
    return session_starts(given, example, error) ? installation_llvm_tool("clang") : NULL;
}

static char *probe_model(const check_settings *given, const char *name, bool on_device, GError **error) {
    g_autofree check_settings *settings = settings_for(given, name, error);
    if (settings == NULL) {
        return NULL;
    }
    if (!on_device || g_ascii_isdigit(settings->device[0])) {
        settings->device[0] = '\0';
    }
    target *model = python_target_create(settings, &settings->targets[0], error);
    if (model == NULL) {
        return NULL;
    }
    char *found = g_strdup_printf("%s: %s", settings->python, strstr(model->build, "Python"));
    model->destroy(model);
    return found;
}

static char *probe_python(const check_settings *given, GError **error) {
    g_autofree char *example = installation_path("share/opfuzz/examples/model.py");
    return probe_model(given, example, false, error);
}

static char *probe_torch(const check_settings *given, GError **error) {
    return probe_model(given, "torch", true, error);
}

static char *describe_npu(const npu_greeting *found) {
    GString *text = g_string_new("");
    g_string_printf(text, "%s, CANN %s, driver %s", found->soc_name, found->version, found->driver);
    for (int i = 0; i < op_set_size(op_set_native()); i++) {
        const char *library = found->libraries[i][0] != '\0' ? found->libraries[i] : "in no library";
        g_string_append_printf(text, "\n%s: %s", op_at(i)->name,
                               op_runs_on(op_at(i), found->soc) ? library : "not for this SoC");
    }
    return g_string_free(text, FALSE);
}

static char *probe_npu(const check_settings *given, GError **error) {
    g_autofree check_settings *settings = settings_for(given, "npu", error);
    int device = 0;
    if (!npu_device_number(settings, &device, NULL)) {
        settings->device[0] = '\0'; /* it names a device of PyTorch's */
    }
    target *npu = npu_claim_device(settings, error) ? npu_target_create(settings, error) : NULL;
    if (npu == NULL) {
        return NULL;
    }
    char *found = describe_npu(npu_target_greeting(npu));
    npu->destroy(npu);
    return found;
}

static const struct {
    const char *name;
    probe *examine;
    unsigned needed_for;
    const char *remedy;
    const char *python_package; /* in place of a remedy, which then depends on the interpreter */
} checks[] = {
    {"libfuzzer", probe_libfuzzer, ~0U, "scripts/build", NULL},
    {"afl", probe_afl, 0, "sudo apt-get install afl++ && scripts/build", NULL},
    {"symbolizer", probe_symbolizer, 0, "sudo apt-get install llvm", NULL},
    {"plug-ins", probe_plugins, TARGET_BIT(TARGET_SOURCE), "sudo apt-get install clang libclang-rt-dev", NULL},
    {"python", probe_python, TARGET_BIT(TARGET_PYTHON), NULL, "numpy"},
    {"torch", probe_torch, TARGET_BIT(TARGET_TORCH), NULL, "torch"},
    {"npu", probe_npu, TARGET_BIT(TARGET_NPU), "source /usr/local/Ascend/cann/set_env.sh && npu-smi info", NULL},
};

static char *python_remedy(const char *interpreter, const char *package) {
    g_autofree char *path = g_find_program_in_path(interpreter);
    g_autofree char *word = shell_word(interpreter);
    if (path == NULL || g_str_has_prefix(path, "/usr/bin/") || g_str_has_prefix(path, "/bin/")) {
        return g_strdup_printf("sudo apt-get install python3-%s", package);
    }
    return g_strdup_printf("%s -m pip install %s%s  # or name another interpreter with --python", word, package,
                           g_str_equal(package, "numpy") ? "" : " numpy");
}

/* The last line of a traceback names its cause. */
static const char *gist(const char *message) {
    return strstr(message, "\nTraceback") != NULL ? strrchr(message, '\n') + 1 : message;
}

json_t *doctor_examine(const check_settings *settings) {
    unsigned wanted = 0;
    for (int i = 0; i < settings->target_count; i++) {
        wanted |= TARGET_BIT(settings->targets[i].kind);
    }
    json_t *results = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *found = checks[i].examine(settings, &error);
        g_autofree char *remedy = checks[i].remedy != NULL ? g_strdup(checks[i].remedy)
                                                           : python_remedy(settings->python, checks[i].python_package);
        json_array_append_new(results, json_pack("{ss sb sb so so}", "name", checks[i].name, "ok", found != NULL,
                                                 "needed", (checks[i].needed_for & wanted) != 0, "detail",
                                                 json_text(found != NULL ? found : gist(error->message)), "remedy",
                                                 found != NULL ? json_null() : json_text(remedy)));
    }
    return results;
}
