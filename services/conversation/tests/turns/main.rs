//! Whole turns, from a sentence to a simulated house and back to the reply.

mod ahead;
mod clock;
mod ducking;
mod failures;
mod larger;
mod minds;
mod notes;
mod people;
mod permission;
mod proposals;
mod readings;
mod replies;
mod rig;
mod rules;
mod timers;
mod tool_servers;
mod undo;
