/* One core: its unified buffer, which bytes of that are written, and its special registers. */
#ifndef ASCENDC_MODEL_RUNTIME_CORE_H
#define ASCENDC_MODEL_RUNTIME_CORE_H

#include <ascendc_model/runtime/convert.h>

namespace AscendC {
class TPipe;
}

namespace AscendC::model {

/* One buffer of a queue. */
struct Slot {
    uint8_t *begin, *end;
    bool taken;
};

/* Where a local tensor starts, and the buffer that it must stay in. */
struct Place {
    uint8_t *at = nullptr, *begin = nullptr, *end = nullptr;
    Slot *slot = nullptr;
};

/* What unwritten local memory holds, and the count of reads of it. launch.h varies the one if the other is not 0. */
struct Junk {
    uint8_t byte = 0xff; /* NaN in every float type */
    int64_t reads = 0;
    /* To find the read that matters: reads before `changed_reads` see `changed_byte`, and `fatal_read` is reported. */
    int64_t changed_reads = -1, fatal_read = -1;
    uint8_t changed_byte = 0;
    const char *consequence = "";
};
inline Junk junk;

enum class Atomic { none, add, max, min };
using Combine = void (*)(uint8_t *old_values, const uint8_t *new_values, int64_t bytes, Atomic kind);

struct CopyLoop {
    int64_t sizes[2] = {1, 1}, source_strides[2] = {}, target_strides[2] = {};
};

/* What starts anew with each kernel. */
struct Registers {
    int index = 0;
    TPipe *pipe = nullptr;
    uint8_t *system_workspace = nullptr;
    int slot_count = 0, buffer_count = 0;
    bool counter_mode = false;
    uint64_t mask[2] = {~uint64_t{0}, ~uint64_t{0}};
    uint8_t compare_mask[32] = {};
    uint64_t control = uint64_t{1} << 60 | uint64_t{1} << 48; /* floats overflow to infinity, and integers saturate */
    Atomic atomic = Atomic::none;
    Combine combine = nullptr;
    CopyLoop loops[2]; /* out, in */
    bool has_pad_value = false;
    uint8_t pad_value[8] = {};
    double dequantize_scale = 1, last_sum = 0;
    int64_t squeezed_bytes = 0, last_squeezed_bytes = 0;
};

class Core : public Registers {
  public:
    /* A register load may read past the last buffer, into the part that the compiler keeps. */
    static constexpr int64_t capacity = unified_buffer_bytes + 8192, page = 512;
    static constexpr int most_buffers = 256;

    alignas(512) uint8_t memory[capacity];
    Slot slots[most_buffers];

    Core() {
        touch(memory, capacity);
    }

    void start(int block_index) {
        static_cast<Registers &>(*this) = Registers{};
        index = block_index;
        if (filled_with != junk.byte) {
            touch(memory, capacity);
        }
        for (int64_t first = 0, end = 0; first < touched_end; first = end + 1) {
            for (end = first; end < touched_end && touched[end];) {
                touched[end++] = false;
            }
            if (end > first) {
                spoil(memory + first * page, (end - first) * page);
            }
        }
        touched_end = 0;
        filled_with = junk.byte;
    }

    Place add_buffer(int64_t offset, int64_t bytes) {
        if (offset < 0 || bytes < 0 || offset + bytes > unified_buffer_bytes) {
            broken("unified-buffer-full", "needs %lld bytes from offset %lld, and the unified buffer has %lld",
                   static_cast<long long>(bytes), static_cast<long long>(offset),
                   static_cast<long long>(unified_buffer_bytes));
        }
        uint8_t *begin = memory + offset;
        if (!is_in_one_buffer(begin, bytes)) {
            buffers[buffer_count < most_buffers ? buffer_count++ : 0] = {begin, begin + bytes, false};
            if (buffer_count == most_buffers) {
                buffers[1] = {memory, memory + unified_buffer_bytes, false}; /* too many to tell apart */
            }
        }
        return {begin, begin, begin + bytes, nullptr};
    }

    bool is_in_one_buffer(const uint8_t *at, int64_t bytes) const {
        for (int i = 0; i < buffer_count; i++) {
            if (at >= buffers[i].begin && at + bytes <= buffers[i].end) {
                return true;
            }
        }
        return false;
    }

    /* Whether the bytes run into a buffer from before its start. */
    bool spills_into_a_buffer(const uint8_t *at, int64_t bytes) const {
        for (int i = 0; i < buffer_count; i++) {
            if (at < buffers[i].begin && at + bytes > buffers[i].begin) {
                return !is_in_one_buffer(at, bytes);
            }
        }
        return false;
    }

    /* These bytes may change, so the next kernel needs them filled again. */
    void touch(const uint8_t *at, int64_t bytes) {
        for (int64_t i = (at - memory) / page; i * page < at - memory + bytes; i++) {
            touched[i] = true;
            touched_end = i < touched_end ? touched_end : i + 1;
        }
    }

    void note_write(uint8_t *at, int64_t bytes) {
        touch(at, bytes);
        memset(written + (at - memory), 1, bytes);
    }

    /* For bytes whose values the manual leaves open. */
    void spoil(uint8_t *at, int64_t bytes) {
        memset(at, junk.byte, bytes);
        memset(written + (at - memory), 0, bytes);
    }

    void note_read(const uint8_t *at, int64_t bytes) {
        int64_t offset = at - memory;
        const void *first = memchr(written + offset, 0, bytes);
        if (first == nullptr) {
            return;
        }
        if (junk.reads == junk.fatal_read) {
            broken("unwritten-read", "reads byte %td of the unified buffer, which nothing has written, and %s",
                   static_cast<const uint8_t *>(first) - written, junk.consequence);
        }
        if (junk.changed_reads >= 0) {
            touch(at, bytes);
            for (int64_t i = offset; i < offset + bytes; i++) {
                memory[i] = written[i] != 0                   ? memory[i]
                            : junk.reads < junk.changed_reads ? junk.changed_byte
                                                              : junk.byte;
            }
        }
        junk.reads++;
    }

  private:
    uint8_t written[capacity];
    bool touched[capacity / page];
    int64_t touched_end = 0;
    uint8_t filled_with = 0;
    Slot buffers[most_buffers];
};

inline Core *running_core;

inline Core &core() {
    if (running_core == nullptr) {
        broken("no-launch", "runs outside a launch");
    }
    return *running_core;
}

inline bool control_bit(int bit) {
    return (core().control >> bit & 1) != 0;
}

inline void check_alignment(const char *operand, const void *at, int64_t unit = block_bytes) {
    auto excess = static_cast<long long>(reinterpret_cast<uintptr_t>(at) % unit);
    if (excess != 0) {
        broken("misaligned", "has %s %lld bytes past a multiple of %lld", operand, excess,
               static_cast<long long>(unit));
    }
}

/* The address of `bytes` bytes at `offset` in a tensor, which must lie in its buffer. */
inline uint8_t *locate(const char *verb, const Place &place, int64_t offset, int64_t bytes) {
    if (place.begin == nullptr) {
        broken("local-overrun", "%s a local tensor that has no buffer", verb);
    }
    int64_t first = place.at - place.begin + offset;
    if (first < 0 || bytes < 0 || bytes > place.end - place.begin - first) {
        broken("local-overrun", "%s %lld bytes at offset %lld of a local buffer of %td", verb,
               static_cast<long long>(bytes), static_cast<long long>(first), place.end - place.begin);
    }
    return place.at + offset;
}

inline const uint8_t *read_local(const Place &place, int64_t offset, int64_t bytes) {
    const uint8_t *at = locate("reads", place, offset, bytes);
    core().note_read(at, bytes);
    return at;
}

/* The caller then fills the bytes. */
inline uint8_t *write_local(const Place &place, int64_t offset, int64_t bytes) {
    uint8_t *at = locate("writes", place, offset, bytes);
    core().note_write(at, bytes);
    return at;
}

template <class T> T read_element(const Place &place, int64_t index) {
    return get_lane<T>(read_local(place, index * bits_of<T> / 8, sizeof(T)), bits_of<T> == 4 ? index % 2 : 0);
}

template <class T> void write_element(const Place &place, int64_t index, T value) {
    set_lane<T>(write_local(place, index * bits_of<T> / 8, sizeof(T)), bits_of<T> == 4 ? index % 2 : 0, value);
}

/* A plain pointer into the unified buffer, which may reach all of it. */
inline Place anywhere(const void *pointer) {
    return {static_cast<uint8_t *>(const_cast<void *>(pointer)), core().memory, core().memory + Core::capacity,
            nullptr};
}

} // namespace AscendC::model

#endif
