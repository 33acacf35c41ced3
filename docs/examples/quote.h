/* Prints any bytes as a quoted string that stays text, for JSON and for Prometheus labels. */
#ifndef QUOTE_H
#define QUOTE_H

#include <stdbool.h>
#include <stdio.h>

/* The length of the UTF-8 character at text, or 0 if it is malformed. */
static inline int utf8_length(const unsigned char *text)
{
    static const unsigned shortest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;
    int length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    unsigned code = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < shortest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

/* Malformed bytes become U+FFFD. JSON needs control characters escaped; Prometheus forbids it. */
static inline void print_quoted(const char *text, bool escape_controls)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        int length = utf8_length(at);
        if (length == 0)
            printf("\xef\xbf\xbd");
        else if (*at == '"' || *at == '\\')
            printf("\\%c", *at);
        else if (*at == '\n')
            printf("\\n");
        else if (*at < ' ' && escape_controls)
            printf("\\u%04x", *at);
        else
            printf("%.*s", length, (const char *)at);
        at += length ? length : 1;
    }
    putchar('"');
}

#endif
