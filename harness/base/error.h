/* Errors travel as GError. The code is the exit status that the error earns. */
#ifndef OPFUZZ_BASE_ERROR_H
#define OPFUZZ_BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Of those that apply, the highest wins. */
typedef enum { STATUS_CLEAN = 0, STATUS_FINDING = 1, STATUS_BAD_INPUT = 2, STATUS_CANNOT_RUN = 3 } exit_status;

GQuark error_domain(void);

/* Sets `error`, which may be NULL, and returns false. */
bool fail(GError **error, exit_status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Puts "PLACE: " before the message of an error that is set, and returns false. */
bool fail_in(GError **error, const char *place);

/* An error from a library, such as a full disk, earns STATUS_CANNOT_RUN. */
exit_status error_status(const GError *error);

#endif
