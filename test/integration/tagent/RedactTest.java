package tagent;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedactTest {
    @TempDir Path folder;

    @Test
    void aNameThatAGroupReplacesIsInNoOutputAndNoMessage() throws Exception {
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            jvm.run("start,event=cpu,interval=1ms,redact,group=^login,filter=*,filter=login-s3cr");
            for (int i = 0; i < 4; i++) {
                jvm.run("rename login-s3cret" + i, i == 0 ? "burn 300" : "burn 20");
            }
            jvm.assertRefuses("dump,redact=no", 100, "started with redact");
            jvm.assertRefuses("dump,group=other", 100, "started with redact");
            jvm.run("stop,file=out.txt");
            jvm.assertRefuses("resume,group=other", 100, "started with redact");
            assertTrue(Files.readString(folder.resolve("out.txt")).matches("(?s).*Outliers in login.*\\(redacted\\).*"));
            for (String file : List.of("out.txt", "out.collapsed", "out.html", "out.json", "out.jfr")) {
                jvm.run("dump,include=*,include=s3cre,file=" + file);
                String content = new String(Files.readAllBytes(folder.resolve(file)), StandardCharsets.ISO_8859_1);
                assertTrue(content.contains("login") && !content.contains("s3cret"), file);
            }
            String messages = jvm.finish().stderr();
            assertTrue(messages.contains("filter matched no thread") && !messages.contains("s3cret"), messages);
        }
    }

    @Test
    void runKeepsItOutOfTheMessagesOfItsJvms() throws Exception {
        Launcher tagent = new Launcher(folder);
        Result result = tagent.run("run", "--redact", "--group", "job", "--filter", "none", "--", Jdk.newest().tool("java"), "-cp",
                Launcher.WORKLOADS, "Jobs", "300").assertSuccess();
        assertTrue(result.stderr().contains("'job'"), result::toString);
        assertFalse(result.toString().contains("big job"), result::toString);
        tagent.assertFails(100, "needs a group", "report", "--redact", "-");
    }
}
