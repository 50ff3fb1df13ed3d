/* What a tiling function may ask about the SoC. */
#ifndef ASCENDC_MODEL_HOST_PLATFORM_H
#define ASCENDC_MODEL_HOST_PLATFORM_H

#include <ascendc_model/host/types.h>
#include <ascendc_model/runtime/soc.h>

enum class NpuArch {
    DAV_1001 = 1001,
    DAV_2002 = 2002,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3003 = 3003,
    DAV_3113 = 3113,
    DAV_3510 = 3510,
    DAV_5102 = 5102,
    DAV_RESV = 0xffff
};

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM };

/* The count of vector cores differs from call to call, as it does between a SoC's variants and under a quota. */
struct PlatFormInfos {
    uint32_t cores = AscendC::model::most_cores;

    uint32_t GetCoreNum() const {
        return cores;
    }
    uint32_t GetCoreNumByType(const std::string &) const {
        return cores;
    }
    bool GetPlatformRes(const std::string &, const std::string &, std::string &) const {
        return false;
    }
    void GetLocalMemSize(LocalMemType type, uint64_t &size) const {
        constexpr uint64_t kib = 1024;
        constexpr uint64_t sizes[] = {64 * kib,
                                      64 * kib,
                                      128 * kib,
                                      512 * kib,
                                      128 * kib * kib,
                                      AscendC::model::unified_buffer_bytes,
                                      64 * kib * kib * kib};
        size = sizes[static_cast<int>(type)];
    }
};

} // namespace fe

namespace AscendC::model {
inline fe::PlatFormInfos current_platform;
}

namespace platform_ascendc {

using CoreMemType = fe::LocalMemType;
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_93,
    ASCEND910_55,
    KIRINX90,
    KIRIN9030,
    RESERVED_VERSION = 99999
};

class PlatformAscendC {
  public:
    explicit PlatformAscendC(const fe::PlatFormInfos *facts) : platform(facts) {}

    uint32_t GetCoreNum() const {
        return platform->cores;
    }
    uint32_t GetCoreNumAiv() const {
        return platform->cores;
    }
    uint32_t GetCoreNumAic() const {
        return (platform->cores + 1) / 2;
    }
    void GetCoreMemSize(CoreMemType type, uint64_t &size) const {
        platform->GetLocalMemSize(type, size);
    }
    uint32_t GetLibApiWorkSpaceSize() const {
        return AscendC::model::system_workspace_bytes;
    }
    uint32_t GetVecRegLen() const {
        return AscendC::model::vector_bytes;
    }
    NpuArch GetCurNpuArch() const {
        return static_cast<NpuArch>(__NPU_ARCH__);
    }
    SocVersion GetSocVersion() const {
        return AscendC::model::has_registers ? SocVersion::ASCEND950 : SocVersion::ASCEND910B;
    }

  private:
    const fe::PlatFormInfos *platform;
};

struct PlatformAscendCManager {
    static PlatformAscendC *GetInstance(const char * = nullptr) {
        static PlatformAscendC instance(&AscendC::model::current_platform);
        return &instance;
    }
};

} // namespace platform_ascendc

#endif
