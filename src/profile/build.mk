$(foreach flavour,obj asan,build/$(flavour)/src/profile/rules.o): src/profile/shipped.rules
