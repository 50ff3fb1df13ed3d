#include "harness/targets/npu/toolkit.h"

#include "harness/targets/npu/search_path.h"

#include <dlfcn.h>
#include <link.h>

typedef enum { REQUIRED, OPTIONAL, FOR_SINGLE_OP } need;

typedef struct {
    const char *name;
    size_t member;
    const char *file;
    need need;
} symbol;

#define SYMBOL(name, file, need)                                                                                       \
    { #name, offsetof(acl_api, name), file, need }

/* In the order of loading. Older releases have the deprecated file in place of all the libacl_ files but the last. */
static const char deprecated_file[] = "libascendcl.so";
static const symbol symbols[] = {
    SYMBOL(aclInit, "libacl_rt.so", REQUIRED),
    SYMBOL(aclFinalize, "libacl_rt.so", REQUIRED),
    SYMBOL(aclrtGetDeviceCount, "libacl_rt.so", REQUIRED),
    SYMBOL(aclrtSetDevice, "libacl_rt.so", REQUIRED),
    SYMBOL(aclrtResetDevice, "libacl_rt.so", REQUIRED),
    SYMBOL(aclrtCreateStream, "libacl_rt.so", REQUIRED),
    SYMBOL(aclrtDestroyStream, "libacl_rt.so", REQUIRED),
    SYMBOL(aclrtSynchronizeStreamWithTimeout, "libacl_rt.so", REQUIRED),
    SYMBOL(aclrtMalloc, "libacl_rt.so", REQUIRED),
    SYMBOL(aclrtFree, "libacl_rt.so", REQUIRED),
    SYMBOL(aclrtMemcpy, "libacl_rt.so", REQUIRED),
    SYMBOL(aclrtGetSocName, "libacl_rt.so", REQUIRED),
    SYMBOL(aclGetRecentErrMsg, "libacl_rt.so", REQUIRED),
    SYMBOL(aclsysGetVersionStr, "libacl_rt.so", OPTIONAL),
    SYMBOL(aclCreateTensor, "libnnopbase.so", REQUIRED),
    SYMBOL(aclDestroyTensor, "libnnopbase.so", REQUIRED),
    SYMBOL(aclDestroyAclOpExecutor, "libnnopbase.so", OPTIONAL),
    SYMBOL(aclCreateDataBuffer, "libacl_rt.so", FOR_SINGLE_OP),
    SYMBOL(aclDestroyDataBuffer, "libacl_rt.so", FOR_SINGLE_OP),
    SYMBOL(aclCreateTensorDesc, "libacl_mdl.so", FOR_SINGLE_OP),
    SYMBOL(aclDestroyTensorDesc, "libacl_mdl.so", FOR_SINGLE_OP),
    SYMBOL(aclopCreateAttr, "libacl_op_executor.so", FOR_SINGLE_OP),
    SYMBOL(aclopDestroyAttr, "libacl_op_executor.so", FOR_SINGLE_OP),
    SYMBOL(aclopSetAttrBool, "libacl_op_executor.so", FOR_SINGLE_OP),
    SYMBOL(aclopSetAttrInt, "libacl_op_executor.so", FOR_SINGLE_OP),
    SYMBOL(aclopSetAttrFloat, "libacl_op_executor.so", FOR_SINGLE_OP),
    SYMBOL(aclopSetAttrString, "libacl_op_executor.so", FOR_SINGLE_OP),
    SYMBOL(aclopCompileAndExecute, "libacl_op_compiler.so", FOR_SINGLE_OP),
};

static void *open_library(const char *path, int scope, GError **error) {
    void *library = dlopen(path, RTLD_LAZY | scope);
    if (library == NULL) {
        fail(error, STATUS_CANNOT_RUN, "cannot load %s: %s; source the toolkit's set_env.sh first", path, dlerror());
    }
    return library;
}

static const char *library_path(void *library) {
    struct link_map *map = NULL;
    dlinfo(library, RTLD_DI_LINKMAP, &map);
    return map->l_name;
}

/* ISO C has no cast from dlsym's pointer to a function's. */
static void store_function(void *member, void *address) {
    memcpy(member, &address, sizeof address);
}

static bool load_symbol(acl_api *api, const char *root, const symbol *wanted, GError **error) {
    g_autofree char *current = g_build_filename(root, "lib64", wanted->file, NULL);
    g_autofree char *deprecated = g_build_filename(root, "lib64", deprecated_file, NULL);
    bool older = !g_file_test(current, G_FILE_TEST_EXISTS) && g_file_test(deprecated, G_FILE_TEST_EXISTS);
    const char *path = older ? deprecated : current;
    void *library = open_library(path, RTLD_GLOBAL, error);
    if (library == NULL) {
        return false;
    }
    void *address = dlsym(library, wanted->name);
    store_function((char *)api + wanted->member, address);
    return address != NULL ||
           fail(error, STATUS_CANNOT_RUN, "%s has no %s, which belongs in %s", path, wanted->name, wanted->file);
}

static bool load_api(acl_api *api, const char *root, GError **error) {
    bool has_single_op = true;
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        bool loaded = load_symbol(api, root, &symbols[i], symbols[i].need == REQUIRED ? error : NULL);
        if (!loaded && symbols[i].need == REQUIRED) {
            return false;
        }
        has_single_op = has_single_op && (loaded || symbols[i].need != FOR_SINGLE_OP);
    }
    if (!has_single_op) {
        api->aclopCompileAndExecute = NULL;
    }
    return true;
}

/* dlsym also searches what a library depends on, and a custom package depends on the built-in operators. */
static void *own_symbol(void *library, const char *name) {
    void *address = dlsym(library, name);
    Dl_info owner;
    bool owned = address != NULL && dladdr(address, &owner) != 0 && g_str_equal(owner.dli_fname, library_path(library));
    return owned ? address : NULL;
}

/* `libraries` are in the order of the search. */
static void find_operator(toolkit_operator *found, const op_descriptor *op, const GPtrArray *libraries) {
    g_autofree char *plan_name = g_strdup_printf("aclnn%sGetWorkspaceSize", op->name);
    g_autofree char *launch_name = g_strdup_printf("aclnn%s", op->name);
    for (guint i = 0; i < libraries->len && found->library == NULL; i++) {
        void *plan = own_symbol(libraries->pdata[i], plan_name);
        void *launch = own_symbol(libraries->pdata[i], launch_name);
        if (plan != NULL && launch != NULL) {
            found->library = library_path(libraries->pdata[i]);
            store_function(&found->plan, plan);
            store_function(&found->launch, launch);
        }
    }
}

/* A file that does not load is an error, or another would be tested in its place. */
static bool open_libraries(const GPtrArray *paths, int scope, GPtrArray *libraries, GError **error) {
    for (guint i = 0; i < paths->len; i++) {
        void *library = open_library(paths->pdata[i], scope, error);
        if (library == NULL) {
            return false;
        }
        g_ptr_array_add(libraries, library);
    }
    return true;
}

static const char *file_of(const void *member) {
    void *address = NULL;
    memcpy(&address, member, sizeof address);
    Dl_info owner;
    return address != NULL && dladdr(address, &owner) != 0 ? owner.dli_fname : NULL;
}

bool toolkit_load(toolkit *kit, GError **error) {
    *kit = (toolkit){0};
    g_autofree char *root = search_path_root(error);
    if (root == NULL || !load_api(&kit->api, root, error)) {
        return false;
    }
    g_autoptr(GPtrArray) built_in_paths = search_path_built_in(root);
    g_autoptr(GPtrArray) custom_paths = search_path_custom(root);
    g_autoptr(GPtrArray) built_in = g_ptr_array_new();
    g_autoptr(GPtrArray) custom = g_ptr_array_new();
    /* Every custom library has the same name, so each is loaded by its path and kept to itself. */
    if (!open_libraries(built_in_paths, RTLD_GLOBAL, built_in, error) ||
        !open_libraries(custom_paths, RTLD_LOCAL, custom, error)) {
        return false;
    }
    g_ptr_array_extend(custom, built_in, NULL, NULL);
    for (int i = 0; i < op_count(); i++) {
        const op_device *device = op_at(i)->device;
        if (device != NULL && device->plan != NULL) {
            find_operator(&kit->operators[i], op_at(i), custom);
        } else if (device != NULL) {
            kit->operators[i].library = file_of(&kit->api.aclopCompileAndExecute);
        }
    }
    return true;
}
