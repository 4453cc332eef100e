# Builds of one small library that differ in where their symbols are.
NATIVE_FIXTURES := $(addprefix build/test/native/,full.so other.so linked.so identified.so)

build/test/native/%.so: test/native/fixture.c test/native/build.mk
	@mkdir -p $(@D)
	@$(CC) -O2 -g $(WARNINGS) -fPIC -shared -Wl,-z,lazy $(FIXTURE_FLAGS) -o $@ $<
	@$(FIXTURE_STRIP)

FIXTURE_SPLIT = objcopy --only-keep-debug $@ $(@:.so=.debug) && objcopy --strip-all
build/test/native/full.so: FIXTURE_FLAGS = -Wl,--build-id=none
build/test/native/other.so: FIXTURE_FLAGS = -Wl,--build-id=none -Dinner_function=other_function_of_another_build
build/test/native/linked.so: FIXTURE_FLAGS = -Wl,--build-id=none,--hash-style=sysv
build/test/native/linked.so: FIXTURE_STRIP = $(FIXTURE_SPLIT) --add-gnu-debuglink=$(@:.so=.debug) $@
build/test/native/identified.so: FIXTURE_FLAGS = -Wl,--build-id=0x0123456789abcdef,--hash-style=gnu
build/test/native/identified.so: FIXTURE_STRIP = $(FIXTURE_SPLIT) $@

test-build: $(NATIVE_FIXTURES)
build/asan/unwinder_test build/asan/native_symbols_test: | $(NATIVE_FIXTURES)

test-build: build/test/embedder

build/test/embedder: test/native/embedder.c
	@mkdir -p $(@D)
	@$(COMPILE) -o $@ $< -ldl
