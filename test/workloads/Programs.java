import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Ordinary work of many kinds, which spends its time in the JVM's stubs and in native functions. Methods are named as
 * in Chains. Each kind calls its library from several depths in turn, so the stack is full of old return addresses.
 *
 * <p>Arguments: milliseconds of CPU for each program, then the programs. The main thread takes the name of each in turn.
 */
public final class Programs {
    private static final Random RANDOM = new Random(1);
    private static final int[] INTS = RANDOM.ints(4000).toArray();
    private static final double[] DOUBLES = RANDOM.doubles(2000).toArray();
    private static final String TEXT = RANDOM.ints(1000, 0, 5000).mapToObj(n -> "user" + n + "@host" + n % 7 + ".example ")
            .reduce("", String::concat);
    private static final byte[] BYTES = TEXT.getBytes();
    private static final byte[] OUT = new byte[2 * BYTES.length];
    private static final BigInteger LARGE = new BigInteger(1024, RANDOM).setBit(0);
    private static final Pattern ADDRESS = Pattern.compile("(\\w+?)(\\d+)@(host[0-3]|[a-z]+\\d)\\.\\p{Alpha}+\\b");
    private static final SecretKeySpec KEY = new SecretKeySpec(new byte[16], "AES");
    private static final Object[] KEPT = new Object[1 << 16];
    static double sink;

    private Programs() {}

    static void run_remainder(int n) {
        for (int i = 0; i < 200; i++) {
            sink = run_remainder_double(n + i) + run_remainder_a(i);
        }
    }

    static double run_remainder_double(int n) {
        return (1e18 + n) % 7.3;
    }

    static double run_remainder_a(int n) {
        return run_remainder_a_float(n) + run_remainder_a_clock();
    }

    static float run_remainder_a_float(int n) {
        return (1e9f + n) % 0.37f;
    }

    static long run_remainder_a_clock() {
        return System.nanoTime() + System.currentTimeMillis();
    }

    static void run_numerics(int n) {
        for (double x : DOUBLES) {
            sink = Math.sin(x * n) + Math.log(x) + run_numerics_a(x) + (long) (x * 1e19);
        }
        sink = BigInteger.valueOf(n).add(LARGE.shiftRight(1)).modPow(LARGE.shiftRight(800), LARGE).pow(4).toString().length();
    }

    static double run_numerics_a(double x) {
        return Math.pow(x, 1.7) + Math.exp(x) + Math.tan(x) + Math.log10(x) + Math.cbrt(x) + Math.tanh(x) + StrictMath.cos(x);
    }

    static void run_crypto(int n) throws Exception {
        for (String algorithm : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512"}) {
            sink = MessageDigest.getInstance(algorithm).digest(BYTES)[0];
        }
        run_crypto_cipher(n);
    }

    static void run_crypto_cipher(int n) throws Exception {
        Cipher cipher = Cipher.getInstance(new String[] {"AES/GCM/NoPadding", "AES/CBC/PKCS5Padding", "AES/CTR/NoPadding"}[n % 3]);
        cipher.init(Cipher.ENCRYPT_MODE, KEY, n % 3 == 0 ? new GCMParameterSpec(128, new byte[12]) : new IvParameterSpec(new byte[16]));
        for (int i = 0; i + 1024 < BYTES.length; i += 1024) {
            cipher.update(BYTES, i, 1024, OUT);
        }
        sink = cipher.doFinal(OUT, 0);
    }

    static void run_compression(int n) throws Exception {
        Deflater deflater = new Deflater(1 + n % 6);
        deflater.setInput(BYTES);
        deflater.finish();
        run_compression_back(deflater.deflate(OUT));
        deflater.end();
    }

    static void run_compression_back(int length) throws Exception {
        Inflater inflater = new Inflater();
        inflater.setInput(OUT, 0, length);
        byte[] plain = new byte[BYTES.length];
        inflater.inflate(plain);
        inflater.end();
        CRC32 crc = new CRC32();
        Adler32 adler = new Adler32();
        for (int i = 0; i < 20; i++) {
            crc.update(plain);
            adler.update(plain);
        }
        sink = crc.getValue() + adler.getValue();
    }

    static void run_sorting(int n) {
        Arrays.sort(Arrays.copyOf(INTS, 100 + n % 3900));
        run_sorting_a();
    }

    static void run_sorting_a() {
        Arrays.sort(DOUBLES.clone());
        Arrays.sort(Arrays.stream(INTS, 0, 200).boxed().toArray());
    }

    static void run_regex(int n) {
        for (Matcher matcher = ADDRESS.matcher(TEXT); matcher.find(); ) {
            sink = matcher.group(2).length();
        }
        sink = TEXT.replaceAll("\\d+", "<$0>").split("@").length + n;
    }

    static void run_exceptions(int n) {
        for (int i = 0; i < 50; i++) {
            try {
                run_exceptions_a(n + i);
            } catch (RuntimeException e) {
                sink = i == 0 ? e.getStackTrace().length : 0;
            }
        }
    }

    static void run_exceptions_a(int n) {
        synchronized (KEPT) {
            sink = run_exceptions_a_b(n);
        }
    }

    static int run_exceptions_a_b(int n) {
        return n % 4 == 0 ? Integer.parseInt("x") : n % 4 == 1 ? INTS[-n] : n % 4 == 2 ? ((String) KEPT[0]).length() : n / (n % 4 - 3);
    }

    static void run_reflection(int n) throws Exception {
        Method method = Programs.class.getDeclaredMethod("run_reflection_called", int.class);
        IntUnaryOperator proxy = (IntUnaryOperator) Proxy.newProxyInstance(Programs.class.getClassLoader(),
                new Class<?>[] {IntUnaryOperator.class}, (self, called, arguments) -> method.invoke(null, arguments));
        for (int i = 0; i < 100; i++) {
            sink = proxy.applyAsInt(n) + Programs.class.getDeclaredField("sink").getDouble(null)
                    + Class.forName("java.lang.StringBuilder").getConstructor().newInstance().hashCode();
        }
    }

    static int run_reflection_called(int n) {
        return n + 1;
    }

    /** Stores into old objects, for the garbage collectors' barriers. */
    static void run_collections(int n) {
        Map<String, Integer> counts = new HashMap<>();
        for (int i = 0; i < 500; i++) {
            counts.merge("key" + INTS[i] % 100, 1, Integer::sum);
            run_collections_keep(n * 500 + i);
        }
        System.arraycopy(KEPT, 1, KEPT, 2, 4000);
        sink = counts.size();
    }

    static void run_collections_keep(int n) {
        KEPT[1 + (n * 7919 >>> 1) % (KEPT.length - 1)] = new long[n & 63];
    }

    static void run(String program, int n) throws Exception {
        switch (program) {
            case "remainder": run_remainder(n); break;
            case "numerics": run_numerics(n); break;
            case "crypto": run_crypto(n); break;
            case "compression": run_compression(n); break;
            case "sorting": run_sorting(n); break;
            case "regex": run_regex(n); break;
            case "exceptions": run_exceptions(n); break;
            case "reflection": run_reflection(n); break;
            case "collections": run_collections(n); break;
            default: throw new IllegalArgumentException(program);
        }
    }

    /** Also for programs that need a newer JDK. */
    public static void repeat(String name, long millis, Callable<?> round) throws Exception {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + millis * 1_000_000;
        Thread.currentThread().setName(name);
        while (threads.getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 5; i++) {
                round.call();
            }
        }
        Thread.currentThread().setName("main");
    }

    public static void main(String[] arguments) throws Exception {
        int[] rounds = {0};
        for (String program : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            repeat(program, Long.parseLong(arguments[0]), () -> {
                run(program, rounds[0]++);
                return null;
            });
        }
    }
}
