package tagent;

/** The time for which a task's name stands in the profile. See {@link Tagent#scope}. */
public final class Scope implements AutoCloseable {
    private static final Class<?> VIRTUAL_THREAD = TaskName.bootClass("java.lang.VirtualThread");

    private final Thread thread;
    private final TaskName taskName; // null on a virtual thread
    private final Scope outer;
    private final String name; // on a virtual thread, the one to restore
    private boolean closed;

    private Scope(Thread thread, TaskName taskName, String name) {
        this.thread = thread;
        this.taskName = taskName;
        this.outer = taskName == null ? null : taskName.innermost;
        this.name = name;
    }

    static Scope open(String name) {
        Thread thread = Thread.currentThread();
        if (thread.getClass() == VIRTUAL_THREAD) {
            Scope scope = new Scope(thread, null, thread.getName());
            thread.setName(name);
            return scope;
        }
        TaskName taskName = TaskName.ofCurrentThread();
        Scope scope = new Scope(thread, taskName, name);
        taskName.innermost = scope;
        taskName.set(name);
        return scope;
    }

    /** Goes back to the name of the enclosing scope, or of the thread. A second call does nothing. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (taskName == null) {
            thread.setName(name);
        } else if (thread == Thread.currentThread()) { // only the thread itself may write to its buffer
            Scope open = taskName.innermost;
            while (open != null && open.closed) {
                open = open.outer;
            }
            taskName.innermost = open;
            taskName.set(open == null ? null : open.name);
        }
    }
}
