/* The warm start of a compiled program. It is preloaded, and takes over before any code of the
 * program's has run. `unix/server.rs` describes the requests and replies.
 *
 * A worker, forked from the server, runs the program many times. At each exit it puts its memory
 * back as it was, and returns from the constructor once more. That is sound only while memory is
 * all that a run changes, so any other system call ends the worker. Whenever a worker ends in the
 * middle of a run, the server does that run again in a plain fork.
 *
 * With MAZEBENCH_BATCHES set, each request is for the many runs that `batch.rs` describes. With
 * MAZEBENCH_FORKS set, each run is a plain fork, whose stack is left as it is.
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
#include <sys/stat.h>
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
    COPIED_STACK = 16 << 10,
    /* The loader and the first call of each library function leave less than this. */
    LITTERED_STACK = 12 << 10,
    /* A worker retires before it nears the limit on CPU time, or has leaked much. */
    MAX_WORKER_MICROSECONDS = 200000,
    MAX_LEAKED_KIB = 8 << 10,
    MAX_BATCH_RUNS = 128,
    MAX_BATCH_BYTES = 256 << 10,
    /* After either of these, a batch leaves its other inputs. */
    BATCH_MICROSECONDS = 20000,
    BATCH_OUTPUT = 1 << 20,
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
    uint64_t chance;
} *shared;

/* What outlasts a run. Each process has its own. */
static struct lasting {
    char stack[64 << 10];
    ucontext_t before_program, on_own_stack;
    long requests, replies;
    /* Where batches come from, or 0. The program's stdin is then a file of the server's own. */
    long batches;
    struct region regions[MAX_REGIONS];
    int region_count, is_worker, status;
    long heap_end, first_peak;
    struct rusage usage;
    char batch[MAX_BATCH_BYTES];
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

/* A new process finds the loader's leavings on its stack, which differ from one start to the next.
 * No copy can show all that a local which is never set may hold there, so each run gets other
 * litter. A program that reads such a local soon goes wrong, and from then on gets new processes. */
__attribute__((noinline)) static void litter_the_stack(void) {
    uint64_t litter[LITTERED_STACK / sizeof(uint64_t)], word = 0, step = 0;
    const uint64_t each_byte = UINT64_MAX / 0xFF, each_int = ((uint64_t)1 << 32) + 1;
    uint64_t chance = shared->chance = shared->chance * 6364136223846793005u + 1442695040888963407u;
    unsigned char input[64];
    long length, at;
    switch (chance >> 61) {
    case 0: case 1: return;
    case 2: break;
    case 3: word = each_int * (1 + (chance >> 32) % 3); break;
    case 4: word = each_byte * (chance >> 32 & 0xFF); break;
    case 5: word = step = chance; break;
    default:
        /* One of the input's own symbols, such as that of a floor cell. */
        length = syscall(SYS_pread64, 0L, input, sizeof input, 0L);
        if (length > 0) word = each_byte * input[(chance >> 32) % length];
    }
    for (at = 0; at < (long)(sizeof litter / sizeof *litter); at++, word += step) litter[at] = word;
    __asm__ volatile("" : : "r"(litter) : "memory");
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

/* The length of anonymous memory up to its last page that has been touched. A stack's is from its end. */
static size_t touched_length(char *start, size_t length, int is_stack) {
    size_t page = getpagesize(), all = length / page, pages = all;
    unsigned char *is_resident = (unsigned char *)own->copies;
    if (all > MAX_COPIED || syscall(SYS_mincore, start, length, is_resident)) return length;
    while (pages && !(is_resident[is_stack ? all - pages : pages - 1] & 1)) pages--;
    return pages * page;
}

/* How much of anonymous memory is copied. */
static size_t copied_length(char *start, size_t length, int is_stack) {
    size_t wanted = touched_length(start, length, is_stack) + (is_stack ? COPIED_STACK : COPIED_BLANK);
    wanted += -wanted % getpagesize();
    return wanted < length ? wanted : length;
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
        copied = copied_length(start, length, 1);
        if (limit.rlim_cur > length) length = limit.rlim_cur;
        return add_region(end - length, 0, length - copied) && add_region(end - copied, copied, copied);
    }
    if (!strchr(rest, '/')) copied = copied_length(start, length, 0);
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
#define TRAP BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)

/* Leaves the calls that change only memory and the three streams, and says whether it could.
 * `clock` is not among them, since it would count the earlier runs. */
static int trap_other_calls(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(read), ALLOW(write), ALLOW(readv), ALLOW(writev), ALLOW(ioctl),
        ALLOW(fstat), ALLOW(newfstatat), ALLOW(brk), ALLOW(mmap), ALLOW(munmap), ALLOW(mremap),
        ALLOW(madvise), ALLOW(futex), ALLOW(getrandom), ALLOW(getpid), ALLOW(sysinfo),
        ALLOW(gettimeofday), ALLOW(getrusage), ALLOW(exit_group),
        /* A change of context sets the mask back. */
        ALLOW(rt_sigprocmask),
        /* The others are for stdin alone: in a batch, stdout has the output of earlier runs. */
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, STDIN_FILENO, 1, 0), TRAP,
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(lseek), ALLOW(pread64), ALLOW(pwrite64), ALLOW(ftruncate), TRAP,
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    struct sigaction action = {.sa_handler = end_worker};
    return !sigaction(SIGSYS, &action, 0) && !syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        && !syscall(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter, 0, 0);
}

/* Runs the program, puts its memory back, and gives the CPU time since the last run. */
static int64_t run_again(void) {
    int64_t before = microseconds(&own->usage);
    swapcontext(&own->on_own_stack, &own->before_program);
    restore_memory();
    syscall(SYS_getrusage, RUSAGE_SELF, &own->usage);
    if (!own->first_peak) own->first_peak = own->usage.ru_maxrss;
    return microseconds(&own->usage) - before;
}

static int has_leaked(void) {
    return own->first_peak && own->usage.ru_maxrss >= own->first_peak + MAX_LEAKED_KIB;
}

static int set_stdin(const char *text, long length) {
    return syscall(SYS_pwrite64, 0L, text, length, 0L) == length && !syscall(SYS_ftruncate, 0L, length)
        && !syscall(SYS_lseek, 0L, 0L, SEEK_SET);
}

/* Gives the CPU time. */
static int64_t run_batch(void) {
    uint32_t numbers[2 * MAX_BATCH_RUNS + 1], length, count = 0;
    const char *next = own->batch, *end = next + syscall(SYS_read, own->batches, own->batch, sizeof own->batch);
    struct stat output;
    int64_t total = 0;
    while (next < end && count < MAX_BATCH_RUNS && total < BATCH_MICROSECONDS && !has_leaked()) {
        int64_t cpu;
        memcpy(&length, next, sizeof length);
        next += sizeof length;
        if (!set_stdin(next, length)) end_worker(SIGSYS);
        next += length;
        total += cpu = run_again();
        if (own->status || syscall(SYS_fstat, 1L, &output) || output.st_size > BATCH_OUTPUT) break;
        numbers[2 * count] = output.st_size;
        numbers[2 * count++ + 1] = cpu;
    }
    numbers[2 * count] = count;
    syscall(SYS_write, 1L, numbers, (2 * count + 1) * sizeof *numbers);
    own->status = 0;
    return total;
}

/* It runs on the worker's own stack, since the program's is put back with the rest. */
static void work(void) {
    own->is_worker = 1;
    if (!trap_other_calls()) end_worker(SIGSYS);
    save_memory();
    do {
        int64_t cpu;
        await_request();
        syscall(SYS_getrusage, RUSAGE_SELF, &own->usage);
        cpu = own->batches ? run_batch() : run_again();
        reply(own->status, cpu, own->usage.ru_maxrss);
    } while (microseconds(&own->usage) < MAX_WORKER_MICROSECONDS && !has_leaked());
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

/* Gives 1 in the child, which is to run the program. The parent waits, replies and gives 0. */
static int fork_for_run(void) {
    struct rusage usage;
    int status;
    pid_t child = fork();
    if (child == 0) {
        syscall(SYS_close, own->requests);
        syscall(SYS_close, own->replies);
        return 1;
    }
    if (child < 0 || syscall(SYS_wait4, child, &status, 0, &usage) < 0) _exit(1);
    /* If only a crash ends the workers, they are still worth having. */
    if (WIFEXITED(status)) shared->may_reuse = 0;
    reply(status, microseconds(&usage), usage.ru_maxrss);
    return 0;
}

/* It returns only in a child. It changes no context, which the sanitizers could not follow. */
static void serve_by_forks(void) {
    unsetenv("MAZEBENCH_FORKS");
    reply(0, 0, 0);
    do await_request();
    while (!fork_for_run());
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
        /* A fork would gain nothing from a batch. */
        if (own->batches) _exit(1);
        if (fork_for_run()) setcontext(&own->before_program);
    }
}

/* Between two pages that cannot be used, so that it is a mapping by itself. */
static void *fenced(size_t length, int sharing) {
    size_t page = getpagesize();
    char *start = mmap(0, length + 3 * page, PROT_NONE, sharing | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + page, length, PROT_READ | PROT_WRITE)) _exit(1);
    return start + page;
}

/* The new file gets the lowest free number, which is stdin's. */
static void take_batches(void) {
    unsetenv("MAZEBENCH_BATCHES");
    own->batches = syscall(SYS_dup, 0L);
    syscall(SYS_close, 0L);
    if (own->batches < 0 || syscall(SYS_memfd_create, "stdin", 0L)) _exit(1);
}

/* It returns only in a child, once for each run, which goes on to the program's initialisers and `main`. */
__attribute__((constructor)) static void take_over(int argc, char **argv) {
    shared = fenced(sizeof *shared, MAP_SHARED);
    own = fenced(sizeof *own, MAP_PRIVATE);
    shared->chance = (uintptr_t)own;
    own->requests = descriptor_in("MAZEBENCH_REQUESTS");
    own->replies = descriptor_in("MAZEBENCH_REPLIES");
    if (getenv("MAZEBENCH_BATCHES")) take_batches();
    unsetenv("LD_PRELOAD");
    unsetenv("LD_BIND_NOW");
    if (getenv("MAZEBENCH_FORKS")) {
        serve_by_forks();
        take_arguments(argv, argc);
        return;
    }
    on_exit(end_run, 0);
    getcontext(&own->on_own_stack);
    own->on_own_stack.uc_stack = (stack_t){.ss_sp = own->stack, .ss_size = sizeof own->stack};
    makecontext(&own->on_own_stack, serve, 0);
    swapcontext(&own->before_program, &own->on_own_stack);
    take_arguments(argv, argc);
    litter_the_stack();
}
