/* What `opfuzz ops` tells of an operator: its signature and dtypes, and which SoC runs it how. */
#ifndef OPFUZZ_CLI_OP_LISTING_H
#define OPFUZZ_CLI_OP_LISTING_H

#include "harness/base/json.h"
#include "harness/case/registry.h"

/* As docs/npu.md describes it. */
json_t *op_listing_describe(const op_descriptor *op);

#endif
