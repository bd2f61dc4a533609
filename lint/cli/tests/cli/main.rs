//! Compiles the programs in `tests/cases` and lints them with `cargo tilewise`. Both must give
//! exactly the findings that the programs are annotated with.

mod annotations;
mod commands;
mod configuration;
mod dialects;
mod explained;
mod findings;
mod fixes;
mod fuzz;
mod limits;
mod package;
mod page;
mod plain;
mod project;
mod reported;
mod trace;
