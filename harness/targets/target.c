#include "harness/targets/target.h"
#include "harness/targets/scalar.h"

#include "harness/targets/builtin.h"
#include "harness/targets/npu/npu_target.h"
#include "harness/targets/plugin.h"
#include "harness/targets/python/python_target.h"
#include "harness/targets/reference.h"

target *target_create(const check_settings *settings, int index, GError **error) {
    const target_spec *spec = &settings->targets[index];
    switch (spec->kind) {
    case TARGET_BUILTIN:
        return builtin_target_create(error);
    case TARGET_ORACLE:
        return oracle_target_create();
    case TARGET_RECORDED:
        return recorded_target_create();
    case TARGET_SOURCE:
    case TARGET_SHARED_OBJECT:
        return plugin_target_create(spec, error);
    case TARGET_SCALAR:
        return scalar_target_create(spec, error);
    case TARGET_PYTHON:
    case TARGET_TORCH:
        return python_target_create(settings, spec, error);
    case TARGET_NPU:
        return npu_target_create(settings, error);
    }
    g_assert_not_reached();
}
