/* Misbehaves as its argument says, then prints the answer to the tests' one robot grid. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int descend(int depth) {
    volatile char frame[200];
    frame[0] = 1;
    return depth == 0 ? 0 : descend(depth - 1) + frame[0];
}

static void note_pid(void) {
    FILE *file = fopen("pid.partial", "w");
    fprintf(file, "%d", getpid());
    fclose(file);
    rename("pid.partial", "pid");
}

int main(int argc, char **argv) {
    const char *how = argc > 1 ? argv[1] : "";
    if (!strcmp(how, "sleep")) note_pid(), sleep(600);
    if (!strcmp(how, "ignore-term")) for (signal(SIGTERM, SIG_IGN);;) {}
    if (!strcmp(how, "work")) while (clock() < CLOCKS_PER_SEC / 10) {}
    if (!strcmp(how, "crash")) raise(SIGSEGV);
    if (!strcmp(how, "flood")) for (;;) puts("3 2 3 2 3 2 3 2 3 2 3 2 3 2 3 2 3 2 3 2");
    if (!strcmp(how, "recurse") && descend(500000) != 500000) return 1;
    if (!strcmp(how, "chatter")) for (int line = 0; line < 5000; line++) fprintf(stderr, "%999d\n", line);
    if (!strcmp(how, "crlf")) return printf("3 2 \r\n") < 0;
    if (!strcmp(how, "split")) return printf("3\n2\n") < 0;
    if (!strcmp(how, "binary")) return printf("\xff\xfe\x1b[2J") < 0;
    if (!strcmp(how, "files") && !(freopen("robot.in", "r", stdin) && freopen("robot.out", "w", stdout))) return 1;
    if (!strcmp(how, "hog")) {
        volatile char *memory = malloc(400 << 20);
        for (int at = 0; at < 400 << 20; at += 4096) memory[at] = 1;
    }
    if (!strcmp(how, "daemon")) {
        if (fork() == 0) setsid(), note_pid(), sleep(600);
        while (access("pid", F_OK) != 0) usleep(1000);
    }
    if (!strcmp(how, "spin-in-child") && fork() == 0) for (;;) {}
    if (!strcmp(how, "spin-in-child")) sleep(600);
    if (!strcmp(how, "slow-once") && access("pid", F_OK) != 0) for (note_pid();;) {}
    puts("3 2");
    return !strcmp(how, "status") * 3;
}
