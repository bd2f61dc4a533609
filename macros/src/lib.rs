//! tilewise.
