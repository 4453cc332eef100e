import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;

/** Reads each FILE with the jdk.jfr.consumer of the JDK that it runs on, and lists the samples in FILE.samples. */
public final class ReadJfr {
    private ReadJfr() {}

    private static void write(RecordedEvent sample, DataOutputStream out) throws IOException {
        RecordedThread thread = sample.getThread("sampledThread");
        StringBuilder frames = new StringBuilder();
        for (RecordedFrame frame : sample.getStackTrace().getFrames()) {
            frames.insert(0, frame.getMethod().getType().getName() + "." + frame.getMethod().getName() + ";");
        }
        out.writeUTF(thread.getJavaName() != null ? thread.getJavaName() : thread.getOSName());
        out.writeInt((int) thread.getOSThreadId());
        out.writeUTF(frames.toString());
        out.writeInt(sample.hasField("samples") ? sample.getInt("samples") : 1);
    }

    public static void main(String[] files) throws IOException {
        for (String file : files) {
            try (RecordingFile in = new RecordingFile(Paths.get(file));
                    DataOutputStream out = new DataOutputStream(
                            new BufferedOutputStream(Files.newOutputStream(Paths.get(file + ".samples"))))) {
                while (in.hasMoreEvents()) {
                    RecordedEvent event = in.readEvent();
                    if (event.hasField("sampledThread")) {
                        write(event, out);
                    }
                }
            } catch (IOException e) {
                throw new IOException(file, e);
            }
        }
    }
}
