# SOAK_MINUTES are shared among the runs: each of JDKS with each of its collectors.
# SOAK_RUNS: a regular expression that picks runs by their title, such as '25.*ZGC'.
SOAK_MINUTES ?= 10
SOAK_SEED ?= 1

.PHONY: soak soak-run

soak:
	@sh test/setup.sh install $(BUILD_PACKAGES) maven binutils
	@$(MAKE) --no-print-directory soak-run

soak-run: test-build
	@$(HARNESS) tagent.Soak '$(SOAK_MINUTES)' '$(SOAK_SEED)' '$(value SOAK_RUNS)'
