// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 15 1 17 5 8 6 1 1 0 7 1 6 0 6 11 18 0 3
#include <string.h>
#include <strings.h>

void test(unsigned *out, const unsigned *in) {
    char text[40] = "width=640;;Height=480", copy[16], *rest;
    text[6] = '0' + in[2];
    *out++ = strstr(text, "ht=") - text;
    *out++ = strstr(text, "depth") == NULL;
    *out++ = strrchr(text, '=') - text;
    *out++ = strspn(text, "dhitw");
    *out++ = strcspn(text, ";0");
    *out++ = strpbrk(text, "0123456789") - text;
    *out++ = strncasecmp(text + 11, "hEIGHTS", 6) == 0;
    *out++ = strcasecmp(text, "WIDTH") > 0;

    strncpy(copy, text + 18, sizeof copy);
    *out++ = copy[in[13]];
    *out++ = strlen(strncat(strcat(copy, "x"), text, 3));
    *out++ = strcmp(copy, "480xwid") == 0;
    *out++ = (char *)memccpy(copy, text, '=', sizeof copy) - copy;
    for (char *token = strtok_r(text, "=;", &rest); token; token = strtok_r(NULL, "=;", &rest)) *out++ = token - text;
    *out++ = strtok(copy, "d") - copy;
    *out++ = strtok(NULL, "h") - copy;
}
