package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Maven as it comes: it renames each builder thread after the module in hand. */
class MavenTest {
    private static final String POM = """
            <project>
              <modelVersion>4.0.0</modelVersion>
              %s
            </project>
            """;
    private static final String ID = "<groupId>shop</groupId><artifactId>parent</artifactId><version>1</version>";

    @TempDir Path folder;

    private void writeModule(String name, int classes) throws Exception {
        Path sources = Files.createDirectories(folder.resolve(name + "/src/main/java"));
        Files.writeString(folder.resolve(name + "/pom.xml"), POM.formatted("<parent>" + ID + "</parent><artifactId>" + name + "</artifactId>"));
        for (int i = 0; i < classes; i++) {
            StringBuilder source = new StringBuilder("import java.util.*;\nimport java.util.stream.*;\nclass C" + i + " {\n");
            for (int method = 0; method < 10; method++) {
                source.append("Object m" + method + "(List<String> l) { return l.stream().collect(Collectors.groupingBy(s -> s.length())); }\n");
            }
            Files.writeString(sources.resolve("C" + i + ".java"), source + "}\n");
        }
    }

    @Test
    void theBigModuleIsTheHeaviestTask() throws Exception {
        Files.writeString(folder.resolve("pom.xml"), POM.formatted(ID + """
                <packaging>pom</packaging>
                <modules><module>small</module><module>tiny</module><module>big</module></modules>
                <properties>
                  <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
                </properties>
                <build><plugins>
                  <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
                  <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
                </plugins></build>
                """));
        writeModule("small", 10);
        writeModule("tiny", 1);
        writeModule("big", 500);
        Map<String, String> environment = Map.of("JAVA_HOME", Jdk.newest().home().toString(),
                "MAVEN_OPTS", "-agentpath:" + Project.AGENT + "=start,threads,file=out.collapsed");
        // The first run fetches the plugins, which would be charged to whichever module came first.
        Child.run(folder, "mvn", "-q", "-B", "compile", "-pl", "tiny").assertSuccess();
        try (Child maven = new Child(folder, environment, List.of("mvn", "-q", "-B", "-T2", "compile"))) {
            maven.finish(300).assertSuccess();
        }
        Map<String, Long> tasks = Collapsed.read(folder.resolve("out.collapsed")).named("mvn-builder-.*").byName();
        System.out.println(tasks);
        assertTrue(tasks.size() >= 3, tasks::toString);
        assertEquals("mvn-builder-big", Collections.max(tasks.entrySet(), Map.Entry.comparingByValue()).getKey().replace("shop:", ""));
    }
}
