#include "harness/base/error.h"

GQuark error_domain(void) {
    return g_quark_from_static_string("opfuzz");
}

bool fail(GError **error, exit_status status, const char *format, ...) {
    if (error != NULL) {
        va_list values;
        va_start(values, format);
        g_propagate_error(error, g_error_new_valist(error_domain(), (int)status, format, values));
        va_end(values);
    }
    return false;
}

bool fail_in(GError **error, const char *place) {
    g_prefix_error(error, "%s: ", place);
    return false;
}

exit_status error_status(const GError *error) {
    return error->domain == error_domain() ? (exit_status)error->code : STATUS_CANNOT_RUN;
}
