/* RTLD_DEEPBIND alone would put the plug-in's libc before the sanitizers. So what is opened that way is a library with
 * no code, made here, which needs the plug-in and then this program: the loader searches in just that order. */
#include "harness/targets/plugin_scope.h"

#include <dlfcn.h>
#include <glib.h>
#include <limits.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

/* Memory passes between a plug-in and the C and C++ libraries, which are bound to our allocator already. */
static const char *const allocator[] = {
    "malloc", "calloc", "realloc", "free",   "memalign", "posix_memalign", "aligned_alloc", "malloc_usable_size",
    "_Znwm",  "_Znam",  "_ZdlPv",  "_ZdaPv", "_ZdlPvm",  "_ZdaPvm"};

enum { SYMBOL_COUNT = 1 + G_N_ELEMENTS(allocator) };

extern const ElfW(Ehdr) __ehdr_start;

typedef struct {
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[3];
    ElfW(Dyn) dynamic[6];
    ElfW(Sym) symbols[SYMBOL_COUNT];
    struct {
        Elf32_Word bucket_count, chain_count, bucket, chain[SYMBOL_COUNT];
    } hash;
    char strings[PATH_MAX + 256];
} root_library;

static void compose(root_library *root, const char *path) {
    *root = (root_library){
        .header = {.e_type = ET_DYN,
                   .e_machine = __ehdr_start.e_machine,
                   .e_version = EV_CURRENT,
                   .e_phoff = offsetof(root_library, segments),
                   .e_phentsize = sizeof root->segments[0],
                   .e_phnum = G_N_ELEMENTS(root->segments)},
        .segments = {{PT_LOAD, PF_R | PF_W, .p_filesz = sizeof *root, .p_memsz = sizeof *root},
                     {PT_DYNAMIC, PF_R | PF_W, .p_vaddr = offsetof(root_library, dynamic),
                      .p_filesz = sizeof root->dynamic, .p_memsz = sizeof root->dynamic},
                     {PT_GNU_STACK, PF_R | PF_W, .p_memsz = 0}},
        .dynamic = {{DT_NEEDED, {1}},
                    {DT_NEEDED, {0}}, /* the empty name is the program's */
                    {DT_STRTAB, {offsetof(root_library, strings)}},
                    {DT_SYMTAB, {offsetof(root_library, symbols)}},
                    {DT_HASH, {offsetof(root_library, hash)}}},
        .hash = {1, SYMBOL_COUNT, SYMBOL_COUNT - 1, {0}},
    };
    memcpy(root->header.e_ident, __ehdr_start.e_ident, EI_NIDENT);
    char *next = g_stpcpy(root->strings + 1, path) + 1;
    for (Elf32_Word i = 1; i < SYMBOL_COUNT; i++) {
        void *ours = dlsym(RTLD_DEFAULT, allocator[i - 1]);
        root->symbols[i] = (ElfW(Sym)){.st_name = ours != NULL ? (Elf32_Word)(next - root->strings) : 0,
                                       .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                       .st_shndx = SHN_ABS,
                                       .st_value = (uintptr_t)ours};
        root->hash.chain[i] = i - 1;
        next = g_stpcpy(next, allocator[i - 1]) + 1;
    }
}

/* The descriptor stays open: the loader knows a library by its path, and the next root must have another. */
static void *open_root(const char *path) {
    g_autofree root_library *root = g_new(root_library, 1);
    compose(root, path);
    int file = memfd_create("opfuzz-plugin-scope", MFD_CLOEXEC);
    (void)!write(file, root, sizeof *root); /* a failure shows in the load */
    g_autofree char *name = g_strdup_printf("/proc/self/fd/%d", file);
    /* The sanitizers' own dlopen refuses the flag. */
    void *address = dlsym(RTLD_NEXT, "dlopen");
    void *(*open_library)(const char *, int) = NULL;
    memcpy(&open_library, &address, sizeof open_library);
    return open_library(name, RTLD_NOW | RTLD_DEEPBIND);
}

void *plugin_scope_open(const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    return library != NULL || open_root(path) == NULL ? library : dlopen(path, RTLD_NOW | RTLD_NOLOAD);
}
