#include "harness/targets/npu/device.h"

#include "harness/targets/npu/device_lock.h"

static const char *recent_message(const npu_device *device) {
    const char *message = device->kit.api.aclGetRecentErrMsg();
    return message != NULL ? message : "";
}

bool device_check(const npu_device *device, acl_status status, const char *function, bool may_refuse,
                  npu_outcome *result) {
    if (status == 0) {
        return true;
    }
    npu_outcome failure = {.status = status, .meaning = acl_status_meaning(status)};
    if (failure.meaning == ACL_MEANS_REFUSAL && !may_refuse) {
        failure.meaning = ACL_MEANS_FAULT;
    }
    g_strlcpy(failure.function, function, sizeof failure.function);
    g_strlcpy(failure.message, recent_message(device), sizeof failure.message);
    if (result->status == 0 || (npu_outcome_is_fatal(&failure) && !npu_outcome_is_fatal(result))) {
        *result = failure;
    }
    return false;
}

static bool require(const npu_device *device, acl_status status, const char *function, GError **error) {
    return status == 0 ||
           fail(error, STATUS_CANNOT_RUN, "no usable NPU: %s returned %d %s: %s; check the driver with npu-smi info",
                function, status, acl_status_name(status), recent_message(device));
}

static bool start_runtime(npu_device *device, GError **error) {
    const acl_api *api = &device->kit.api;
    acl_status status = api->aclInit(NULL);
    uint32_t count = 0;
    if (!require(device, status == ACL_REPEAT_INITIALIZE ? 0 : status, "aclInit", error) ||
        !require(device, api->aclrtGetDeviceCount(&count), "aclrtGetDeviceCount", error)) {
        return false;
    }
    if ((uint32_t)device->number >= count) {
        return fail(error, STATUS_CANNOT_RUN, "no NPU %d: CANN sees %u device%s", device->number, count,
                    count == 1 ? "" : "s");
    }
    return require(device, api->aclrtSetDevice(device->number), "aclrtSetDevice", error) &&
           require(device, api->aclrtCreateStream(&device->stream), "aclrtCreateStream", error);
}

static void read_version(const acl_api *api, const char *package, char version[NPU_NAME_SIZE]) {
    g_autofree char *name = g_strdup(package);
    char text[ACL_VERSION_SIZE + 1] = "";
    bool known = api->aclsysGetVersionStr != NULL && api->aclsysGetVersionStr(name, text) == 0;
    g_strlcpy(version, known ? text : "unknown", NPU_NAME_SIZE);
}

static bool describe(const npu_device *device, npu_greeting *greeting, GError **error) {
    const acl_api *api = &device->kit.api;
    const char *soc = api->aclrtGetSocName();
    g_strlcpy(greeting->soc_name, soc != NULL ? soc : "", sizeof greeting->soc_name);
    read_version(api, "runtime", greeting->version);
    read_version(api, "driver", greeting->driver);
    for (int i = 0; i < op_count(); i++) {
        const char *library = device->kit.operators[i].library;
        g_strlcpy(greeting->libraries[i], library != NULL ? library : "", sizeof greeting->libraries[i]);
    }
    return soc_classify(greeting->soc_name, &greeting->soc) ||
           fail(error, STATUS_CANNOT_RUN,
                "the SoC \"%s\" is of no known family, so nothing is known to be safe on it; `opfuzz ops` lists them",
                greeting->soc_name);
}

bool device_open(npu_device *device, int number, npu_greeting *greeting, GError **error) {
    device->number = number;
    return toolkit_load(&device->kit, error) && npu_occupy_device(number, error) && start_runtime(device, error) &&
           describe(device, greeting, error);
}

void device_close(npu_device *device) {
    const acl_api *api = &device->kit.api;
    api->aclrtDestroyStream(device->stream);
    api->aclrtResetDevice(device->number);
    api->aclFinalize();
}
