#include "harness/cli/output.h"

#include "harness/base/names.h"

#include <stdio.h>

exit_status print_error(const GError *error) {
    g_autofree char *message = printable_lines(error->message);
    fflush(stdout);
    fprintf(stderr, "opfuzz: %s\n", message);
    return error_status(error);
}

void print_warning(const char *sentence) {
    g_autofree char *line = printable_line(sentence);
    fprintf(stderr, "opfuzz: warning: %s\n", line);
}

void print_json(const json_t *document) {
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
}
