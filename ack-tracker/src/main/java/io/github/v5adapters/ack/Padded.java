package io.github.v5adapters.ack;

/**
 * Puts a cache line's worth of bytes before the fields of a subclass. Tracking and completing threads each write some
 * objects for every record, and would slow each other down if those shared a line.
 */
abstract class Padded {
    int gap; // Fills the hole after the object header, where the JVM would put a field of the subclass.
    long pad1, pad2, pad3, pad4, pad5, pad6, pad7;
}
