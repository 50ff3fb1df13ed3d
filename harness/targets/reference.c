#include "harness/targets/reference.h"

typedef struct {
    target base;
    oracle_workspace *workspace;
} oracle_target;

static bool call_oracle(target *self, const target_request *request, target_reply *reply,
                        G_GNUC_UNUSED GError **error) {
    const oracle *truth = request->source->op->oracle;
    const char *why = "";
    reply->status = truth->validate(request->call, &why);
    if (reply->status == OPFUZZ_OK) {
        truth->compute(((oracle_target *)self)->workspace, request->call);
    } else {
        g_strlcpy(reply->message, why, sizeof reply->message);
    }
    return true;
}

static void destroy_oracle(target *self) {
    oracle_workspace_destroy(((oracle_target *)self)->workspace);
    g_free(self);
}

target *oracle_target_create(void) {
    oracle_target *self = g_new(oracle_target, 1);
    self->base = (target){.ops = op_set_all(),
                          .memory = ARENA_BANDED,
                          .strict = true,
                          .own_watchdog = true, /* MPFR takes as long as it takes */
                          .build = "opfuzz " OPFUZZ_VERSION,
                          .call = call_oracle,
                          .destroy = destroy_oracle};
    self->workspace = oracle_workspace_create();
    return &self->base;
}

/* The arena already shows the recordings as the outputs. */
static bool call_recorded(G_GNUC_UNUSED target *self, const target_request *request, target_reply *reply,
                          G_GNUC_UNUSED GError **error) {
    if (!request->valid || !case_has_recordings(request->source)) {
        reply->kind = REPLY_SKIPPED;
        const char *broken_rule = "";
        request->source->op->oracle->validate(request->call, &broken_rule);
        g_snprintf(reply->message, sizeof reply->message, "%s%s", request->valid ? "" : "the call is invalid: ",
                   request->valid ? "an output has no recording" : broken_rule);
    }
    return true;
}

static void destroy_recorded(target *self) {
    g_free(self);
}

target *recorded_target_create(void) {
    target *self = g_new(target, 1);
    *self = (target){.ops = op_set_all(),
                     .memory = ARENA_RECORDED,
                     .build = "recording",
                     .call = call_recorded,
                     .destroy = destroy_recorded};
    return self;
}
