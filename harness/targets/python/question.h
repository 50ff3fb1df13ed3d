/* Puts a call into the JSON that python/opfuzz_worker.py reads. */
#ifndef OPFUZZ_TARGETS_PYTHON_QUESTION_H
#define OPFUZZ_TARGETS_PYTHON_QUESTION_H

#include "harness/targets/external/mirror.h"
#include "harness/targets/python/parameters.h"

/* Replaces `text` by the call, once its inputs are in `copies` and its outputs have room there. */
void question_write(GString *text, const target_request *request, const json_t *taken, const mirror *copies);

#endif
