//! The dashboard without a terminal: events and keys go in, and frames and effects come out.

mod chat;
mod diff;
mod drafts;
mod frames;
mod history;
mod keys;
mod live;
mod long_text;
mod pulls;
mod random;
mod sample;
mod start;
mod stats;
mod themes;
mod triage;
mod window;
