//! Compares the checker with a region graph on random networks. See `docs/testing.md`.

mod arithmetic;
mod ballast;
mod build;
mod campaign;
mod certificates;
mod compare;
mod edit;
mod eval;
mod families;
mod generate;
mod graph;
mod ranks;
mod region;
mod resume;
mod setting;
mod successors;
mod text;
mod values;
