package tagent;

/** The time for which a task's name stands in the profile. See {@link Tagent#scope}. */
public final class Scope implements AutoCloseable {
    private final ScopeHolder holder = ScopeHolder.ofCurrentThread();
    private final Scope outer = holder.innermost;
    private final String name;
    private boolean closed;

    private Scope(String name) {
        this.name = name;
    }

    static Scope open(String name) {
        Scope scope = new Scope(name);
        scope.holder.innermost = scope;
        scope.holder.set(name);
        return scope;
    }

    /** Goes back to the name of the enclosing scope, or of the thread. A second call does nothing. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (holder.thread == Thread.currentThread()) { // only the thread itself may write to its buffer
            Scope open = holder.innermost;
            while (open != null && open.closed) {
                open = open.outer;
            }
            holder.innermost = open;
            holder.set(open == null ? null : open.name);
        }
    }
}
