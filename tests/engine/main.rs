//! The engine with scripted models and a paused clock.

mod checks;
mod commands;
mod decisions;
mod failures;
mod merging;
mod retries;
mod scenario;
mod whole_repository;
