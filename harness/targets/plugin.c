#include "harness/targets/plugin.h"

#include "harness/case/prototype.h"
#include "harness/targets/plugin_scope.h"

#include <dlfcn.h>
#include <link.h>

/* Whether the file's string tables hold a name that starts so. Loading it to find out could end the process. */
static bool mentions(GMappedFile *code, const char *prefix) {
    g_autoptr(GString) wanted = g_string_append(g_string_new_len("", 1), prefix);
    size_t length = g_mapped_file_get_length(code);
    return length > 0 && memmem(g_mapped_file_get_contents(code), length, wanted->str, wanted->len) != NULL;
}

static bool check_runtime(const target_spec *spec, GMappedFile *code, GError **error) {
    static const char *const runtimes[][2] = {{"libasan.so", "gcc's AddressSanitizer"},
                                              {"libclang_rt.asan", "-shared-libasan"},
                                              {"__tsan_init", "ThreadSanitizer"},
                                              {"__msan_init", "MemorySanitizer"}};
    for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++) {
        if (mentions(code, runtimes[i][0])) {
            return fail(error, STATUS_CANNOT_RUN,
                        "%s was built with %s, which cannot run beside clang's AddressSanitizer; build it with "
                        "clang -fsanitize=address or with no sanitizer, or give its source as the target",
                        spec->name, runtimes[i][1]);
        }
    }
    return true;
}

/* Without that tool, ThreadSanitizer would report races in sound OpenMP code. */
static bool check_openmp(const target_spec *spec, GMappedFile *code, GError **error) {
    return !mentions(code, "__kmpc_") || g_getenv("OMP_TOOL_LIBRARIES") != NULL ||
           fail(error, STATUS_CANNOT_RUN,
                "%s uses OpenMP, for which ThreadSanitizer needs LLVM's libarcher.so; name it in OMP_TOOL_LIBRARIES",
                spec->name);
}

/* dlsym also searches the libraries that a plug-in links, and one of those may hold our own kernels. */
static op_function own_function(void *library, const char *name) {
    g_autofree char *symbol = g_strconcat("opfuzz_", name, NULL);
    void *address = dlsym(library, symbol);
    void *own = NULL;
    void *owner = NULL;
    Dl_info place;
    op_function function = NULL;
    if (address != NULL && dlinfo(library, RTLD_DI_LINKMAP, &own) == 0 &&
        dladdr1(address, &place, &owner, RTLD_DL_LINKMAP) != 0 && owner == own) {
        memcpy(&function, &address, sizeof function);
    }
    return function;
}

/* Constructors run at the first load alone, and a later target of the same library needs the state that they left. */
static fenv_t state_after_first_load(void *library) {
    static GHashTable *states;
    states = states != NULL ? states : g_hash_table_new(NULL, NULL);
    fenv_t *state = g_hash_table_lookup(states, library);
    if (state == NULL) {
        state = g_new(fenv_t, 1);
        fegetenv(state);
        g_hash_table_insert(states, library, state);
    }
    return *state;
}

/* Loading may change the floating-point state, as a -ffast-math library does. The change is the plug-in's alone. */
static void *load(const target_spec *spec, fenv_t *floating_point, GError **error) {
    fenv_t ours;
    fegetenv(&ours);
    void *library = plugin_scope_open(spec->path);
    *floating_point = state_after_first_load(library);
    fesetenv(&ours);
    if (library == NULL) {
        g_autoptr(GString) cause = g_string_new(dlerror());
        g_autofree char *prefix = g_strconcat(spec->path, ": ", NULL);
        g_string_replace(cause, prefix, "", 1);
        fail(error, STATUS_CANNOT_RUN, "%s does not load: %s", spec->name, cause->str);
    }
    return library;
}

static bool find_functions(native_target *self, const target_spec *spec, void *library, GError **error) {
    g_autoptr(GString) expected = g_string_new("");
    for (int i = 0; i < op_count(); i++) {
        op_function function = own_function(library, op_at(i)->snake_name);
        if (function != NULL && op_owns_its_name(op_at(i))) {
            native_target_add(self, op_at(i), function);
        }
        if (op_at(i)->definition == NULL) {
            g_string_append_printf(expected, "%sopfuzz_%s", i > 0 ? ", " : "", op_at(i)->snake_name);
        }
    }
    self->last_error = (const char *(*)(void))own_function(library, "last_error");
    g_autofree char *prototypes = op_formula_prototypes(true);
    if (op_set_size(self->base.ops) == 0 && prototypes[0] != '\0') {
        return fail(error, STATUS_CANNOT_RUN,
                    "%s exports no operator; include <opfuzz/ops.h> and define, neither static nor hidden:%s",
                    spec->name, prototypes);
    }
    return op_set_size(self->base.ops) > 0 ||
           fail(error, STATUS_CANNOT_RUN,
                "%s exports no operator; define one of %s as <opfuzz/ops.h> declares it, neither static nor hidden, or "
                "name your own formula with --op",
                spec->name, expected->str);
}

native_target *plugin_open(const target_spec *spec, void **library, GError **error) {
    bool is_for_races = spec->kind == TARGET_SOURCE && dlsym(RTLD_DEFAULT, "__tsan_init") != NULL;
    g_autoptr(GMappedFile) code = g_mapped_file_new(spec->path, FALSE, error);
    if (code == NULL || !(is_for_races ? check_openmp : check_runtime)(spec, code, error)) {
        return NULL;
    }
    native_target *self = native_target_create(code);
    if (spec->content[0] != '\0') {
        g_strlcpy(self->base.build, spec->content, sizeof self->base.build);
    }
    self->base.memory = mentions(code, "__asan_init") ? ARENA_BANDED : ARENA_FENCED;
    *library = load(spec, &self->floating_point, error);
    if (*library == NULL) {
        self->base.destroy(&self->base);
        return NULL;
    }
    return self;
}

target *plugin_target_create(const target_spec *spec, GError **error) {
    void *library = NULL;
    native_target *self = plugin_open(spec, &library, error);
    if (self != NULL && !find_functions(self, spec, library, error)) {
        self->base.destroy(&self->base);
        return NULL;
    }
    return (target *)self;
}
