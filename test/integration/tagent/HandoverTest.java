package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nothing is lost or misnamed where one recording follows another, or one kind of name another. */
class HandoverTest {
    @TempDir
    Path folder;

    private Jvm jvm(String options) {
        return new Jvm(Jdk.newest(), folder).agent(options);
    }

    private Collapsed profile(String options, String part) throws Exception {
        jvm("start,threads,file=out.collapsed," + options).run("Handover", part).assertSuccess();
        return Collapsed.read(folder.resolve("out.collapsed"));
    }

    @Test
    void aFailedStartLeavesTheLastRecordingAsItWas() throws Exception {
        Result result = jvm("").env("LD_PRELOAD", Project.BUILD.resolve("test/libhandover.so").toString())
                .run("Handover", "failure").assertSuccess();
        assertEquals("as it was\n", result.stdout());
        Collapsed both = Collapsed.read(folder.resolve("out.collapsed")).named("before|after");
        assertEquals(Set.of("before", "after"), both.byName().keySet());
        assertEquals(1, both.lines().stream().map(Collapsed.Line::tid).distinct().count(), both::toString);
    }

    @Test
    void aScopeThatTheFilterLeavesOutDoesNotTakeItsThreadAlong() throws Exception {
        Collapsed main = profile("event=ctimer,interval=4ms,filter=main", "scopes").named("main");
        assertTrue(main.having("Handover.spin").total() >= 50, main::toString);
        assertEquals(0, main.having("[stack_not_taken]").total());
    }

    @Test
    void aWallFilterFindsAVirtualThreadOnACarrierThatItLeavesOut() throws Exception {
        assumeTrue(Jdk.newest().version() >= 21);
        Collapsed chosen = profile("event=wall,interval=5ms,filter=chosen", "virtual").named("chosen");
        assertTrue(chosen.having("Handover").total() >= 20, chosen::toString);
    }

    @Test
    void aNameFromTheCInterfaceNeverShowsInTheCutFormThatTheOsHas() throws Exception {
        assertEquals(Set.of("first of two names that the OS cuts", "second of two names that the OS cuts"),
                profile("event=wall,interval=1ms", "native").named("(first|second).*").byName().keySet());
    }
}
