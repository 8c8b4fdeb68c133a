//! Agent programs as seats: stand-ins that replay the real ones' recordings, and, when asked for, the real ones.

mod acp;
mod checkout;
mod native;
mod processes;
mod real;
mod real_model;
mod stand_in;
