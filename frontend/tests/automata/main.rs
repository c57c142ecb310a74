//! The readers of UPPAAL and TChecker files, through the public API.

mod data;
mod doubles;
mod errors;
mod evaluation_order;
mod files;
mod limits;
mod mutations;
mod networks;
mod queries;
mod reductions;
mod regressions;
mod support;
mod tchecker;
mod turns;
mod values;
mod verdicts;
mod walks;
