/* The passes over a case's earlier and concurrent calls. */
#include "harness/case/circumstances.h"
#include "harness/run/shrink/shrinker.h"

static GPtrArray **list_of(op_case *c, bool earlier) {
    return earlier ? &c->around.earlier : &c->around.concurrent;
}

static bool offer_without(shrinker *self, bool earlier, guint first, guint count) {
    GPtrArray **place = list_of(shrinker_draft(self), earlier);
    calls_set(place, calls_splice(*place, first, count, NULL));
    return shrinker_offer_calls(self);
}

static void drop_pieces(shrinker *self, bool earlier) {
    guint count = calls_count(*list_of(self->best, earlier));
    for (guint piece = count; piece > 0 && !shrinker_stopped(self); piece = piece == 1 ? 0 : (piece + 1) / 2) {
        for (guint first = 0; first < calls_count(*list_of(self->best, earlier)) && !shrinker_stopped(self);) {
            first += offer_without(self, earlier, first, piece) ? 0 : piece;
        }
    }
}

void shrink_drop_calls(shrinker *self) {
    drop_pieces(self, true);
    drop_pieces(self, false);
}

/* Cuts the last axis that has this extent. */
static void cut_extent(op_case *to, const op_case *from, int64_t extent, int64_t length) {
    operand frame = case_frame(from);
    int axis = frame.rank - 1;
    while (axis >= 0 && frame.shape[axis] != extent) {
        axis--;
    }
    case_copy(to, from);
    if (axis >= 0) {
        window kept = {0};
        kept.axes[axis] = pick_range(0, length);
        case_cut(to, from, &kept);
        case_lay_out_in_place(to);
    }
}

static bool offer_cut_everywhere(shrinker *self, int64_t extent, int64_t length) {
    g_auto(op_case) call = {0};
    g_auto(op_case) cut = {0};
    g_autoptr(GPtrArray) calls = calls_create();
    bool sound = true;
    for (guint i = 0; sound && i < calls_count(self->best->around.earlier); i++) {
        calls_get(self->best->around.earlier, i, &call);
        cut_extent(&cut, &call, extent, length);
        sound = shrinker_is_like(self, &cut, case_broken_rule(&call));
        calls_add(calls, &cut);
    }
    cut_extent(&self->candidate, self->best, extent, length);
    calls_set(&self->candidate.around.earlier, g_steal_pointer(&calls));
    return sound && shrinker_offer_calls(self);
}

/* A stale cache needs two calls that agree in some extents, so neither can be cut there alone. */
void shrink_calls_together(shrinker *self) {
    for (int axis = case_frame(self->best).rank - 1; axis >= 0 && self->best->around.earlier != NULL; axis--) {
        int64_t extent = case_frame(self->best).shape[axis];
        for (int64_t length = 1;
             length < extent && !shrinker_stopped(self) && !offer_cut_everywhere(self, extent, length);) {
            length *= 2;
        }
    }
}
