/* The warm start of a compiled program. It is preloaded, and forks before any code
 * of the program's has run. `unix/server.rs` describes the requests and replies.
 *
 * It calls the kernel by number, since contest programs have
 * globals of their own with names such as `read` and `wait`. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef __GLIBC__
#error only glibc passes the arguments to a constructor
#endif

static char request[4097];

static long descriptor_in(const char *variable) {
    const char *digit = getenv(variable);
    long descriptor = 0;
    if (!digit) _exit(1);
    while (*digit) descriptor = descriptor * 10 + (*digit++ - '0');
    unsetenv(variable);
    return descriptor;
}

/* A new process finds the loader's leavings on its stack. Zeros would hide a local that is never set. */
__attribute__((noinline)) static void litter_the_stack(void) {
    volatile unsigned char litter[8192];
    unsigned at;
    for (at = 0; at < sizeof litter; at++) litter[at] = (unsigned char)(at * 37 | 1);
}

static void take_arguments(char **argv, int argc) {
    char *text = request + 1;
    int place;
    for (place = argc - request[0]; place < argc; place++) {
        argv[place] = text;
        while (*text++) {}
    }
}

static int64_t microseconds(struct timeval span) {
    return (int64_t)span.tv_sec * 1000000 + span.tv_usec;
}

/* It returns only in a child, which goes on to the program's initialisers and `main`. */
__attribute__((constructor)) static void serve(int argc, char **argv) {
    long requests = descriptor_in("MAZEBENCH_REQUESTS");
    long replies = descriptor_in("MAZEBENCH_REPLIES");
    int64_t reply[3] = {0, 0, 0};
    unsetenv("LD_PRELOAD");
    unsetenv("LD_BIND_NOW");
    litter_the_stack();
    for (;;) {
        struct rusage usage;
        int status;
        pid_t child;
        syscall(SYS_write, replies, reply, sizeof reply);
        if (syscall(SYS_read, requests, request, sizeof request - 1) <= 0) _exit(0);
        take_arguments(argv, argc);
        child = fork();
        if (child == 0) break;
        if (child < 0 || syscall(SYS_wait4, child, &status, 0, &usage) < 0) _exit(1);
        reply[0] = status;
        reply[1] = microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
        reply[2] = (int64_t)usage.ru_maxrss * 1024;
    }
    syscall(SYS_close, requests);
    syscall(SYS_close, replies);
}
