/** The fault run: load, layout changes and kills, checked against a ledger. */
@NullMarked
package io.github.v5adapters.it.faults;

import org.jspecify.annotations.NullMarked;
