package tagent;

/** A command that the agent refused. The message names the cause. */
public final class TagentException extends RuntimeException {
    static final int BAD_OPTION = 100;
    private static final long serialVersionUID = 1;

    /** The agent's return code. */
    private final int code;

    TagentException(int code, String message) {
        super(message);
        this.code = code;
    }

    /**
     * Tells the kind of error.
     *
     * @return one of the agent's documented return codes
     */
    public int code() {
        return code;
    }
}
