package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.sun.tools.attach.VirtualMachine;

final class AttachBench implements Benchmark {
    @Override
    public String title() {
        return "attaching to a JVM with 20,000 linked classes";
    }

    @Override
    public int rounds() {
        return 3;
    }

    @Override
    public String obstacle(Jdk jdk) {
        return jdk.version() < 11 ? "it needs JDK 11 or later" : null;
    }

    @Override
    public void run(Trial trial) throws Exception {
        try (Child child = new Jvm(trial.jdk, trial.folder).start("ManyClasses", "20000")) {
            // The first attach starts the JVM's listener, and the client polls for that in steps of 100 ms.
            VirtualMachine.attach(Long.toString(child.awaitStdout("ready").pid())).detach();
            Thread.sleep(300); // for the compiler's queue
            child.send("").awaitStdout("watching");
            if (trial.profiler != Profiler.NONE) {
                long start = System.nanoTime();
                assertEquals(0, child.attach(trial.profiler.library(), trial.startCommand("event=itimer,threads")));
                trial.record("command", (System.nanoTime() - start) / 1e6);
            }
            Thread.sleep(300);
            trial.record("pause", Trial.figureIn(child.finish().assertSuccess().stdout(), "pause") / 1e6);
        }
    }

    @Override
    public void report(Report report) {
        report.row("time of the start command, ms", "command");
        report.row("longest pause of a running thread, ms", "pause");
    }
}
