/* Tiling data that the host declares with macros. The struct has plain members too, so a kernel can use the same one.
 */
#ifndef ASCENDC_MODEL_HOST_STRUCTS_H
#define ASCENDC_MODEL_HOST_STRUCTS_H

#include <ascendc_model/host/types.h>

#define BEGIN_TILING_DATA_DEF(Name)                                                                                    \
    struct alignas(8) Name {                                                                                           \
        size_t GetDataSize() const {                                                                                   \
            return sizeof *this;                                                                                       \
        }                                                                                                              \
        void SaveToBuffer(void *buffer, size_t capacity) const {                                                       \
            memcpy(buffer, this, capacity < sizeof *this ? capacity : sizeof *this);                                   \
        }

#define TILING_DATA_FIELD_DEF(Type, name)                                                                              \
    Type name = {};                                                                                                    \
    void set_##name(Type given) {                                                                                      \
        name = given;                                                                                                  \
    }                                                                                                                  \
    Type get_##name() const {                                                                                          \
        return name;                                                                                                   \
    }

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                                                   \
    Type name[count] = {};                                                                                             \
    void set_##name(const Type *given) {                                                                               \
        memmove(name, given, sizeof name);                                                                             \
    }                                                                                                                  \
    Type *get_##name() {                                                                                               \
        return name;                                                                                                   \
    }

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name;
#define END_TILING_DATA_DEF                                                                                            \
    }                                                                                                                  \
    ;
#define REGISTER_TILING_DATA_CLASS(name, Type)

#endif
