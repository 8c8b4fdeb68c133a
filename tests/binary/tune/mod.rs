//! `tune`, on a week of triage and a panel that heeds its rules in known ways.

mod bad_input;
mod terminal;
mod trials;
mod week;
