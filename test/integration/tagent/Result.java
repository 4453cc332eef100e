package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;

/** What a finished process left. */
public record Result(int exit, String stdout, String stderr) {
    public Result assertSuccess() {
        assertEquals(0, exit, this::toString);
        return this;
    }
}
