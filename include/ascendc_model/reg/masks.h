/* Logic and moves on mask registers, under their present and their older names. */
#ifndef ASCENDC_MODEL_REG_MASKS_H
#define ASCENDC_MODEL_REG_MASKS_H

#include <ascendc_model/reg/registers.h>

namespace AscendC::Reg {

/* Sets each bit `i` of dst, which may also be a source. */
#define ASCENDC_MODEL_MASK_CALL(Name, Older, head, parameters, ...)                                                    \
    ASCENDC_MODEL_MASK_NAME(Name, head, parameters, __VA_ARGS__)                                                       \
    ASCENDC_MODEL_MASK_NAME(Older, head, parameters, __VA_ARGS__)
#define ASCENDC_MODEL_MASK_NAME(Name, head, parameters, ...)                                                           \
    head void Name parameters {                                                                                        \
        MaskReg result;                                                                                                \
        for (int i = 0; i < model::vector_bytes; i++) {                                                                \
            result.on[i] = __VA_ARGS__;                                                                                \
        }                                                                                                              \
        dst = result;                                                                                                  \
    }
#define ASCENDC_MODEL_ONE_MASK (MaskReg & dst, const MaskReg &a, const MaskReg &mask)
#define ASCENDC_MODEL_TWO_MASKS (MaskReg & dst, const MaskReg &a, const MaskReg &b, const MaskReg &mask)
#define ASCENDC_MODEL_PART template <HighLowPart part = HighLowPart::LOWEST>

ASCENDC_MODEL_MASK_CALL(And, MaskAnd, inline, ASCENDC_MODEL_TWO_MASKS, mask.on[i] && a.on[i] && b.on[i])
ASCENDC_MODEL_MASK_CALL(Or, MaskOr, inline, ASCENDC_MODEL_TWO_MASKS, mask.on[i] && (a.on[i] || b.on[i]))
ASCENDC_MODEL_MASK_CALL(Xor, MaskXor, inline, ASCENDC_MODEL_TWO_MASKS, mask.on[i] && a.on[i] != b.on[i])
ASCENDC_MODEL_MASK_CALL(Select, MaskSel, inline, ASCENDC_MODEL_TWO_MASKS, mask.on[i] ? a.on[i] : b.on[i])
ASCENDC_MODEL_MASK_CALL(Not, MaskNot, inline, ASCENDC_MODEL_ONE_MASK, mask.on[i] && !a.on[i])
ASCENDC_MODEL_MASK_CALL(Move, MaskMov, inline, ASCENDC_MODEL_ONE_MASK, mask.on[i] && a.on[i])
ASCENDC_MODEL_MASK_CALL(Move, MaskMov, inline, (MaskReg & dst, const MaskReg &a), a.on[i])
ASCENDC_MODEL_MASK_CALL(Pack, MaskPack, ASCENDC_MODEL_PART, (MaskReg & dst, const MaskReg &a),
                        i / 128 == static_cast<int>(part) && a.on[i % 128 * ptrdiff_t{2}])
ASCENDC_MODEL_MASK_CALL(UnPack, MaskUnPack, ASCENDC_MODEL_PART, (MaskReg & dst, const MaskReg &a),
                        i % 2 == 0 && a.on[static_cast<int>(part) * 128 + i / 2])

} // namespace AscendC::Reg

#endif
