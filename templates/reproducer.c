#define _DEFAULT_SOURCE 1
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef CONCURRENT
#include <pthread.h>
#endif

#include <opfuzz/ops.h>

/* Present when the program is built with -fsanitize=address. */
void __asan_poison_memory_region(const volatile void *start, size_t size) __attribute__((weak));
void __asan_unpoison_memory_region(const volatile void *start, size_t size) __attribute__((weak));

enum { MOST_AXES = 12, MOST_TENSORS = 12, BAND = 1 << 16, FENCE = 1 << 20, JUNK = 0x4b, MOST_REPORTS = 10 };
enum { PASSED = 0, FAILED = 1, NOT_CHECKED = 3 };

/* Element i takes turn t = i / run. A ramp moves t * step places along the dtype's order. */
typedef struct {
    enum { CYCLE, SCATTER, RAMP } kind;
    const uint64_t *values;
    int64_t count, run, step;
    uint64_t seed;
    int64_t first, least, most; /* a ramp's places: its start, and the ends of the finite range */
    bool is_float;
    const uint64_t (*patches)[2];
    int patch_count;
} recipe;

typedef struct {
    const char *name;
    bool is_input, absent, null_data, sparse;
    opfuzz_dtype dtype;
    int bits;
    int32_t rank;
    int64_t shape[MOST_AXES], strides[MOST_AXES], offset;
    int64_t stored; /* elements, with each axis of stride 0 as extent 1 */
    int64_t span;   /* from the first element in memory to the last */
    recipe elements;
    int in_place; /* for an output, 1 + the number of the input that it is passed as too; or 0 */
} tensor_spec;

typedef struct {
    const tensor_spec *tensors;
    int tensor_count;
    opfuzz_status (*kernel)(const opfuzz_tensor *const *tensors);
} call_spec;

/* An output element must match one of its rows. A row may hold only given another element, such as a scale. */
typedef struct {
    int tensor;
    int64_t index;
    uint64_t low, high;
    const char *words;
    int given_tensor; /* 0 for none */
    int64_t given_index;
    uint64_t given;
} admitted_row;

typedef struct {
    call_spec call;
    const call_spec *earlier, *concurrent; /* made before it, and by other threads meanwhile; neither is judged */
    int earlier_count, concurrent_count;
    int tries; /* for a fault that comes only sometimes */
    const admitted_row *rows;
    int64_t row_count;
    const char *broken_rule; /* NULL for a valid call */
    const char *coverage;
    unsigned seconds;
} case_spec;

/* It is at the end of the file. */
extern const case_spec the_case;

typedef struct {
    const tensor_spec *spec;
    uint8_t *mapping, *data, *end, *band_end;
    size_t size;
} placed;

typedef struct {
    const call_spec *spec;
    placed tensors[MOST_TENSORS];
    opfuzz_tensor views[MOST_TENSORS];
    const opfuzz_tensor *arguments[MOST_TENSORS];
} placed_call;

static int failures;

static bool count_failure(void) {
    return failures++ < MOST_REPORTS;
}

static uint64_t ramp_value(const tensor_spec *tensor, int64_t turn) {
    const recipe *ramp = &tensor->elements;
    int64_t place = 0;
    if (__builtin_mul_overflow(turn, ramp->step, &place)) {
        place = ramp->step > 0 ? INT64_MAX : INT64_MIN;
    }
    if (__builtin_add_overflow(ramp->first, place, &place)) {
        place = ramp->step > 0 ? INT64_MAX : INT64_MIN;
    }
    place = place < ramp->least ? ramp->least : place > ramp->most ? ramp->most : place;
    uint64_t sign = UINT64_C(1) << (tensor->bits - 1);
    return ramp->is_float && place < 0 ? sign | (uint64_t)(-1 - place) : (uint64_t)place & (sign - 1 + sign);
}

static uint64_t input_value(const tensor_spec *tensor, int64_t index) {
    const recipe *fill = &tensor->elements;
    for (int i = fill->patch_count - 1; i >= 0; i--) {
        if (fill->patches[i][0] == (uint64_t)index) {
            return fill->patches[i][1];
        }
    }
    if (fill->kind != SCATTER) {
        return fill->kind == RAMP ? ramp_value(tensor, index / fill->run)
                                  : fill->values[index / fill->run % fill->count];
    }
    uint64_t mix = fill->seed + (uint64_t)(index / fill->run + 1) * UINT64_C(0x9e3779b97f4a7c15); /* SplitMix64 */
    mix = (mix ^ mix >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mix = (mix ^ mix >> 27) * UINT64_C(0x94d049bb133111eb);
    return fill->values[((mix ^ mix >> 31) >> 32) * (uint64_t)fill->count >> 32];
}

static int64_t position(const tensor_spec *tensor, int64_t index) {
    int64_t at = 0;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (tensor->strides[axis] != 0) {
            at += index % tensor->shape[axis] * tensor->strides[axis];
            index /= tensor->shape[axis];
        }
    }
    return at;
}

static uint64_t load(const placed *tensor, int64_t index) {
    int64_t bit = position(tensor->spec, index) * tensor->spec->bits;
    uint64_t value = 0;
    memcpy(&value, tensor->data + bit / 8, (size_t)(tensor->spec->bits + 7) / 8);
    return tensor->spec->bits == 4 ? value >> bit % 8 & 15 : value;
}

static void store(const placed *tensor, int64_t index, uint64_t value) {
    int64_t bit = position(tensor->spec, index) * tensor->spec->bits;
    if (tensor->spec->bits == 4) {
        value = (tensor->data[bit / 8] & 0xf0U >> bit % 8) | (value & 15) << bit % 8;
    }
    memcpy(tensor->data + bit / 8, &value, (size_t)(tensor->spec->bits + 7) / 8);
}

static uint64_t repeated(const tensor_spec *tensor, int byte) {
    return UINT64_C(0x0101010101010101) * (uint64_t)byte >> (64 - tensor->bits);
}

static uint64_t first_value(const tensor_spec *tensor, int64_t index, int prefill) {
    return tensor->is_input ? input_value(tensor, index) : repeated(tensor, prefill);
}

/* Between bands of junk, with unmapped memory beyond. A fenced tensor ends against that, so an overread crashes. */
static placed place(const tensor_spec *spec, bool fenced, int prefill) {
    size_t bytes = (size_t)(spec->span * spec->bits + 7) / 8;
    size_t before = BAND + (size_t)(spec->offset * spec->bits / 8 % BAND);
    size_t room = (before + bytes) / BAND * BAND + (size_t)2 * BAND;
    placed tensor = {.spec = spec, .size = room + (size_t)2 * FENCE};
    tensor.mapping = mmap(NULL, tensor.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (tensor.mapping == MAP_FAILED || mprotect(tensor.mapping + FENCE, room, PROT_READ | PROT_WRITE) != 0) {
        perror("cannot map memory");
        exit(NOT_CHECKED);
    }
    tensor.band_end = tensor.mapping + FENCE + room;
    tensor.data = fenced ? tensor.band_end - bytes : tensor.mapping + FENCE + before;
    tensor.end = tensor.data + bytes;
    memset(tensor.data - BAND, JUNK, BAND + (spec->sparse ? 0 : bytes));
    memset(tensor.end, JUNK, (size_t)(tensor.band_end - tensor.end));
    for (int64_t i = 0; i < spec->stored; i++) {
        store(&tensor, i, first_value(spec, i, prefill));
    }
    return tensor;
}

static void mark_bands(const placed *tensors, int count, void (*mark)(const volatile void *, size_t)) {
    for (int i = 0; mark != NULL && i < count; i++) {
        mark(tensors[i].data - BAND, BAND);
        mark(tensors[i].end, (size_t)(tensors[i].band_end - tensors[i].end));
    }
}

static void check_unchanged(const placed *tensor, int prefill) {
    for (int64_t i = 0; i < tensor->spec->stored; i++) {
        if (load(tensor, i) != first_value(tensor->spec, i, prefill) && count_failure()) {
            printf("%s: element %" PRId64 " was overwritten\n", tensor->spec->name, i);
        }
    }
}

static void check_junk(const placed *tensor, const uint8_t *from, const uint8_t *to, const char *where) {
    for (; from < to; from++) {
        if (*from != JUNK && count_failure()) {
            printf("%s: written %s, %td bytes from its first element\n", tensor->spec->name, where,
                   from - tensor->data);
        }
    }
}

/* It overwrites the elements, so it comes last. */
static void check_surroundings(const placed *tensor) {
    const tensor_spec *spec = tensor->spec;
    check_junk(tensor, tensor->data - BAND, tensor->data, "before the tensor");
    check_junk(tensor, tensor->end, tensor->band_end, "past the tensor");
    if (!spec->sparse && spec->bits >= 8 && spec->span > spec->stored) {
        for (int64_t i = 0; i < spec->stored; i++) {
            store(tensor, i, repeated(spec, JUNK));
        }
        check_junk(tensor, tensor->data, tensor->end, "in a gap");
    }
}

static bool applies(const placed *tensors, const admitted_row *row) {
    return row->given_tensor == 0 || load(&tensors[row->given_tensor], row->given_index) == row->given;
}

static void check_values(const placed *tensors, int prefill) {
    const admitted_row *end = the_case.rows + the_case.row_count;
    for (const admitted_row *first = the_case.rows, *next = first; first < end; first = next) {
        const placed *tensor = &tensors[first->tensor];
        uint64_t got = load(tensor, first->index);
        bool admitted = false;
        for (; next < end && next->tensor == first->tensor && next->index == first->index; next++) {
            admitted = admitted || (applies(tensors, next) && got >= next->low && got <= next->high);
        }
        if (admitted || !count_failure()) {
            continue;
        }
        printf("%s: element %" PRId64 " is 0x%" PRIx64 "%s", tensor->spec->name, first->index, got,
               got == repeated(tensor->spec, prefill) ? ", as before the call" : "");
        for (const admitted_row *row = first; row < next; row++) {
            printf("%s %s", row == first ? "; admitted:" : ", or", row->words);
        }
        putchar('\n');
    }
}

static bool declines_what_it_took(void);

static void judge(const placed *tensors, int count, opfuzz_status status, int prefill) {
    bool valid = the_case.broken_rule == NULL;
    if (valid && status == OPFUZZ_UNSUPPORTED && declines_what_it_took()) {
        failures++;
        puts("the kernel declined a call that it had taken before");
    } else if (valid && status == OPFUZZ_UNSUPPORTED) {
        puts("NOT CHECKED: the kernel declined the call");
        exit(NOT_CHECKED);
    } else if (valid && status == OPFUZZ_OK) {
        check_values(tensors, prefill);
    } else if (valid && count_failure()) {
        printf("the kernel refused a valid call, with status %d\n", (int)status);
    } else if (status == OPFUZZ_OK && count_failure()) {
        printf("the kernel accepted an invalid call: %s\n", the_case.broken_rule);
    }
    for (int i = 0; i < count; i++) {
        if (tensors[i].spec->is_input || (!valid && status != OPFUZZ_OK)) {
            check_unchanged(&tensors[i], prefill);
        }
        check_surroundings(&tensors[i]);
    }
}

static bool calling;

static void on_exit_call(void) {
    if (calling) {
        puts("FAILED: the kernel called exit");
        fflush(stdout);
        _exit(FAILED);
    }
}

static void place_call(placed_call *call, const call_spec *made, bool fenced, int prefill) {
    call->spec = made;
    for (int i = 0; i < made->tensor_count; i++) {
        const tensor_spec *spec = &made->tensors[i];
        placed *tensor = &call->tensors[i];
        *tensor = place(spec, fenced, prefill);
        call->views[i] =
            (opfuzz_tensor){spec->null_data ? NULL : tensor->data, spec->dtype, spec->rank, spec->shape, spec->strides};
        call->arguments[i] = spec->absent ? NULL : &call->views[i];
        if (spec->in_place > 0) {
            memcpy(tensor->data, call->tensors[spec->in_place - 1].data, (size_t)(tensor->end - tensor->data));
            call->views[spec->in_place - 1].data = tensor->data;
        }
    }
}

static void unmap_call(const placed_call *call) {
    for (int i = 0; i < call->spec->tensor_count; i++) {
        munmap(call->tensors[i].mapping, call->tensors[i].size);
    }
}

static opfuzz_status make_call(const placed_call *call) {
    mark_bands(call->tensors, call->spec->tensor_count, __asan_poison_memory_region);
    alarm(the_case.seconds);
    calling = true;
    opfuzz_status status = call->spec->kernel(call->arguments);
    calling = false;
    alarm(0);
    mark_bands(call->tensors, call->spec->tensor_count, __asan_unpoison_memory_region);
    return status;
}

/* Returns how many of them the kernel declined. */
static int make_earlier_calls(void) {
    int declined = 0;
    for (int i = 0; i < the_case.earlier_count; i++) {
        placed_call call = {0};
        place_call(&call, &the_case.earlier[i], false, JUNK);
        declined += make_call(&call) == OPFUZZ_UNSUPPORTED;
        unmap_call(&call);
    }
    return declined;
}

static int declined_earlier;
static bool taken;

static bool declines_what_it_took(void) {
    return taken || make_earlier_calls() > declined_earlier;
}

#ifdef CONCURRENT
static void *keep_calling(void *spec) {
    placed_call call = {0};
    place_call(&call, spec, false, JUNK);
    for (;;) {
        call.spec->kernel(call.arguments);
    }
    return NULL;
}
#endif

static void start_concurrent_calls(void) {
#ifdef CONCURRENT
    for (int i = 0; i < the_case.concurrent_count; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, keep_calling, (void *)&the_case.concurrent[i]);
    }
    usleep(100000);
#endif
}

static void run(bool fenced, int prefill) {
    placed_call call = {0};
    place_call(&call, &the_case.call, fenced, prefill);
    judge(call.tensors, the_case.call.tensor_count, make_call(&call), prefill);
    taken = true;
    unmap_call(&call);
}

static void on_signal(int number) {
    const char *text =
        number == SIGALRM ? "FAILED: the kernel did not return in time\n" : "FAILED: the kernel crashed\n";
    _exit(write(STDOUT_FILENO, text, strlen(text)) != 0 ? FAILED : NOT_CHECKED);
}

static void catch_signals(void) {
    static const int numbers[] = {SIGALRM, SIGABRT, SIGILL, SIGTRAP, SIGSEGV, SIGBUS, SIGFPE};
    static char stack[1 << 16];
    int count = __asan_poison_memory_region != NULL ? 4 : 7; /* the sanitizer reports the last three better */
    if (count == 7) {
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    }
    for (int i = 0; i < count; i++) {
        sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    }
}

int main(void) {
    catch_signals();
    atexit(on_exit_call);
    declined_earlier = make_earlier_calls();
    start_concurrent_calls();
    /* Two prefills, so that an unwritten element cannot pass for the right one. */
    for (int round = 0; round < 3 + 2 * the_case.tries && failures == 0; round++) {
        run(round % 3 == 2, round % 3 == 0 ? 0xa5 : 0x5a);
    }
    printf("%s: %s\n", failures > 0 ? "FAILED" : "passed", the_case.coverage);
#ifdef CONCURRENT
    fflush(stdout);
    _exit(failures > 0 ? FAILED : PASSED); /* the other threads still need the kernel's static objects */
#endif
    return failures > 0 ? FAILED : PASSED;
}
