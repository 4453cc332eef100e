package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** A profile in the Firefox Profiler's processed format. Reading it checks its structure. */
final class FirefoxProfile {
    private final JsonObject shared;
    private final List<JsonObject> threads;

    FirefoxProfile(Path file) throws IOException {
        String text = Files.readString(file);
        JsonObject profile = new GsonBuilder().setStrictness(Strictness.STRICT).create().fromJson(text, JsonObject.class);
        JsonObject meta = profile.getAsJsonObject("meta");
        shared = profile.getAsJsonObject("shared");
        threads = profile.getAsJsonArray("threads").asList().stream().map(JsonElement::getAsJsonObject).toList();

        assertEquals(60, meta.get("preprocessedProfileVersion").getAsInt());
        assertFalse(Pattern.compile("[:,\\[]\\d+\\.\\d{4}").matcher(text).find(), "a time finer than a microsecond");
        JsonObject stacks = table(shared, "stackTable");
        JsonObject frames = table(shared, "frameTable");
        JsonObject functions = table(shared, "funcTable");
        assertIndexes(stacks, "frame", length(frames));
        assertIndexes(frames, "func", length(functions));
        assertIndexes(frames, "category", meta.getAsJsonArray("categories").size());
        assertIndexes(functions, "name", shared.getAsJsonArray("stringArray").size());
        for (int i = 0; i < length(stacks); i++) {
            assertTrue(cell(stacks, "prefix", i).isJsonNull() || cell(stacks, "prefix", i).getAsInt() < i);
        }
        Set<String> tids = new HashSet<>();
        for (JsonObject thread : threads) {
            assertTrue(tids.add(thread.get("tid").getAsString()), "two tracks with one tid");
            assertIndexes(table(thread, "samples"), "stack", length(stacks));
            assertSamplesLieWithinTheirThread(thread);
        }
    }

    private static int length(JsonObject table) {
        return table.get("length").getAsInt();
    }

    private static JsonElement cell(JsonObject table, String column, int row) {
        return table.getAsJsonArray(column).get(row);
    }

    private static JsonObject table(JsonObject owner, String name) {
        JsonObject table = owner.getAsJsonObject(name);
        table.asMap().forEach((column, values) -> {
            if (values instanceof JsonArray array) {
                assertEquals(length(table), array.size(), name + "." + column);
            }
        });
        return table;
    }

    private static void assertIndexes(JsonObject table, String column, int bound) {
        table.getAsJsonArray(column).forEach(index -> assertTrue(index.getAsInt() >= 0 && index.getAsInt() < bound, column));
    }

    private static void assertSamplesLieWithinTheirThread(JsonObject thread) {
        double last = thread.get("registerTime").getAsDouble();
        for (JsonElement time : table(thread, "samples").getAsJsonArray("time")) {
            assertTrue(time.getAsDouble() >= last, () -> "out of order on " + thread.get("name"));
            last = time.getAsDouble();
        }
        JsonElement end = thread.get("unregisterTime");
        assertTrue(end.isJsonNull() || end.getAsDouble() >= last, () -> "a sample after the end of " + thread.get("name"));
    }

    private String string(JsonElement index) {
        return shared.getAsJsonArray("stringArray").get(index.getAsInt()).getAsString();
    }

    private String rootOf(int stack) {
        JsonObject stacks = shared.getAsJsonObject("stackTable");
        int root = stack;
        while (!cell(stacks, "prefix", root).isJsonNull()) {
            root = cell(stacks, "prefix", root).getAsInt();
        }
        int function = cell(shared.getAsJsonObject("frameTable"), "func", cell(stacks, "frame", root).getAsInt()).getAsInt();
        return string(cell(shared.getAsJsonObject("funcTable"), "name", function));
    }

    private boolean hasMarker(JsonObject markers, String name, double time) {
        for (int i = 0; i < length(markers); i++) {
            if (string(cell(markers, "data", i).getAsJsonObject().get("name")).equals(name)
                    && cell(markers, "startTime", i).getAsDouble() <= time
                    && time <= cell(markers, "endTime", i).getAsDouble()) {
                return true;
            }
        }
        return false;
    }

    /** Weights by root frame: of all samples, or of those within a marker of the same name. */
    Map<String, Long> byName(boolean onlyWithinMarkers) {
        Map<String, Long> counts = new TreeMap<>();
        for (JsonObject thread : threads) {
            JsonObject samples = table(thread, "samples");
            JsonObject markers = table(thread, "markers");
            for (int i = 0; i < length(samples); i++) {
                String name = rootOf(cell(samples, "stack", i).getAsInt());
                if (!onlyWithinMarkers || hasMarker(markers, name, cell(samples, "time", i).getAsDouble())) {
                    counts.merge(name, cell(samples, "weight", i).getAsLong(), Long::sum);
                }
            }
        }
        return counts;
    }

    long tracksNamed(String name) {
        return threads.stream().filter(thread -> thread.get("name").getAsString().equals(name)).count();
    }
}
