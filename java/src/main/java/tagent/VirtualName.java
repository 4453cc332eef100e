package tagent;

/** A virtual thread moves between carriers, so the agent can find its task name only in the thread's own name. */
final class VirtualName extends ScopeHolder {
    private static final boolean AGENT_CAME_FIRST = Tagent.isLoaded();

    @Override
    void enter(Scope scope) {
        if (AGENT_CAME_FIRST || TaskName.agentTracksThreads) {
            scope.replaced = thread.getName();
            thread.setName(scope.name);
        }
    }

    @Override
    void leave(Scope last, Scope first) {
        String earlier = null;
        for (Scope scope = last; scope != first.outer; scope = scope.outer) {
            earlier = scope.replaced == null ? earlier : scope.replaced;
        }
        if (earlier != null && thread.getName().equals(last.name)) { // a name that the program has set since stays
            thread.setName(earlier);
        }
    }
}
