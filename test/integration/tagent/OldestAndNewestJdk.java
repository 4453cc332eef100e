package tagent;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a test, whose first parameter is a {@link Jdk}, on the oldest and the newest JDK. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "{0}")
@MethodSource("tagent.Jdk#oldestAndNewest")
public @interface OldestAndNewestJdk {}
