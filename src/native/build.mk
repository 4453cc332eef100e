# Only the remote half of libunwind is named. The half that exports _Unwind_* comes in as its dependency, so it stands
# behind libgcc in every search order. libsupc++.a gives the demangler and adds no run-time library.
AGENT_LIBS += -lunwind-$(ARCH) -l:libsupc++.a
