//! One test program, so that it is linked once. Build `vestibule` before running it.

mod journey;
