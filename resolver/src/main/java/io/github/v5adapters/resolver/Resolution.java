package io.github.v5adapters.resolver;

import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The verdict on a component. It is immutable. */
public sealed interface Resolution {
    /**
     * Returns the client API to use. This passes over the warnings: show {@link Accepted#warnings()}
     * to whoever owns the configuration.
     *
     * @throws IllegalArgumentException with {@link Rejected#message()}, if the component is rejected
     */
    ClientApi orElseThrow();

    /**
     * The component can run.
     *
     * @param api the client API for all of its topics
     * @param warnings what will be dropped or fail later, ordered by kind
     * @param consumerModel the V5 consumer to use; empty with V4, and for a component with no input
     */
    record Accepted(ClientApi api, List<Warning> warnings, Optional<ConsumerModel> consumerModel)
            implements Resolution {
        /** Copies the warnings. */
        public Accepted {
            Objects.requireNonNull(api, "api");
            Objects.requireNonNull(consumerModel, "consumerModel");
            warnings = List.copyOf(warnings);
        }

        @Override
        public ClientApi orElseThrow() {
            return api;
        }

        /** Returns the verdict, and the first few warnings of each kind. */
        @Override
        public String toString() {
            return "Accepted: " + api
                    + consumerModel.map(model -> ", " + model).orElse("")
                    + Summary.lines(warnings, Warning::kind);
        }
    }

    /**
     * The component cannot run.
     *
     * @param violations every violation, ordered by rule and then as the component lists its topics
     */
    record Rejected(List<Violation> violations) implements Resolution {
        /**
         * Copies the violations.
         *
         * @throws IllegalArgumentException if there is none
         */
        public Rejected {
            violations = List.copyOf(violations);
            if (violations.isEmpty()) {
                throw new IllegalArgumentException("A rejection needs at least one violation.");
            }
        }

        @Override
        public ClientApi orElseThrow() {
            throw new IllegalArgumentException(message());
        }

        /** Returns a text of bounded size: the first few violations of each rule, and a count of the rest. */
        public String message() {
            return violations.size() == 1
                    ? violations.get(0).toString()
                    : violations.size() + " problems:" + Summary.lines(violations, Violation::rule);
        }

        @Override
        public String toString() {
            return "Rejected: " + message();
        }
    }
}
