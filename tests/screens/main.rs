//! The dashboard without a terminal: events and keys go in, and frames and effects come out.

mod frames;
mod keys;
mod live;
mod random;
mod sample;
mod start;
mod triage;
mod window;
