package io.github.v5adapters.internal;

import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.impl.BatchMessageIdImpl;
import org.apache.pulsar.client.impl.TopicMessageIdImpl;

/** What only Pulsar's implementation knows of a v4 message id. */
public final class ClassicIds {
    private ClassicIds() {}

    /** Returns the hash code of the v4 ids that equal this one. */
    public static int hash(MessageIdAdv id) {
        return new BatchMessageIdImpl(id.getLedgerId(), id.getEntryId(), id.getPartitionIndex(), id.getBatchIndex())
                .hashCode();
    }

    /** Returns the id that {@code TopicMessageId.create} wrapped, or else the id itself. */
    @SuppressWarnings("deprecation") // nothing else gives the wrapped id
    public static MessageId withoutTopic(MessageId id) {
        return id instanceof TopicMessageIdImpl wrapper ? wrapper.getInnerMessageId() : id;
    }
}
