//! Runs the built program as a user would, in scratch repositories and against a model server on loopback.
#![cfg(unix)]

mod agents;
pub mod bot;
mod changes;
mod ci;
mod command_line;
mod cost;
mod dashboard;
mod dashboard_pulls;
mod dashboard_purposes;
mod dashboard_sessions;
mod dashboard_triage;
mod describe_and_quiz;
mod discuss;
mod eval;
pub mod forges;
mod jj;
mod kills;
mod lent_tools;
mod limits;
mod linters;
mod manual;
mod mcp;
mod packaging;
mod protocols;
mod pty;
mod sandbox;
mod secrets;
mod server_faults;
mod sessions;
mod setup;
mod stats;
mod stored;
mod support;
mod tools;
mod tune;
mod whole_repository;
