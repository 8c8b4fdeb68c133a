//! The engine with scripted models and a paused clock.

mod checks;
mod failures;
mod merging;
mod scenario;
