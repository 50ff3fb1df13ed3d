#include "harness/targets/plugin_build.h"
#include "harness/case/prototype.h"

#include "harness/base/files.h"
#include "harness/base/installation.h"
#include "harness/base/process/process.h"
#include "harness/targets/build_cache.h"

#include <math.h>

static const char *const common_flags[] = {
    "-shared", "-fPIC", "-O2", "-gline-tables-only", "-fno-omit-frame-pointer", "-ffp-contract=off",
    "-Wl,-Bsymbolic", /* its calls to its own functions stay its own */
    "-fsanitize=address,undefined", "-fno-sanitize-recover=all",
    /* Sound kernels do these, and where one does harm a wrong value or a stray access shows it: shift a bfloat16 into
     * an int's sign, convert a NaN and discard the result, add 0 to or copy 0 bytes from an empty tensor's NULL, and
     * size an array by a rank of 0. */
    "-fno-sanitize=shift-base,float-cast-overflow,float-divide-by-zero,pointer-overflow,nonnull-attribute,vla-bound",
    NULL};

static const struct {
    const char *c_compiler;
    const char *cxx_compiler;
    const char *coverage;
    const char *package;
} toolchains[] = {
    [BUILD_FOR_LIBFUZZER] = {"clang", "clang++", "-fsanitize-coverage=inline-8bit-counters,pc-table", "clang"},
    [BUILD_FOR_AFL] = {"afl-clang-fast", "afl-clang-fast++", NULL, "afl++"},
    [BUILD_FOR_TRACING] = {"clang", "clang++", "-fsanitize-coverage=func,inline-bool-flag,trace-cmp", "clang"},
};

static GStrv split_flags(const char *cflags, GError **error) {
    g_autofree char *trimmed = g_strstrip(g_strdup(cflags));
    g_autoptr(GError) cause = NULL;
    GStrv words = NULL;
    if (trimmed[0] == '\0') {
        return g_new0(char *, 1);
    }
    if (!g_shell_parse_argv(trimmed, NULL, &words, &cause)) {
        fail(error, STATUS_BAD_INPUT, "--cflags: %s", cause->message);
    }
    return words;
}

/* The user's flags come last, so that they override ours and their libraries link. */
static GStrv compose_command(const char *source, GStrv user_flags, plugin_flavour flavour) {
    g_autofree char *headers = installation_path("include");
    g_autofree char *own_folder = g_path_get_dirname(source);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    bool is_c = g_str_has_suffix(source, ".c");
    const char *name = is_c ? toolchains[flavour].c_compiler : toolchains[flavour].cxx_compiler;
    g_autofree char *compiler = flavour == BUILD_FOR_AFL ? g_strdup(name) : installation_llvm_tool(name);
    g_strv_builder_add(words, compiler);
    g_strv_builder_addv(words, (const char **)common_flags);
    if (toolchains[flavour].coverage != NULL) {
        g_strv_builder_add(words, toolchains[flavour].coverage);
    }
    g_strv_builder_add(words, is_c ? "-Werror=implicit-function-declaration" : "-std=gnu++17");
    if (!is_c) {
        /* The SDK's header names come last, so that they hide none of the user's. Its compiler lets braces narrow. */
        g_autofree char *sdk_names = g_build_filename(headers, "ascendc_model", "sdk", NULL);
        g_strv_builder_add_many(words, "-idirafter", sdk_names, "-Wno-c++11-narrowing", NULL);
    }
    /* __FILE__ would put the folders into the build's hash. */
    g_autofree char *own_prefix = g_strconcat("-fmacro-prefix-map=", own_folder, "/=", NULL);
    g_autofree char *our_prefix = g_strconcat("-fmacro-prefix-map=", headers, "/=", NULL);
    g_strv_builder_add_many(words, own_prefix, our_prefix, NULL);
    g_autofree char *prototypes = op_formula_prototypes(false);
    g_autofree char *declare = g_strconcat("-DOPFUZZ_FORMULA_PROTOTYPES=", prototypes, NULL);
    g_strv_builder_add_many(words, declare, "-I", headers, "-I", own_folder, source, NULL);
    g_strv_builder_addv(words, (const char **)user_flags);
    if (flavour == BUILD_FOR_TRACING) {
        /* The optimiser would fold constants into other ones. A frame tells whose call a comparison serves. */
        g_strv_builder_add_many(words, "-O0", "-g0", "-fno-omit-frame-pointer", "-fno-sanitize=all", "-w", NULL);
    }
    g_strv_builder_add(words, "-lm");
    return g_strv_builder_end(words);
}

static GStrv compiler_environment(const char *folder) {
    GStrv environment = g_environ_setenv(g_get_environ(), "AFL_QUIET", "1", TRUE);
    environment = g_environ_setenv(environment, "AFL_DONT_OPTIMIZE", "1", TRUE);
    return g_environ_setenv(environment, "TMPDIR", folder, TRUE); /* a killed compiler leaves its objects */
}

static bool compile(const target_spec *spec, GStrv command, GStrv environment, plugin_flavour flavour,
                    const char *output, GError **error) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)command);
    g_strv_builder_add_many(words, "-o", output, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    process_plan plan = {.argv = (const char *const *)argv, .environment = (const char *const *)environment};
    g_autoptr(GError) cause = NULL;
    g_autoptr(process) compiler = process_create(&plan, &cause);
    if (compiler == NULL) {
        return fail(error, STATUS_CANNOT_RUN, "cannot compile %s: %s; it comes with the package %s", spec->name,
                    cause->message, toolchains[flavour].package);
    }
    process_wait(compiler, INFINITY);
    g_autofree char *said = g_strchomp(process_read_log(compiler));
    g_autofree char *prototypes =
        strstr(said, "OPFUZZ_FORMULA_PROTOTYPES") != NULL ? op_formula_prototypes(true) : g_strdup("");
    return process_status(compiler) == 0 ||
           fail(error, STATUS_CANNOT_RUN, "%s does not compile:\n%s%s%s", spec->name, said,
                prototypes[0] != '\0' ? "\nThe expected prototype is:" : "", prototypes);
}

static bool build(target_spec *spec, const check_settings *settings, plugin_flavour flavour, const char *output,
                  GError **error) {
    /* Threads would race on the edge counters. */
    const char *sanitizer =
        settings->thread_sanitizer
            ? "-fno-sanitize=address -fsanitize=thread -fno-sanitize-coverage=inline-8bit-counters,pc-table "
            : "";
    g_autofree char *cflags = g_strconcat(sanitizer, settings->cflags, NULL);
    g_auto(GStrv) user_flags = split_flags(cflags, error);
    if (user_flags == NULL) {
        return false;
    }
    /* By its name, for `path` may hold an earlier build. */
    g_autofree char *source = g_canonicalize_filename(spec->name, NULL);
    g_auto(GStrv) command = compose_command(source, user_flags, flavour);
    g_autofree char *folder = g_path_get_dirname(output);
    g_auto(GStrv) environment = compiler_environment(folder);
    build_key key = build_key_of(command, environment);
    if (!build_cache_fetch(&key, output)) {
        if (!compile(spec, command, environment, flavour, output, error)) {
            return false;
        }
        /* Unless a file was edited meanwhile. */
        if (g_str_equal(build_key_of(command, environment).entry, key.entry)) {
            build_cache_store(&key, output);
        }
    }
    g_strlcpy(spec->content, key.content, sizeof spec->content);
    g_strlcpy(spec->path, output, sizeof spec->path);
    return true;
}

bool plugin_build_all(check_settings *settings, plugin_flavour flavour, const char *folder, GError **error) {
    g_autofree char *place = g_canonicalize_filename(folder, NULL);
    for (int i = 0; i < settings->target_count; i++) {
        target_spec *spec = &settings->targets[i];
        g_autofree char *output = g_strdup_printf("%s/plugin-%d-%s.so", place, i, toolchains[flavour].c_compiler);
        if (spec->kind == TARGET_SOURCE &&
            !(folder_make(place, error) && build(spec, settings, flavour, output, error))) {
            return false;
        }
    }
    return true;
}
