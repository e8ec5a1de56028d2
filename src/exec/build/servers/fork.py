"""The warm start of a Python program: python fork.py SOURCE [ARGUMENT]...

It compiles the source once. A worker, forked from the server, then runs it many times, each time
in a new `__main__` with new streams. A worker ends with any run that has left something in a
module, so such a program gets a fork for each run, as all do with MAZEBENCH_FORKS set.
`unix/server.rs` describes the requests and replies. With MAZEBENCH_BATCHES set, each request is for
the many runs that `batch.rs` describes. Whatever the server imports is copied at each fork, so it
imports little.
"""

import _thread
import atexit
import gc
import io
import mmap
import os
import sys
from resource import RUSAGE_SELF, getrusage

# A program must import it itself, for its worker to end after it has changed a limit.
del sys.modules["resource"]

# Importing these has no effect that would carry into a run, but for what `Worker.reset` undoes.
PRELOADABLE = """argparse array bisect cmath collections contextlib copy dataclasses decimal enum
fractions functools heapq io itertools json math operator pathlib queue random re statistics
string struct threading time typing""".split()

# Every run has its server's hash seed, where each new process has its own. These are the least.
RUNS_PER_HASH_SEED = 32
BATCHES_PER_HASH_SEED = 4
# After either of these, a batch leaves its other inputs.
BATCH_MICROSECONDS = 20000
BATCH_OUTPUT = 1 << 20
# A worker retires before `time.process_time` is far from a new process's, or it has leaked much.
MAX_WORKER_MICROSECONDS = 200000
MAX_LEAKED_KIB = 8 << 10
# A class with this flag was made at run time, and only such a one can be changed.
HEAP_TYPE = 1 << 9
STREAMS = ("stdin", "stdout", "stderr")


def names_in(code):
    """Gives the modules that the code imports, among all its other global names."""
    names = {name.partition(".")[0] for name in code.co_names}
    return names.union(*(names_in(inner) for inner in code.co_consts if type(inner) is type(code)))


def load(source):
    """Compiles the program, and imports the standard modules that it names."""
    with open(source, "rb") as file:
        code = compile(file.read(), source, "exec", dont_inherit=True)
    folder = os.path.dirname(os.path.realpath(source))
    neighbours = {name.partition(".")[0] for name in os.listdir(folder)}
    # A neighbouring file takes the place of a standard module of its name.
    if neighbours.isdisjoint(PRELOADABLE):
        for name in names_in(code).intersection(PRELOADABLE):
            __import__(name)
    sys.path[0] = folder
    return code


def hiding_places(module):
    """Gives the containers in which a program could leave something, by way of a public name."""
    yield vars(module)
    for name, value in vars(module).items():
        if name.startswith("_"):
            continue
        if isinstance(value, (dict, list, set)):
            yield value
        elif value is os.environ:
            yield value._data
        elif hasattr(value, "__dict__") and getattr(value, "__flags__", HEAP_TYPE) & HEAP_TYPE:
            yield vars(value)


def reopened(stream):
    """Gives a stream like this one, with nothing in its buffers."""
    is_unbuffered = stream.write_through and stream.mode == "w"
    binary = open(stream.fileno(), stream.mode + "b", 0 if is_unbuffered else -1, closefd=False)
    text = io.TextIOWrapper(
        binary, stream.encoding, stream.errors, "\n", stream.line_buffering, stream.write_through
    )
    text.mode = stream.mode
    return text


def set_streams(streams):
    for name, stream in zip(STREAMS, streams):
        vars(sys)[name] = vars(sys)["__" + name + "__"] = stream


def flush_streams():
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        try:
            if stream is not None:
                stream.flush()
        except ValueError:
            pass  # It is closed, or detached from its buffer.


def has_children():
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def microseconds(usage):
    return int((usage.ru_utime + usage.ru_stime) * 1e6)


def as_bytes(*numbers, width=8):
    return b"".join(number.to_bytes(width, sys.byteorder) for number in numbers)


def read_all(descriptor):
    return os.pread(descriptor, os.fstat(descriptor).st_size, 0)


def refill(descriptor, text):
    os.pwrite(descriptor, text, 0)
    os.ftruncate(descriptor, len(text))
    os.lseek(descriptor, 0, os.SEEK_SET)


class Worker:
    """What a process needs in order to run the program again and again."""

    def __init__(self, code, runs_once):
        self.code = code
        self.runs_once = runs_once
        self.names = names_in(code)
        self.arguments = sys.argv
        self.main = sys.modules["__main__"]
        self.streams = [getattr(sys, name) for name in STREAMS]
        # A program may close the originals, as `open(0).read()` does.
        self.descriptors = [os.dup(stream.fileno()) for stream in self.streams]
        self.folder = os.getcwd()
        self.recursion_limit = sys.getrecursionlimit()
        self.gc_threshold = gc.get_threshold()
        self.most_digits = getattr(sys, "get_int_max_str_digits", lambda: None)()
        self.module_count = len(sys.modules)
        reachable = (self.names | {"sys", "builtins"}).intersection(sys.modules) - {"__main__"}
        self.places = [place for name in reachable for place in hiding_places(sys.modules[name])]
        self.contents = [place.copy() for place in self.places]

    def run(self, request):
        """Runs the program, and does what the interpreter does at its end. It gives the status."""
        own = [os.fsdecode(word) for word in request[1:].split(b"\0")[:-1]]
        sys.argv = self.arguments[: len(self.arguments) - request[0]] + own
        set_streams(map(reopened, self.streams))
        sys.modules["__main__"] = type(sys)("__main__")
        vars(sys.modules["__main__"]).update(
            __file__=sys.argv[0], __builtins__=__builtins__, __loader__=__loader__, __cached__=None
        )
        status = 0
        try:
            exec(self.code, vars(sys.modules["__main__"]))
        except SystemExit as ending:
            if isinstance(ending.code, int):
                status = ending.code
            elif ending.code is not None:
                print(ending.code, file=sys.stderr)
                status = 1
        except Exception as error:
            # The first frame is this method's.
            error.__traceback__ = error.__traceback__.tb_next
            sys.excepthook(type(error), error, error.__traceback__)
            status = 1
        self.await_threads()
        atexit._run_exitfuncs()
        flush_streams()
        # A file that was never closed is flushed when it is freed.
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        sys.modules["__main__"] = self.main
        gc.collect()
        flush_streams()
        return status

    def await_threads(self):
        threading = sys.modules.get("threading")
        if threading is None:
            return
        # A module that was not preloaded may have left a hook, and the worker ends anyway.
        if len(sys.modules) != self.module_count:
            return threading._shutdown()
        own = threading.current_thread()
        while True:
            others = [each for each in threading.enumerate() if each is not own and not each.daemon]
            if not others:
                return
            others[0].join()

    def reset(self):
        """Undoes what programs commonly change. It says whether all is then as it was."""
        set_streams(self.streams)
        for number, descriptor in enumerate(self.descriptors):
            os.dup2(descriptor, number)
        sys.argv = self.arguments
        sys.setrecursionlimit(self.recursion_limit)
        if self.most_digits is not None:
            sys.set_int_max_str_digits(self.most_digits)
        _thread.stack_size(0)
        atexit._clear()
        gc.enable()
        gc.set_threshold(*self.gc_threshold)
        if "random" in self.names and "random" in sys.modules:
            sys.modules["random"].seed()
        if "decimal" in sys.modules:
            sys.modules["decimal"].setcontext(sys.modules["decimal"].Context())
        is_traced = sys.gettrace() is not None or sys.getprofile() is not None
        is_busy = _thread._count() > 0 or has_children()
        is_elsewhere = os.getcwd() != self.folder
        return not (is_traced or is_busy or is_elsewhere) and self.places == self.contents

    def answer(self, request):
        """Gives the status of one run, and whether another may follow it in this process."""
        own_id = os.getpid()
        status = self.run(request)
        if os.getpid() != own_id:
            os._exit(status)
        try:
            return status, not self.runs_once and self.reset()
        except Exception:
            return status, False

    def work(self, request, requests, replies, cpu_reported):
        """Gives the status of its last run, for which the server replies."""
        cpu_before, first_peak = 0, None
        while request:
            status, is_as_new = self.answer(request)
            usage = getrusage(RUSAGE_SELF)
            cpu, first_peak = microseconds(usage), first_peak or usage.ru_maxrss
            has_leaked = usage.ru_maxrss >= first_peak + MAX_LEAKED_KIB
            if not is_as_new or has_leaked or cpu >= MAX_WORKER_MICROSECONDS:
                return status
            cpu_reported[:] = as_bytes(cpu)
            os.write(replies, as_bytes(status % 256 << 8, cpu - cpu_before, usage.ru_maxrss * 1024))
            cpu_before = cpu
            request = os.read(requests, 4096)
        return 0


class BatchWorker(Worker):
    """The program's stdin and stdout are files of the server's own, which hold one run at a time."""

    def __init__(self, code, runs_once):
        self.batches, self.results = os.dup(0), os.dup(1)
        for number in (0, 1):
            own = os.memfd_create(STREAMS[number])
            os.dup2(own, number)
            os.close(own)
        super().__init__(code, runs_once)

    def answer(self, request):
        batch, outputs, records = read_all(self.batches), bytearray(), []
        at, is_as_new = 0, True
        start = before = microseconds(getrusage(RUSAGE_SELF))
        while is_as_new and at < len(batch) and before - start < BATCH_MICROSECONDS:
            end = at + 4 + int.from_bytes(batch[at : at + 4], sys.byteorder)
            refill(0, batch[at + 4 : end])
            refill(1, b"")
            status, is_as_new = super().answer(request)
            if status or len(outputs) + os.fstat(self.descriptors[1]).st_size > BATCH_OUTPUT:
                break
            outputs += read_all(self.descriptors[1])
            now = microseconds(getrusage(RUSAGE_SELF))
            records += [len(outputs), now - before]
            at, before = end, now
        os.write(self.results, outputs + as_bytes(*records, len(records) // 2, width=4))
        return 0, is_as_new


def serve():
    requests = int(os.environ.pop("MAZEBENCH_REQUESTS"))
    replies = int(os.environ.pop("MAZEBENCH_REPLIES"))
    del sys.argv[0]
    runs_once = os.environ.pop("MAZEBENCH_FORKS", None) is not None
    has_batches = os.environ.pop("MAZEBENCH_BATCHES", None) is not None
    worker = (BatchWorker if has_batches else Worker)(load(sys.argv[0]), runs_once)
    # The workers write here how much of their CPU time went into earlier runs.
    cpu_reported = mmap.mmap(-1, 8)
    if hasattr(gc, "freeze"):
        # The collector would otherwise go through every object after each run.
        gc.freeze()
    reply = as_bytes(0, BATCHES_PER_HASH_SEED if has_batches else RUNS_PER_HASH_SEED, 0)
    while True:
        os.write(replies, reply)
        request = os.read(requests, 4096)
        if not request:
            return
        cpu_reported[:] = as_bytes(0)
        child = os.fork()
        if child == 0:
            try:
                os._exit(worker.work(request, requests, replies, cpu_reported))
            finally:
                # A worker must never go on as a second server.
                os._exit(1)
        _, status, usage = os.wait4(child, 0)
        cpu = microseconds(usage) - int.from_bytes(cpu_reported, sys.byteorder)
        reply = as_bytes(status, max(cpu, 0), usage.ru_maxrss * 1024)


serve()
