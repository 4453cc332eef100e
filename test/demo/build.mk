.PHONY: demo run-demo

demo:
	@sh test/setup.sh install $(BUILD_PACKAGES)
	@$(MAKE) --no-print-directory --silent run-demo

build/demo/Demo.class: test/demo/Demo.java | prerequisites
	@mkdir -p $(@D)
	@$(JAVAC8) -d $(@D) $<

# One recording, written twice: JFR keeps the times, so the report made from it has its timeline.
run-demo: all build/demo/Demo.class
	@"$(JDK)/bin/java" -agentpath:build/libtagent.so=start,interval=4ms,quiet,file=build/demo/demo.jfr -cp build/demo Demo
	@build/tagent report --group auto -o summary=8 build/demo/demo.jfr
	@build/tagent report --quiet --title 'tagent demo' -f build/demo/demo.html build/demo/demo.jfr
	@echo; echo "The report: $(abspath build/demo/demo.html)"
