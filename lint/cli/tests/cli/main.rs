//! Compiles the programs in `tests/cases` and lints them with `cargo tilewise`. Both must give
//! exactly the findings that the programs are annotated with.

mod annotations;
mod commands;
mod dialects;
mod findings;
mod package;
mod page;
mod reported;
