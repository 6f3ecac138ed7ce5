package io.github.v5adapters.resolver;

import static io.github.v5adapters.resolver.ClientApi.V4;
import static io.github.v5adapters.resolver.ClientApi.V5;
import static io.github.v5adapters.resolver.ClientApiResolver.resolve;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.github.v5adapters.resolver.ComponentSpec.InputFeature;
import io.github.v5adapters.resolver.ComponentSpec.Language;
import io.github.v5adapters.resolver.ComponentSpec.ProducerFeature;
import io.github.v5adapters.resolver.ComponentSpec.Subscription;
import io.github.v5adapters.resolver.Resolution.Accepted;
import io.github.v5adapters.resolver.Resolution.Rejected;
import io.github.v5adapters.resolver.Warning.Kind;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ClientApiResolverTest {
    private static final String ORDERS = "topic://shop/eu/orders";

    @Test
    void theTopicsDecideUnlessTheUserChose() {
        assertThat(accepted(component()).api()).isEqualTo(V4);
        assertThat(accepted(component().input("topic")).api()).isEqualTo(V4);
        assertThat(accepted(component().input(ORDERS)).api()).isEqualTo(V5);
        assertThat(accepted(component().input("orders").clientApi(V5)).api()).isEqualTo(V5);
    }

    @Test
    void anAcceptedV5ResultNamesTheConsumerModel() {
        for (Subscription type : Subscription.values()) {
            assertThat(accepted(component().input(ORDERS).subscription(type)).consumerModel())
                    .contains(type == Subscription.SHARED ? ConsumerModel.QUEUE : ConsumerModel.STREAM);
        }
        assertThat(accepted(component().input(ORDERS).effectivelyOnce(true)).consumerModel())
                .contains(ConsumerModel.STREAM);
        assertThat(accepted(component().output(ORDERS)).consumerModel()).isEmpty();
        assertThat(accepted(component().input("orders")).consumerModel()).isEmpty();
    }

    @Test
    void everyViolationIsReportedInRuleOrder() {
        ComponentSpec.Builder spec = component()
                .input("old", EnumSet.allOf(InputFeature.class))
                .input("segment://shop/eu/orders/0000-7fff-3")
                .inputPattern("in-.*")
                .output(ORDERS)
                .logTopic("non-persistent://shop/eu/log")
                .deadLetterTopic(ORDERS + "-dlq")
                .maxMessageRetries(0)
                .timeoutMs(1)
                .runtime(Language.GO)
                .effectivelyOnce(true)
                .skipToLatest(true)
                .producerFeature(ProducerFeature.ENCRYPTION);

        assertThat(rejected(spec).violations())
                .extracting(Violation::rule, Violation::subject)
                .containsExactly(
                        tuple(Rule.SEGMENT_TOPIC, "segment://shop/eu/orders/0000-7fff-3"),
                        tuple(Rule.MIXED_DOMAINS, "old"),
                        tuple(Rule.MIXED_DOMAINS, "non-persistent://shop/eu/log"),
                        tuple(Rule.NON_PERSISTENT_TOPIC, "non-persistent://shop/eu/log"),
                        tuple(Rule.TOPIC_PATTERN, "in-.*"),
                        tuple(Rule.NON_JAVA_RUNTIME, "runtime"),
                        tuple(Rule.EFFECTIVELY_ONCE_OUTPUT, ORDERS),
                        tuple(Rule.PRODUCER_ENCRYPTION, "producerConfig.cryptoConfig"),
                        tuple(Rule.SKIP_TO_LATEST, "skipToLatest"),
                        tuple(Rule.CONSUMER_ENCRYPTION, "old"),
                        tuple(Rule.PAYLOAD_PROCESSOR, "old"),
                        tuple(Rule.CONSUMER_PROPERTIES, "old"),
                        tuple(Rule.ORDERED_PERSISTENT_INPUT, "old"),
                        tuple(Rule.ORDERED_PERSISTENT_INPUT, "in-.*"),
                        tuple(Rule.ORDERED_DEAD_LETTERS, "maxMessageRetries"),
                        tuple(Rule.ORDERED_DEAD_LETTERS, "deadLetterTopic"),
                        tuple(Rule.ORDERED_TIMEOUT, "timeoutMs"));
        assertThat(rules(rejected(spec.clientApi(V4))))
                .containsExactly(Rule.SEGMENT_TOPIC, Rule.MIXED_DOMAINS, Rule.V4_WITH_SCALABLE_TOPIC);
    }

    @Test
    void anErrorGivesTheValueTheRuleAndTheRemedy() {
        assertThatIllegalArgumentException()
                .isThrownBy(rejected(component().input(ORDERS).logTopic("logs "))::orElseThrow)
                .withMessage("MIXED_DOMAINS: Cannot mix 'topic://shop/eu/orders' (input) with 'logs ' (log topic):"
                        + " use topic:// for both, or neither.");
    }

    @Test
    void v4IsOfferedOnlyWhereItWouldServe() {
        assertThat(rejected(component().input("orders").clientApi(V5).skipToLatest(true))
                        .message())
                .contains("V4");
        assertThat(rejected(component().input(ORDERS).skipToLatest(true)).message())
                .doesNotContain("V4");
    }

    @Test
    void invisibleCharactersAreEscapedInTheMessageButNotInTheSubject() {
        String name = "a\n\t'\\" + (char) 0x1b + (char) 0x202e + (char) 0xa0 + "é😀";
        Violation violation =
                rejected(component().input(name).output(ORDERS)).violations().get(0);

        assertThat(violation.subject()).isEqualTo(name);
        assertThat(violation.toString()).contains("'a\\n\\t\\'\\\\\\u001b\\u202e\\u00a0é😀'");
    }

    @Test
    void theTextStaysReadableWithTenThousandInputsAndAHugeName() {
        ComponentSpec.Builder spec =
                component().output(ORDERS + "😀".repeat(100_000) + "end").skipToLatest(true);
        for (int i = 0; i < 10_000; i++) {
            spec.input("in," + i);
        }
        Rejected rejected = rejected(spec);

        assertThat(rejected.violations()).hasSize(10_001);
        assertThat(rejected.violations().get(9_999).message())
                .contains("😀'...'😀", "end'", "in,9999")
                .hasSizeLessThan(600);
        assertThat(rejected.toString())
                .contains("10001 problems", "and 9995 more", "skipToLatest")
                .hasLineCount(8);
        assertThat(accepted(spec.output(null)).toString())
                .contains("and 9995 more")
                .hasLineCount(7);
        assertThat(spec.build().toString()).contains("in,0", "and 9990 more").hasSizeLessThan(300);
    }

    @Test
    void aWaiverLiftsItsOwnRuleOnly() {
        ComponentSpec spec =
                component().input("old").output(ORDERS).skipToLatest(true).build();

        assertThat(rules((Rejected) resolve(spec, Set.of(Rule.MIXED_DOMAINS)))).containsExactly(Rule.SKIP_TO_LATEST);
        assertThat(resolve(spec, Set.of(Rule.MIXED_DOMAINS, Rule.SKIP_TO_LATEST))
                        .orElseThrow())
                .isEqualTo(V5);
    }

    @Test
    void waiversDoNotOpenAWayAroundPulsarsOwnLimits() {
        Set<Rule> waived = Set.of(Rule.MIXED_DOMAINS, Rule.TOPIC_PATTERN);
        ComponentSpec spec = component()
                .input(ORDERS)
                .input("old")
                .inputPattern("non-persistent://shop/eu/.*")
                .inputPattern("segment://shop/eu/.*")
                .subscription(Subscription.FAILOVER)
                .build();

        assertThat(rules((Rejected) resolve(spec, waived)))
                .containsExactly(Rule.SEGMENT_TOPIC, Rule.NON_PERSISTENT_TOPIC, Rule.ORDERED_PERSISTENT_INPUT);
    }

    @Test
    void aRuleThatNoRuntimeCanHonourCannotBeWaived() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> resolve(component().build(), EnumSet.allOf(Rule.class)))
                .withMessageContaining("[SEGMENT_TOPIC, V4_WITH_SCALABLE_TOPIC, NON_PERSISTENT_TOPIC,"
                        + " EFFECTIVELY_ONCE_OUTPUT, ORDERED_PERSISTENT_INPUT]");
    }

    @Test
    void warningsNameWhatWillBeDroppedOrFail() {
        ComponentSpec.Builder spec = component()
                .input("a/b/c,a/b/d")
                .input("kafka://a/b/c")
                .input(" trimmed-by-v4 ")
                .inputPattern("topic://a/b/x{1,2}")
                .deadLetterTopic("dlq")
                .producerFeature(ProducerFeature.MAX_PENDING_MESSAGES);

        assertThat(accepted(spec).warnings())
                .extracting(Warning::kind, Warning::subject)
                .containsExactly(
                        tuple(Kind.DEAD_LETTER_TOPIC_WITHOUT_RETRIES, "dlq"),
                        tuple(Kind.SCALABLE_PATTERN, "topic://a/b/x{1,2}"),
                        tuple(Kind.MALFORMED_NAME, "kafka://a/b/c"),
                        tuple(Kind.UNSPLIT_LIST, "a/b/c,a/b/d"));
    }

    @Test
    void namesThatTheV5ClientRefusesDrawAWarning() {
        Accepted accepted = accepted(
                component().input("topic://short").input("TOPIC://a/b/c").output(" " + ORDERS));

        assertThat(accepted.warnings())
                .extracting(Warning::kind, Warning::subject)
                .containsExactly(tuple(Kind.MALFORMED_NAME, "topic://short"), tuple(Kind.MALFORMED_NAME, " " + ORDERS));
    }

    @Test
    void aDeadLetterTopicGivenToTheBuilderCountsWithoutARetryCount() {
        assertThat(rules(rejected(component().input(ORDERS).deadLetterTopic("dlq"))))
                .containsExactly(Rule.MIXED_DOMAINS);
    }

    @Test
    void aNewChoiceReplacesTheStoredOneAndUnsetKeepsIt() {
        ComponentSpec stored = component().input("orders").clientApi(V5).build();
        ComponentSpec unset = component().input("orders").build();

        assertThat(resolve(unset.asUpdateOf(stored)).orElseThrow()).isEqualTo(V5);
        assertThat(unset.toBuilder().clientApi(V4).build().asUpdateOf(stored).clientApi())
                .contains(V4);
        assertThat(unset.asUpdateOf(unset).clientApi()).isEmpty();
    }

    @Test
    void anInputAddedTwiceKeepsAllItsFeaturesAndEarlierSpecsStayAsTheyWere() {
        ComponentSpec.Builder builder = component().input(ORDERS, Set.of(InputFeature.ENCRYPTION));
        ComponentSpec before = builder.build();
        builder.input(ORDERS, Set.of(InputFeature.PAYLOAD_PROCESSOR))
                .input(ORDERS)
                .producerFeature(ProducerFeature.ENCRYPTION);

        assertThat(rejected(builder).violations())
                .extracting(Violation::rule)
                .containsExactly(Rule.PRODUCER_ENCRYPTION, Rule.CONSUMER_ENCRYPTION, Rule.PAYLOAD_PROCESSOR);
        assertThat(rules((Rejected) resolve(before))).containsExactly(Rule.CONSUMER_ENCRYPTION);
    }

    @Test
    void aNegativeRetryCountIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> component().maxMessageRetries(-1))
                .withMessageContaining("maxMessageRetries is -1");
    }

    @Test
    void parseTakesAnyCaseAndOuterSpacesButNoTypingError() {
        assertThat(ClientApi.parse(" v5\n")).contains(V5);
        assertThat(ClientApi.parse("V4")).contains(V4);
        for (String unset : new String[] {null, "", " \t", "AUTO", " auto "}) {
            assertThat(ClientApi.parse(unset)).isEmpty();
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ClientApi.parse("5 "))
                .withMessageContainingAll("'5 '", "V4", "V5", "AUTO");
    }

    private static ComponentSpec.Builder component() {
        return ComponentSpec.builder();
    }

    private static Accepted accepted(ComponentSpec.Builder spec) {
        return (Accepted) resolve(spec.build());
    }

    private static Rejected rejected(ComponentSpec.Builder spec) {
        return (Rejected) resolve(spec.build());
    }

    private static List<Rule> rules(Rejected rejected) {
        return rejected.violations().stream().map(Violation::rule).distinct().toList();
    }
}
