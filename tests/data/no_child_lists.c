/* Preloaded, it hides the files in /proc that list a thread's children, as some kernels do. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

static int (*real_open)(const char *, int, ...);

static int hiding_open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    if (!real_open) real_open = dlsym(RTLD_NEXT, "open64");
    if (strncmp(path, "/proc/", 6) != 0 || !strstr(path, "/children")) return real_open(path, flags, mode);
    /* So that the test can tell that this had an effect. */
    close(real_open("hidden", O_CREAT | O_WRONLY, 0600));
    errno = ENOENT;
    return -1;
}

int open64(const char *, int, ...) __attribute__((alias("hiding_open")));
