import java.io.*;
import java.lang.reflect.*;
import java.nio.*;
import java.nio.charset.*;
import java.nio.file.*;
import java.util.*;

/**
 * The warm start of a Java program: java WarmServer CLASSES MAIN_CLASS [ARGUMENT]...
 *
 * Each run has a class loader of its own, and so untouched statics. In the program's classes,
 * `System.exit` and `FileDescriptor.in`, `out` and `err` are redirected to this class. Whenever a
 * run could leave a trace on the next, the server ends. `unix/server.rs` describes the requests
 * and replies.
 */
public final class WarmServer {
    /** Names in a class file that reach beyond what a run can be given for itself. */
    private static final List<String> UNSUITED = Arrays.asList(
        "addShutdownHook", "halt", "exec", "java/lang/ProcessBuilder", "setSecurityManager",
        "setDefaultUncaughtExceptionHandler", "loadLibrary", "getSystemClassLoader", "sun/misc/Unsafe");
    /** A program that calls `exit` unwinds here, where a `finally` could flush one of these. */
    private static final List<String> WRITES_FILES =
        Arrays.asList("java/io/FileWriter", "java/nio/file/Files", "java/io/RandomAccessFile");
    private static final int UNWINDING_MILLISECONDS = 200;
    private static final int CRASHED = 1;

    public static FileDescriptor in, out, err;

    private static final Map<String, byte[]> classes = new HashMap<>();
    private static final ThreadGroup threads = new ThreadGroup("main") {
        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            // The run is repeated in a new process, which gives the stack trace.
            end(CRASHED);
        }
    };
    private static Path classFolder;
    private static Closeable[] streams;
    /** Null while the run lasts. */
    private static volatile Integer status;

    public static void main(String[] words) throws Exception {
        InputStream requests = new FileInputStream("/proc/self/fd/" + System.getenv("MAZEBENCH_REQUESTS"));
        OutputStream replies = new FileOutputStream("/proc/self/fd/" + System.getenv("MAZEBENCH_REPLIES"));
        classFolder = Paths.get(words[0]);
        Properties properties = System.getProperties();
        Locale locale = Locale.getDefault();
        byte[] request = new byte[4096];
        ByteBuffer reply = ByteBuffer.allocate(24).order(ByteOrder.nativeOrder());
        replies.write(reply.array());
        for (int length; (length = requests.read(request)) > 0; ) {
            String[] arguments = Arrays.copyOfRange(words, 2, words.length);
            String[] given = new String(request, 1, length - 1, StandardCharsets.UTF_8).split("\0", -1);
            System.arraycopy(given, 0, arguments, arguments.length - request[0], request[0]);
            System.setProperties((Properties) properties.clone());
            Locale.setDefault(locale);
            long started = System.nanoTime();
            run(words[1], arguments);
            // The time that passed stands in for CPU time. The heap's size is what limits memory.
            reply.putLong(0, (status & 0xFF) << 8).putLong(8, (System.nanoTime() - started) / 1000);
            replies.write(reply.array());
        }
    }

    private static void run(String mainClass, String[] arguments) throws Exception {
        openStreams();
        status = null;
        ClassLoader loader = new ProgramLoader();
        Thread main = new Thread(threads, () -> callMain(loader, mainClass, arguments), "main");
        main.setContextClassLoader(loader);
        main.start();
        for (Thread thread = main; thread != null; thread = liveThread()) {
            while (thread.isAlive() && !thread.isDaemon() && status == null) {
                thread.join(UNWINDING_MILLISECONDS);
            }
            thread.join(UNWINDING_MILLISECONDS);
            if (thread.isAlive()) {
                giveUp();
            }
        }
        end(0);
    }

    private static Thread liveThread() {
        Thread[] found = new Thread[1];
        threads.enumerate(found);
        return found[0];
    }

    private static void callMain(ClassLoader loader, String mainClass, String[] arguments) {
        try {
            Method main = Class.forName(mainClass, false, loader).getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) arguments);
        } catch (ReflectiveOperationException thrown) {
            end(CRASHED);
        }
    }

    /** Each run opens the three files anew, so that it may close them. */
    private static void openStreams() throws IOException {
        FileInputStream stdin = new FileInputStream("/proc/self/fd/0");
        FileOutputStream stdout = new FileOutputStream("/proc/self/fd/1");
        FileOutputStream stderr = new FileOutputStream("/proc/self/fd/2");
        streams = new Closeable[] {stdin, stdout, stderr};
        in = stdin.getFD();
        out = stdout.getFD();
        err = stderr.getFD();
        System.setIn(new BufferedInputStream(stdin));
        System.setOut(new PrintStream(new BufferedOutputStream(stdout), true));
        System.setErr(new PrintStream(new BufferedOutputStream(stderr), true));
    }

    /** The first ending counts. Whatever the program has not flushed by then is lost. */
    private static synchronized void end(int exitStatus) {
        if (status != null) {
            return;
        }
        status = exitStatus;
        try {
            for (Closeable stream : streams) {
                stream.close();
            }
        } catch (IOException failure) {
            giveUp();
        }
    }

    private static void giveUp() {
        Runtime.getRuntime().halt(1);
    }

    /** Stands in for `System.exit`. */
    public static void exit(int exitStatus) {
        end(exitStatus);
        throw new Error("exit");
    }

    private static final class ProgramLoader extends ClassLoader {
        ProgramLoader() {
            super(getSystemClassLoader().getParent());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolves) throws ClassNotFoundException {
            if (name.equals(WarmServer.class.getName())) {
                return WarmServer.class;
            }
            synchronized (classes) {
                if (!classes.containsKey(name)) {
                    classes.put(name, readClass(name));
                }
                byte[] bytes = classes.get(name);
                if (bytes == null) {
                    return getParent().loadClass(name);
                }
                Class<?> loaded = findLoadedClass(name);
                return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
            }
        }
    }

    /** Null if the class is not the program's own. */
    private static byte[] readClass(String name) {
        try {
            return new ClassFile(Files.readAllBytes(classFolder.resolve(name.replace('.', '/') + ".class"))).redirected();
        } catch (IOException missing) {
            return null;
        }
    }

    /** The constant pool of a class file, as chapter 4.4 of the JVM's specification lays it out. */
    private static final class ClassFile {
        private static final int UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7, FIELD = 9, METHOD = 10;
        /** By tag, the bytes that follow it. */
        private static final int[] LENGTHS = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
        private static final int COUNT_AT = 8;
        private static boolean exits, writesFiles;

        private final ByteBuffer bytes;
        /** Where each constant's tag is, and 0 for a number that no constant has. */
        private final int[] places;
        private int end = COUNT_AT + 2;

        ClassFile(byte[] file) {
            bytes = ByteBuffer.wrap(file);
            places = new int[bytes.getChar(COUNT_AT)];
            for (int index = 1; index < places.length; index++) {
                int tag = bytes.get(end);
                places[index] = end;
                end += 1 + LENGTHS[tag] + (tag == UTF8 ? bytes.getChar(end + 1) : 0);
                index += tag == LONG || tag == DOUBLE ? 1 : 0;
            }
        }

        /** The constant that the one at `place` refers to in its first or second field. */
        private int follow(int place, int field) {
            return places[bytes.getChar(place + 1 + 2 * field)];
        }

        private String text(int place) {
            return new String(bytes.array(), place + 3, bytes.getChar(place + 1), StandardCharsets.UTF_8);
        }

        /** The file with two constants added, the server's name and its class, and put to use. */
        byte[] redirected() throws IOException {
            for (int place : places) {
                if (place != 0 && (bytes.get(place) == FIELD || bytes.get(place) == METHOD)) {
                    redirectMember(place);
                }
            }
            bytes.putChar(COUNT_AT, (char) (places.length + 2));
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            DataOutputStream data = new DataOutputStream(file);
            data.write(bytes.array(), 0, end);
            data.writeByte(UTF8);
            data.writeUTF(WarmServer.class.getName());
            data.writeByte(CLASS);
            data.writeShort(places.length);
            data.write(bytes.array(), end, bytes.capacity() - end);
            return file.toByteArray();
        }

        private void redirectMember(int place) {
            String owner = text(follow(follow(place, 0), 0));
            String name = text(follow(follow(place, 1), 0));
            String type = text(follow(follow(place, 1), 1));
            boolean isExit = owner.equals("java/lang/System") && name.equals("exit");
            if (isExit || owner.equals("java/io/FileDescriptor") && bytes.get(place) == FIELD) {
                bytes.putChar(place + 1, (char) (places.length + 1));
            }
            boolean opensByName = name.equals("<init>") && type.matches("\\(Ljava/(lang/String|io/File);.*");
            exits |= isExit;
            writesFiles |= WRITES_FILES.contains(owner)
                || opensByName && owner.matches("java/io/(FileOutputStream|PrintWriter|PrintStream)");
            boolean isOfLibrary = owner.startsWith("java/") || owner.startsWith("sun/");
            if (exits && writesFiles || isOfLibrary && (UNSUITED.contains(owner) || UNSUITED.contains(name))) {
                giveUp();
            }
        }
    }
}
