build/boot/%.class: java/boot/%.java | prerequisites
	@mkdir -p build/boot
	$(JAVAC8) -d build/boot $<

$(foreach kind,obj asan tsan,build/$(kind)/src/threads/rename_hook.o): build/boot/tagent/boot/RenameHook.class
