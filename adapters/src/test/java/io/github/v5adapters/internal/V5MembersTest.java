package io.github.v5adapters.internal;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import org.apache.pulsar.PulsarVersion;
import org.junit.jupiter.api.Test;

class V5MembersTest {
    @Test
    void missingMemberIsReportedWithThePulsarVersion() {
        assertThatIllegalStateException()
                .isThrownBy(
                        () -> V5Members.field("ScalableTopicProducer", "gone").get(this))
                .withMessageContainingAll("ScalableTopicProducer.gone", PulsarVersion.getVersion());
        assertThatIllegalStateException()
                .isThrownBy(() -> V5Members.call("ScalableTopicProducer", "gone", this, 0))
                .withMessageContainingAll("ScalableTopicProducer.gone(long)", PulsarVersion.getVersion());
    }
}
