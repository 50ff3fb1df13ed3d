/* AddExample in many ways. Each kernel is sound, unless FAULTY is set: then the line marked with its name breaks the
 * rule that the mark gives. KERNEL picks a kernel by its position; without it, the count of elements does. */
#include "kernel_operator.h"

#include <opfuzz/ascendc.h>

using namespace AscendC;

namespace {

const bool faulty = getenv("FAULTY") != nullptr;
constexpr int tile = 128;

/* One core's tile. */
struct Tile {
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffers[3];
    GlobalTensor<float> x1, x2, y, workspace;
    LocalTensor<float> a, b, c;
    int count;

    void open(GM_ADDR first, GM_ADDR second, GM_ADDR result, GM_ADDR scratch, int64_t total) {
        int64_t start = GetBlockIdx() * tile;
        count = static_cast<int>(min(total - start, tile));
        x1.SetGlobalBuffer(reinterpret_cast<float *>(first) + start);
        x2.SetGlobalBuffer(reinterpret_cast<float *>(second) + start);
        y.SetGlobalBuffer(reinterpret_cast<float *>(result) + start);
        workspace.SetGlobalBuffer(reinterpret_cast<float *>(scratch));
        for (auto &buffer : buffers) {
            pipe.InitBuffer(buffer, tile * sizeof(float));
        }
        a = buffers[0].Get<float>();
        b = buffers[1].Get<float>();
        c = buffers[2].Get<float>();
        DataCopyPad(a, x1, bytes(), {});
        DataCopyPad(b, x2, bytes(), {});
    }

    DataCopyExtParams bytes() const {
        return {1, count * sizeof(float), 0, 0, 0};
    }

    void add_and_send() const {
        Add(c, a, b, count);
        DataCopyPad(y, c, bytes());
    }
};

void reads_past_input(Tile &t) {
    DataCopy(t.a, t.x1, (t.count + (faulty ? 7 : 0)) / 8 * 8); // reads_past_input: global-overrun
    t.add_and_send();
}

void writes_past_output(Tile &t) {
    t.add_and_send();
    t.y.SetValue(t.count - !faulty, t.c(t.count - 1)); // writes_past_output: global-overrun
}

void cuts_a_copy(Tile &t) {
    DataCopy(t.b, t.x2, faulty ? t.count : t.count / 8 * 8); // cuts_a_copy: partial-block
    t.add_and_send();
}

void overruns_a_buffer(Tile &t) {
    TBuf<> small;
    t.pipe.InitBuffer(small, t.count * (faulty ? sizeof(half) : sizeof(float)));
    DataCopyPad(small.Get<float>(), t.x1, t.bytes(), {}); // overruns_a_buffer: local-overrun
    t.add_and_send();
}

void stores_a_whole_register(Tile &t) {
    TBuf<> block, next;
    t.pipe.InitBuffer(block, 32);
    t.pipe.InitBuffer(next, 32);
    Reg::RegTensor<float> values;
    Reg::LoadAlign(values, block.Get<float>().GetPhyAddr());
    Reg::MaskReg mask = faulty ? Reg::CreateMask<float>() : Reg::CreateMask<float, Reg::MaskPattern::VL8>();
    Reg::StoreAlign(block.Get<float>().GetPhyAddr(), values, mask); // stores_a_whole_register: local-overrun
    t.add_and_send();
}

void starts_off_a_block(Tile &t) {
    int head = min(t.count, faulty ? 4 : 8);
    Add(t.c, t.a, t.b, head);
    Add(t.c[head], t.a[head], t.b[head], t.count - head); // starts_off_a_block: misaligned
    DataCopyPad(t.y, t.c, t.bytes());
}

void masks_too_many(Tile &t) {
    Add(t.c, t.a, t.b, faulty ? 128 : 64, faulty ? 1 : 2, {}); // masks_too_many: out-of-range
    DataCopyPad(t.y, t.c, t.bytes());
}

void repeats_too_often(Tile &t) {
    Duplicate(t.c, 0.0f, 64, 255 + faulty, 1, 0); // repeats_too_often: out-of-range
    t.add_and_send();
}

void strides_too_far(Tile &t) {
    UnaryRepeatParams params;
    params.srcRepStride = faulty ? 264 : 8;
    Abs(t.c, t.a, 64, 2, params); // strides_too_far: out-of-range
    t.add_and_send();
}

void fills_the_buffer(Tile &t) {
    TBuf<> rest;
    t.pipe.InitBuffer(rest, (248 << 10) - sizeof(float) * 3 * tile + faulty); // fills_the_buffer: unified-buffer-full
    t.add_and_send();
}

void forgets_to_free(Tile &t) {
    TQue<TPosition::VECIN, 1> queue;
    t.pipe.InitBuffer(queue, 2, 32);
    for (int i = 0; i < 3; i++) {
        LocalTensor<float> tensor = queue.AllocTensor<float>(); // forgets_to_free: endless-wait
        if (!faulty) {
            queue.FreeTensor(tensor);
        }
    }
    t.add_and_send();
}

void forgets_to_queue(Tile &t) {
    TQue<TPosition::VECIN, 1> queue;
    t.pipe.InitBuffer(queue, 1, 32);
    if (!faulty) {
        queue.EnQue(queue.AllocTensor<float>());
    }
    queue.FreeTensor(queue.DeQue<float>()); // forgets_to_queue: endless-wait
    t.add_and_send();
}

void queues_too_many(Tile &t) {
    TQue<TPosition::VECIN, 1> queue;
    t.pipe.InitBuffer(queue, 2, 32);
    for (int i = 0; i < 1 + faulty; i++) {
        queue.EnQue(queue.AllocTensor<float>()); // queues_too_many: queue-full
    }
    t.add_and_send();
}

void skips_a_barrier(Tile &t) {
    if (!faulty || GetBlockIdx() != 1) {
        SyncAll(); // skips_a_barrier: endless-wait
    }
    t.add_and_send();
}

/* The sound twin reads unwritten memory too, and even sends it to the workspace. */
void adds_to_junk(Tile &t) {
    DataCopy(t.workspace[GetBlockIdx() * tile], t.c, tile);
    Duplicate(t.c, -0.0f, t.count - faulty);
    Add(t.a, t.a, t.c, tile); // adds_to_junk: unwritten-read
    t.add_and_send();
}

void branches_on_junk(Tile &t) {
    t.c.SetValue(faulty ? 0 : 1, 0.0f);
    if (std::isnan(t.c.GetValue(1))) { // branches_on_junk: unwritten-read
        t.a.SetValue(0, 1e30f);
    }
    t.add_and_send();
}

/* Both cores write the same value, so only the rule can tell. */
void overlaps_a_neighbour(Tile &t) {
    t.add_and_send();
    if (faulty && GetBlockIdx() == 1) {
        t.y.SetValue(-1, t.x1.GetValue(-1) + t.x2.GetValue(-1)); // overlaps_a_neighbour: write-race
    }
}

/* Core 0 adds the last tile's x2 into what that tile's own core copied out. */
void adds_before_a_barrier(Tile &t) {
    bool is_last = GetBlockIdx() == GetBlockNum() - 1;
    is_last ? DataCopyPad(t.y, t.a, {1, 4, 0, 0}) : void(); // adds_before_a_barrier: write-race
    if (!faulty) {
        SyncAll();
    }
    if (GetBlockIdx() == 0) {
        DataCopyPad(t.c, t.x2[(GetBlockNum() - 1) * tile], {1, 4, 0, 0}, {});
        SetAtomicAdd<float>();
        DataCopyPad(t.y[(GetBlockNum() - 1) * tile], t.c, {1, 4, 0, 0});
        SetAtomicNone();
    }
    Add(t.c, t.a, t.b, t.count);
    for (int i = is_last ? 1 : 0; i < t.count; i++) {
        t.y.SetValue(i, t.c.GetValue(i));
    }
}

/* Each core is handed its first x1 by the core after it. */
void reads_before_a_barrier(Tile &t) {
    int64_t previous = (GetBlockIdx() + GetBlockNum() - 1) % GetBlockNum();
    t.workspace.SetValue(previous, t.x1.GetValue((previous - GetBlockIdx()) * tile));
    if (!faulty) {
        SyncAll();
    }
    t.a.SetValue(0, t.workspace.GetValue(GetBlockIdx())); // reads_before_a_barrier: read-race
    t.add_and_send();
}

void (*const kernels[])(Tile &) = {
    reads_past_input,   writes_past_output,   cuts_a_copy,           overruns_a_buffer,     stores_a_whole_register,
    starts_off_a_block, masks_too_many,       repeats_too_often,     strides_too_far,       fills_the_buffer,
    forgets_to_free,    forgets_to_queue,     queues_too_many,       skips_a_barrier,       adds_to_junk,
    branches_on_junk,   overlaps_a_neighbour, adds_before_a_barrier, reads_before_a_barrier};

void entry(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, GM_ADDR workspace, int64_t total, size_t choice) {
    Tile t;
    t.open(x1, x2, y, workspace, total);
    kernels[choice](t);
}

} // namespace

opfuzz_status opfuzz_add_example(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y) {
    int64_t total = opfuzz::ascendc::element_count(y), cores = (total + tile - 1) / tile;
    if (y->dtype != OPFUZZ_FLOAT32 || total == 0 || cores > 8) {
        return OPFUZZ_UNSUPPORTED;
    }
    const char *named = getenv("KERNEL");
    size_t choice = (named != nullptr ? strtoul(named, nullptr, 10) : total / 8) % std::size(kernels);
    opfuzz::ascendc::Workspace workspace(cores * tile * sizeof(float));
    return opfuzz::ascendc::launch(cores, entry, x1, x2, y, workspace, total, choice);
}
