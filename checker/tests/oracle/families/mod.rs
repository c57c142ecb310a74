//! The kinds of random network, each with the test that runs it.

mod forged;
mod general;
mod loosely_coupled;
mod regressions;
mod simultaneous;
mod symmetric;
