/* The warm start of a compiled program. It is preloaded, and takes over before any code of the
 * program's has run. `unix/server.rs` describes the requests and replies.
 *
 * A worker, forked from the server, runs the program many times. At each exit it puts its memory
 * back as it was, and returns from the constructor once more. That is sound only while memory is
 * all that a run changes, so any other system call ends the worker. Whenever a worker ends in the
 * middle of a run, the server does that run again in a plain fork.
 *
 * It calls the kernel by number, since contest programs have
 * globals of their own with names such as `read` and `wait`. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#ifndef __GLIBC__
#error only glibc passes the arguments to a constructor
#endif

enum {
    MAX_REGIONS = 64,
    /* Copying more than this takes longer than a fork. */
    MAX_COPIED = 2 << 20,
    /* Of blank memory, this much is copied too, which is quicker than faulting it in again. */
    COPIED_BLANK = 64 << 10,
    /* A worker retires before it nears the limit on CPU time, or has leaked much. */
    MAX_WORKER_MICROSECONDS = 200000,
    MAX_LEAKED_KIB = 8 << 10,
};

/* Writable memory. Its start is copied back after a run, and the rest is made blank again. */
struct region {
    char *start;
    size_t copied, blank;
};

/* What the server and its children both see. */
static struct shared {
    char request[4097];
    int is_running, may_reuse;
} *shared;

/* What outlasts a run. Each process has its own. */
static struct lasting {
    char stack[64 << 10];
    ucontext_t before_program, on_own_stack;
    long requests, replies;
    struct region regions[MAX_REGIONS];
    int region_count, is_worker, status;
    long heap_end, first_peak;
    int64_t microseconds_so_far;
    char copies[MAX_COPIED];
} *own;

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
    char *text = shared->request + 1;
    int place;
    for (place = argc - shared->request[0]; place < argc; place++) {
        argv[place] = text;
        while (*text++) {}
    }
}

static int64_t microseconds(const struct rusage *usage) {
    int64_t seconds = (int64_t)usage->ru_utime.tv_sec + usage->ru_stime.tv_sec;
    return seconds * 1000000 + usage->ru_utime.tv_usec + usage->ru_stime.tv_usec;
}

static void reply(int status, int64_t cpu, long peak_kib) {
    int64_t numbers[3] = {status, cpu, (int64_t)peak_kib * 1024};
    shared->is_running = 0;
    syscall(SYS_write, own->replies, numbers, sizeof numbers);
}

static void await_request(void) {
    if (syscall(SYS_read, own->requests, shared->request, sizeof shared->request - 1) <= 0) {
        shared->may_reuse = 0;
        _exit(0);
    }
    shared->is_running = 1;
}

/* The length of anonymous memory up to its last page that has been touched. */
static size_t touched_length(char *start, size_t length) {
    size_t page = getpagesize(), pages = length / page;
    unsigned char *is_resident = (unsigned char *)own->copies;
    if (pages > MAX_COPIED || syscall(SYS_mincore, start, length, is_resident)) return length;
    while (pages && !(is_resident[pages - 1] & 1)) pages--;
    return pages * page;
}

static int add_region(char *start, size_t copied, size_t length) {
    if (own->region_count == MAX_REGIONS) return 0;
    own->regions[own->region_count++] = (struct region){start, copied, length - copied};
    return 1;
}

/* Takes one line of /proc/self/maps. */
static int add_mapping(const char *line) {
    char *rest;
    char *start = (char *)strtoul(line, &rest, 16), *end = (char *)strtoul(rest + 1, &rest, 16);
    size_t length = end - start, copied = length;
    if (rest[2] != 'w' || rest[4] != 'p' || start == (char *)own) return 1;
    if (strstr(rest, "[stack]")) {
        /* It grows downward, into room that the kernel keeps free for it. */
        struct rlimit limit;
        if (getrlimit(RLIMIT_STACK, &limit) || limit.rlim_cur > (rlim_t)4 << 30) return 0;
        if (limit.rlim_cur > length && !add_region(end - limit.rlim_cur, 0, limit.rlim_cur - length)) return 0;
    } else if (!strchr(rest, '/') && length > COPIED_BLANK) {
        copied = touched_length(start, length);
        if (copied < COPIED_BLANK) copied = COPIED_BLANK;
    }
    return add_region(start, copied, length);
}

/* Says whether all the writable memory can be put back. */
static int find_regions(void) {
    char maps[32 << 10], *line, *end;
    long length = 0, more, file = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY);
    size_t total = 0;
    int place;
    while ((more = syscall(SYS_read, file, maps + length, sizeof maps - 1 - length)) > 0) length += more;
    syscall(SYS_close, file);
    if (more < 0 || length == sizeof maps - 1) return 0;
    maps[length] = 0;
    for (line = maps; (end = strchr(line, '\n')); line = end + 1) {
        *end = 0;
        if (!add_mapping(line)) return 0;
    }
    for (place = 0; place < own->region_count; place++) total += own->regions[place].copied;
    own->heap_end = syscall(SYS_brk, 0);
    return total <= MAX_COPIED;
}

static void save_memory(void) {
    char *copy = own->copies;
    const struct region *region;
    for (region = own->regions; region < own->regions + own->region_count; copy += region++->copied)
        memcpy(copy, region->start, region->copied);
}

static void restore_memory(void) {
    const char *copy = own->copies;
    const struct region *region, *end = own->regions + own->region_count;
    syscall(SYS_brk, own->heap_end);
    for (region = own->regions; region < end; copy += region++->copied) {
        memcpy(region->start, copy, region->copied);
        if (region->blank) syscall(SYS_madvise, region->start + region->copied, region->blank, MADV_DONTNEED);
    }
}

static void end_worker(int signal) {
    shared->may_reuse = 0;
    _exit(128 + signal);
}

#define ALLOW(call) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* Leaves the calls that change only memory and the three streams, and says whether it could.
 * `clock` is not among them, since it would count the earlier runs. */
static int trap_other_calls(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(read), ALLOW(write), ALLOW(readv), ALLOW(writev), ALLOW(lseek), ALLOW(ioctl),
        ALLOW(fstat), ALLOW(newfstatat), ALLOW(brk), ALLOW(mmap), ALLOW(munmap), ALLOW(mremap),
        ALLOW(madvise), ALLOW(futex), ALLOW(getrandom), ALLOW(getpid), ALLOW(sysinfo),
        ALLOW(gettimeofday), ALLOW(getrusage), ALLOW(exit_group),
        /* A change of context sets the mask back. */
        ALLOW(rt_sigprocmask),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    struct sigaction action = {.sa_handler = end_worker};
    return !sigaction(SIGSYS, &action, 0) && !syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        && !syscall(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter, 0, 0);
}

/* It runs on the worker's own stack, since the program's is put back with the rest. */
static void work(void) {
    struct rusage usage;
    own->is_worker = 1;
    if (!trap_other_calls()) end_worker(SIGSYS);
    save_memory();
    do {
        await_request();
        syscall(SYS_getrusage, RUSAGE_SELF, &usage);
        own->microseconds_so_far = microseconds(&usage);
        swapcontext(&own->on_own_stack, &own->before_program);
        syscall(SYS_getrusage, RUSAGE_SELF, &usage);
        restore_memory();
        reply(own->status, microseconds(&usage) - own->microseconds_so_far, usage.ru_maxrss);
        if (!own->first_peak) own->first_peak = usage.ru_maxrss;
    } while (microseconds(&usage) < MAX_WORKER_MICROSECONDS && usage.ru_maxrss < own->first_peak + MAX_LEAKED_KIB);
    _exit(0);
}

/* It was the first handler to be registered, so it is the last to run. */
static void end_run(int status, void *unused) {
    (void)unused;
    if (!own->is_worker) return;
    fcloseall();
    own->status = (status & 0xFF) << 8;
    setcontext(&own->on_own_stack);
}

static void run_in_fork(void) {
    struct rusage usage;
    int status;
    pid_t child = fork();
    if (child == 0) {
        syscall(SYS_close, own->requests);
        syscall(SYS_close, own->replies);
        setcontext(&own->before_program);
    }
    if (child < 0 || syscall(SYS_wait4, child, &status, 0, &usage) < 0) _exit(1);
    /* If only a crash ends the workers, they are still worth having. */
    if (WIFEXITED(status)) shared->may_reuse = 0;
    reply(status, microseconds(&usage), usage.ru_maxrss);
}

static void serve(void) {
    shared->may_reuse = find_regions();
    reply(0, 0, 0);
    for (;;) {
        if (shared->may_reuse) {
            int status;
            pid_t worker = fork();
            if (worker == 0) work();
            if (worker < 0 || syscall(SYS_wait4, worker, &status, 0, 0) < 0) _exit(1);
            if (!shared->is_running) {
                if (status) shared->may_reuse = 0;
                continue;
            }
            syscall(SYS_lseek, 0, 0L, SEEK_SET);
            syscall(SYS_lseek, 1, 0L, SEEK_SET);
            syscall(SYS_ftruncate, 1, 0L);
        } else {
            await_request();
        }
        run_in_fork();
    }
}

/* Between two pages that cannot be used, so that it is a mapping by itself. */
static void *fenced(size_t length, int sharing) {
    size_t page = getpagesize();
    char *start = mmap(0, length + 3 * page, PROT_NONE, sharing | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + page, length, PROT_READ | PROT_WRITE)) _exit(1);
    return start + page;
}

/* It returns only in a child, once for each run, which goes on to the program's initialisers and `main`. */
__attribute__((constructor)) static void take_over(int argc, char **argv) {
    shared = fenced(sizeof *shared, MAP_SHARED);
    own = fenced(sizeof *own, MAP_PRIVATE);
    own->requests = descriptor_in("MAZEBENCH_REQUESTS");
    own->replies = descriptor_in("MAZEBENCH_REPLIES");
    unsetenv("LD_PRELOAD");
    unsetenv("LD_BIND_NOW");
    on_exit(end_run, 0);
    getcontext(&own->on_own_stack);
    own->on_own_stack.uc_stack = (stack_t){.ss_sp = own->stack, .ss_size = sizeof own->stack};
    makecontext(&own->on_own_stack, serve, 0);
    litter_the_stack();
    swapcontext(&own->before_program, &own->on_own_stack);
    take_arguments(argv, argc);
}
