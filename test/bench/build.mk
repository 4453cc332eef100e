# BENCH: a regular expression for benchmark class names. ROUNDS: runs of each, instead of its own default.
# Benchmarks run on the newest of JDKS.
.PHONY: bench bench-run

bench:
	@sh test/setup.sh install $(BUILD_PACKAGES) maven binutils
	@$(MAKE) --no-print-directory bench-run

bench-run: test-build build/test/measure
	@$(HARNESS) tagent.BenchRunner '$(value BENCH)' '$(ROUNDS)'

build/test/measure: test/bench/measure.c
	@mkdir -p $(@D)
	@$(COMPILE) -o $@ $<
