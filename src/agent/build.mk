$(foreach kind,obj asan tsan,build/$(kind)/src/agent/exit_hook.o): build/boot/tagent/boot/ExitHook.class
