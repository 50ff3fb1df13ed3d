/* The core of a stand-in for CANN. It is not hardware, nor a model of it: it computes with opfuzz_kernels, and holds
 * its caller to CANN's rules. Device addresses mean nothing on the host, work runs only when the stream is
 * synchronised, and a broken rule aborts the process. It includes nothing of the harness, so the two agree only through
 * the real names. To try it, set ASCEND_HOME_PATH to build/tests/standin/current and ASCEND_CUSTOM_OPP_PATH to
 * build/tests/standin/package, as absolute paths, and give --target npu.
 *
 *   STANDIN_SOC          the SoC's name; Ascend950PR_9599 by default
 *   STANDIN_DEVICES      how many devices there are; 1 by default
 *   STANDIN_MEMORY       bytes of device memory; 4 GiB by default
 *   STANDIN_DEFECTS      the vendor's published behaviour to switch on, parted by commas: log, nan, overrun, zero-nan
 *   STANDIN_FAULTS       what a faulty launch does, parted by commas: a status, "stuck" or "crash". The first input's
 *                        element count, modulo the length of the list, picks one
 *   STANDIN_FAULT_EVERY  each process's Nth launch is faulty; 1 by default
 *   STANDIN_SINGLE_OP    "refuse" makes aclopCompileAndExecute refuse, as the vendor's manual says of the 950
 *   STANDIN_CALL_LOG       a file that gets a line for each start, launch, fault, broken rule and end */
#ifndef OPFUZZ_TESTS_NPU_STANDIN_H
#define OPFUZZ_TESTS_NPU_STANDIN_H

#include <glib.h>
#include <opfuzz/ops.h>

enum { MAX_RANK = 16, MAX_TENSORS = 5, MAX_HANDLES = 2 * MAX_TENSORS + 1, FORMAT_ND = 2 };
enum { INVALID_PARAM = 100000, NULL_PARAMETER = 161001, BAD_PARAMETER = 161002, TILING_ERROR = 561002 };

/* rules.c */

typedef enum { STAGE_COLD, STAGE_INITIALISED, STAGE_DEVICE_SET, STAGE_FAULTED } process_stage;

const char *standin_setting(const char *name, const char *otherwise);
int64_t standin_number(const char *name, const char *otherwise);
bool standin_has_defect(const char *name);
const char *standin_soc(void);
bool standin_is_950(void);
void standin_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

G_GNUC_NORETURN void standin_abort(const char *broken_rule);

static inline void standin_rule(bool kept, const char *rule) {
    if (!kept) {
        standin_abort(rule);
    }
}

/* Checks the thread, and that the process is at this stage; and moves it to another. */
void standin_expect(process_stage stage);
void standin_advance(process_stage stage);

/* Leaves a message for aclGetRecentErrMsg, and returns `status`. Taking the message clears it. */
int standin_refuse(int status, const char *message);
const char *standin_take_message(void);

/* A handle is never used twice, so one that is stale shows. The object is a copy of `contents`. */
void *standin_create(const char *kind, const void *contents, size_t size);
void *standin_object(const char *kind, const void *handle);
bool standin_is_alive(const void *handle);
void standin_destroy(const char *kind, const void *handle);
int standin_object_count(void);

/* memory.c */

/* NULL when the device is full. */
void *standin_allocate(size_t size);
void standin_free(void *address);
int standin_buffer_count(void);

/* The host's bytes behind a device address; NULL unless `size` bytes from it lie in one buffer. */
char *standin_bytes(const void *address, int64_t size);

/* tasks.c */

typedef struct {
    bool present;
    opfuzz_dtype dtype;
    int32_t rank;
    int64_t shape[MAX_RANK];
    int64_t strides[MAX_RANK];
    char *first; /* a device address */
} device_tensor;

typedef struct task task;
struct task {
    const char *op;
    int input_count;
    int tensor_count;
    device_tensor tensors[MAX_TENSORS];
    const void *handles[MAX_HANDLES]; /* that must outlive the work */
    int64_t dim;
    bool flags[2];
    opfuzz_swiglu_mx_quant_attrs swiglu;
    opfuzz_status (*compute)(const task *work, const opfuzz_tensor *views);
    int (*misbehave)(const task *work, const opfuzz_tensor *views); /* runs after `compute`; may be NULL */
    uint64_t workspace_size;
    void *workspace;
};

int64_t standin_count(const device_tensor *tensor);
int64_t standin_dtype_bytes(opfuzz_dtype dtype, int64_t count);
void standin_make_dense(device_tensor *tensor);

/* Bytes from the first element to the end of the last. */
int64_t standin_span(const device_tensor *tensor);

/* The element of `view` that is broadcast to the row-major `index` of `frame`. */
char *standin_element(const opfuzz_tensor *view, const opfuzz_tensor *frame, int64_t index);

/* A float32, float16 or bfloat16 element. */
float standin_load(opfuzz_dtype dtype, const char *element);

/* Fills in the task's tensors from its handles. False if one is NULL, unless it is at `optional`. */
bool standin_bind(task *work, int optional);

/* The status that `compute` gives, with the outputs left alone. */
int standin_validate(const task *work);

/* The two phases of an aclnn operator. */
int standin_plan(task *work, uint64_t *workspace_size, void **executor);
int standin_launch(const char *op, void *workspace, uint64_t workspace_size, void *executor, void *stream);

void standin_queue(const task *work, void *stream);
bool standin_is_busy(void);
int standin_synchronise(int32_t milliseconds);

typedef struct {
    char *address;
    size_t size;
} data_buffer;

typedef struct {
    bool grad_x;
    bool grad_y;
} op_attributes;

#endif
