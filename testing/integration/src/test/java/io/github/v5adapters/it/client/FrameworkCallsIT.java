package io.github.v5adapters.it.client;

import static org.apache.pulsar.client.api.SubscriptionType.Failover;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.client.Cursor;
import io.github.v5adapters.client.SegmentPositions;
import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.testing.broker.Topics;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;

/** What a framework that assigns segments and keeps positions itself can ask. */
class FrameworkCallsIT extends ClientFixture {
    @Test
    void aReaderAndASubscriptionTellWhereTheyStand() throws Exception {
        topic = newTopic(1);
        try (Consumer<Integer> consumer = consumer(Failover, topic).subscribe();
                Reader<Integer> reader = client.newReader(Schema.INT32)
                        .topic(topic)
                        .startMessageId(MessageId.earliest)
                        .create()) {
            publish(0, 1);
            assertThat(SegmentPositions.oldestNeeded(reader)).isEmpty();
            assertThat(SegmentPositions.isCaughtUp(reader).get()).isFalse();
            assertThat(SegmentPositions.acknowledged(consumer).get())
                    .extracting(FrameworkCallsIT::entryOf)
                    .containsExactly(-1L);
            assertThat(backlogOf(consumer)).containsExactly(1L);

            reader.readNext();
            consumer.acknowledge(consumer.receive());

            assertThat(SegmentPositions.oldestNeeded(reader))
                    .extracting(FrameworkCallsIT::entryOf)
                    .containsExactly(0L);
            assertThat(SegmentPositions.isCaughtUp(reader).get()).isTrue();
            await().until(() ->
                    entryOf(SegmentPositions.acknowledged(consumer).get().get(0)) == 0);
            assertThat(backlogOf(consumer)).containsExactly(0L);
        }
    }

    @Test
    void aPatternFindsScalableTopicsAndWhatHasNoSegmentsIsRefused() throws Exception {
        V5ClientAdapter adapter = (V5ClientAdapter) client;
        String classic = Topics.newName("persistent");

        assertThat(adapter.topics(Pattern.compile(topic + ".*")).get()).containsExactly(topic);
        assertThatThrownBy(adapter.topics(Pattern.compile(classic + ".*"))::get).hasMessageContaining("topic://tenant");
        assertThatThrownBy(adapter.segments(classic)::get).hasMessageContaining("ClientApi.V5");
        try (Reader<byte[]> reader = client.newReader()
                .topic(classic)
                .startMessageId(MessageId.earliest)
                .create()) {
            assertThatThrownBy(() -> SegmentPositions.oldestNeeded(reader)).hasMessageContaining(classic);
        }
    }

    private List<Long> backlogOf(Consumer<?> consumer) throws Exception {
        return ((V5ClientAdapter) client)
                .cursors(topic).get().get(0L).stream()
                        .filter(cursor -> cursor.subscription().equals(consumer.getSubscription()))
                        .map(Cursor::backlog)
                        .toList();
    }

    private static long entryOf(MessageId id) {
        return ((MessageIdAdv) id).getEntryId();
    }
}
