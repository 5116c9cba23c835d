//! Flags in the formats that code review reads.
