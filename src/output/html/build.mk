# html.c embeds the page, which the compiler's own list of dependencies does not show.
$(foreach flavour,obj asan,build/$(flavour)/src/output/html/html.o): $(wildcard src/output/html/page/*)
