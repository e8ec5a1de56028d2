// Each program here is right, unless its argument names a bug for it to have.
#include <stdio.h>
#include <string.h>

static const char *chosen_bug;

static void choose_bug(int argc, char **argv) { chosen_bug = argc > 1 ? argv[1] : ""; }

static int has_bug(const char *name) { return strcmp(chosen_bug, name) == 0; }
