package tagent;

/** A virtual thread moves between carriers, so the agent can find its task name only in the thread's own name. */
final class VirtualName extends ScopeHolder {
    private String own;
    private String shown; // null while the thread has its own name

    @Override
    void set(String name) {
        if (!TaskName.agentTracksThreads) {
            return;
        }
        if (!thread.getName().equals(shown)) { // the program may have renamed it inside a scope
            own = thread.getName();
        }
        shown = name;
        thread.setName(name == null ? own : name);
    }
}
