//! libtest, which comes only as a static library, as a shared one. Suites then link much sooner.
#![feature(test)]

extern crate test;
