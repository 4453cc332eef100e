API_JAR := build/tagent.jar

all: $(API_JAR)

$(API_JAR): $(wildcard java/src/main/java/tagent/*.java) java/pom.xml | prerequisites
	@rm -rf build/api && mkdir -p build/api/META-INF/maven/tagent/tagent
	$(JAVAC8) -g -d build/api $(filter %.java,$^)
	@cp java/pom.xml build/api/META-INF/maven/tagent/tagent/
	@echo 'Automatic-Module-Name: tagent' > build/api.manifest
	"$(JDK)/bin/jar" cfm $@ build/api.manifest -C build/api .
