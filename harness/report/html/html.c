#include "harness/report/html/html.h"

void html(GString *page, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, values);
    va_end(values);
    g_string_append(page, markup);
}

void html_list(GString *page, const char *lead, const json_t *sentences) {
    for (size_t i = 0; i < json_array_size(sentences); i++) {
        g_string_append(page, i == 0 ? "<ul>" : "");
        html(page, "<li>%s%s</li>", lead, json_element_text(sentences, i));
    }
    g_string_append(page, json_array_size(sentences) > 0 ? "</ul>\n" : "");
}

count_text html_count(json_int_t count) {
    g_autoptr(GString) digits = g_string_new(NULL);
    g_string_printf(digits, "%lld", count);
    for (gssize place = (gssize)digits->len - 3; place > 0; place -= 3) {
        g_string_insert_c(digits, place, ',');
    }
    count_text grouped;
    g_strlcpy(grouped.text, digits->str, sizeof grouped.text);
    return grouped;
}

void html_count_cell(GString *page, json_int_t count) {
    html(page, "<td class=\"number\">%s</td>", html_count(count).text);
}
