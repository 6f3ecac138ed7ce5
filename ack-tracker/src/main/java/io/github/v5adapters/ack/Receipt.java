package io.github.v5adapters.ack;

/**
 * The means to report the outcome of one record.
 *
 * <p><b>Every record needs an outcome.</b> One that gets none holds back the acks of all later records in its lane.
 * The first outcome wins: a repeated or late one does nothing.
 *
 * <p>Any thread may call any method, also from inside an ack. A call may run acks on the calling thread.
 */
public interface Receipt {

    /** Marks this record as finished. It is acked once all earlier records of its lane have finished too. */
    void complete();

    /**
     * Completes this record and all that were tracked before it, in every lane. A record that already has an outcome
     * keeps it; if that is this one, the earlier ones are completed all the same.
     */
    void completeThrough();

    /**
     * Marks this record as failed. Nothing at or past it in its lane is ever acked, and the tracker takes no more
     * records. The tracker's first failure reaches its fatal handler, on the calling thread.
     *
     * @param cause what the fatal handler receives
     */
    void fail(Throwable cause);
}
