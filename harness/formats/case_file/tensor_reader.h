/* One tensor of a case file, read in two steps so that its size is checked before its elements take memory. */
#ifndef OPFUZZ_FORMATS_CASE_FILE_TENSOR_READER_H
#define OPFUZZ_FORMATS_CASE_FILE_TENSOR_READER_H

#include "harness/base/json.h"
#include "harness/formats/data_file.h"

typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_GOLDEN } tensor_role;

typedef struct {
    const json_t *object;
    tensor_role role;
    const char *name;   /* for messages */
    const char *folder; /* that `file` is relative to */
    const char *source; /* which member holds the elements, or NULL */
    data_file file;
} tensor_reader;

/* All but listed elements. An output or a golden comes with the dtype and shape that it has by default. */
bool tensor_read_layout(tensor_reader *reader, operand *tensor, GError **error);

bool tensor_read_elements(tensor_reader *reader, operand *tensor, GError **error);

#endif
