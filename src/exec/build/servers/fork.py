"""The warm start of a Python program: python fork.py SOURCE [ARGUMENT]...

It compiles the source once and forks for each run. `unix/server.rs` describes the requests and
replies. Whatever it imports is copied at each fork, so it imports little.
"""

import atexit
import gc
import os
import sys

# Importing these has no effect that a fork would carry into a run: `random` reseeds itself.
PRELOADABLE = """argparse array bisect cmath collections contextlib copy dataclasses decimal enum
fractions functools heapq io itertools json math operator pathlib queue random re statistics
string struct threading time typing""".split()


# Every fork has its server's hash seed, where each new process has its own.
RUNS_PER_HASH_SEED = 24
BLIND_METHODS = {"add", "remove", "discard", "clear", "update", "issubset", "issuperset", "isdisjoint"}


def may_see_order_of_sets(source):
    """False if each set is only added to, counted and asked what it holds."""
    import ast

    with open(source, "rb") as file:
        nodes = list(ast.walk(ast.parse(file.read())))
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}

    def is_blind(use):
        parent = parents[use]
        return (
            isinstance(parent, (ast.Compare, ast.If, ast.While, ast.UnaryOp))
            or getattr(parent, "attr", None) in BLIND_METHODS
            or getattr(getattr(parent, "func", None), "id", None) in ("len", "sorted", "sum")
        )

    def targets(made):
        """The names that a new set is given, with None for whatever is not a plain name."""
        parent = parents[made]
        if isinstance(parent, ast.Tuple) and isinstance(parents[parent], ast.Assign):
            parts = getattr(parents[parent].targets[0], "elts", [])
            given = parts[parent.elts.index(made) :][:1] or [None]
        else:
            given = getattr(parent, "targets", [None])
        return {getattr(target, "id", None) for target in given}

    names = {"hash", None}
    for node in nodes:
        if getattr(node, "id", None) in ("set", "frozenset"):
            node = parents[node]
        elif not isinstance(node, (ast.Set, ast.SetComp)):
            continue
        if not is_blind(node):
            if None in targets(node):
                return True
            names |= targets(node)
    uses = (node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load))
    return any(use.id in names and not is_blind(use) for use in uses)


def runs_to_serve(source):
    """0 for any number. A child finds out, so that the server imports nothing for it."""
    child = os.fork()
    if child == 0:
        try:
            os._exit(may_see_order_of_sets(source))
        finally:
            os._exit(1)
    return RUNS_PER_HASH_SEED if os.waitpid(child, 0)[1] else 0


def load(source):
    """Compiles the program, and imports the standard modules that it names."""
    with open(source, "rb") as file:
        code = compile(file.read(), source, "exec", dont_inherit=True)
    folder = os.path.dirname(os.path.realpath(source))
    neighbours = {name.partition(".")[0] for name in os.listdir(folder)}
    # A neighbouring file takes the place of a standard module of its name.
    if neighbours.isdisjoint(PRELOADABLE):
        for name in PRELOADABLE:
            if name in code.co_names:
                __import__(name)
    sys.path[0] = folder
    return code


def new_main_module(source):
    module = type(sys)("__main__")
    module.__dict__.update(
        __file__=source, __builtins__=__builtins__, __loader__=__loader__, __cached__=None
    )
    return module


def run(code):
    """Runs the program, and does what the interpreter does at its end, bar freeing memory."""
    sys.modules["__main__"] = new_main_module(sys.argv[0])
    status = 0
    try:
        exec(code, sys.modules["__main__"].__dict__)
    except SystemExit as ending:
        if ending.code is not None:
            status = ending.code if isinstance(ending.code, int) else 1
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    flush_streams()
    # A file that was never closed is flushed when it is freed.
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    del sys.modules["__main__"]
    gc.collect()
    flush_streams()
    return status


def flush_streams():
    for stream in (sys.stdout, sys.stderr):
        if stream is not None and not getattr(stream, "closed", False):
            stream.flush()


def serve():
    requests = int(os.environ.pop("MAZEBENCH_REQUESTS"))
    replies = int(os.environ.pop("MAZEBENCH_REPLIES"))
    del sys.argv[0]
    code = load(sys.argv[0])
    if hasattr(gc, "freeze"):
        # The collector would otherwise write to every object, and so copy its page, in each run.
        gc.freeze()
    reply = (0, runs_to_serve(sys.argv[0]), 0)
    while True:
        os.write(replies, b"".join(number.to_bytes(8, sys.byteorder) for number in reply))
        request = os.read(requests, 4096)
        if not request:
            return
        sys.argv[len(sys.argv) - request[0] :] = map(os.fsdecode, request[1:].split(b"\0")[:-1])
        child = os.fork()
        if child == 0:
            try:
                os.close(requests)
                os.close(replies)
                os._exit(run(code))
            finally:
                # A failed run is repeated in a new process, which gives the traceback.
                os._exit(1)
        _, status, usage = os.wait4(child, 0)
        reply = (status, int((usage.ru_utime + usage.ru_stime) * 1e6), usage.ru_maxrss * 1024)


serve()
