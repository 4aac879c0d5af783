//! Drives the real programs as their users do, for tests and benchmarks. The README shows how.
//!
//! A step that a test takes for granted panics when it fails. One that a test may expect to fail
//! gives a `Result`.

mod agent;
mod approvals;
mod clock;
mod device;
mod gateway;
mod leaks;
mod machine;
mod operator;
mod process;
mod recorder;
mod sign_in;
pub mod soak;
mod transcript;
mod wait;
mod world;

pub use agent::Agent;
pub use approvals::{Asked, draft, without_waiting};
pub use device::Device;
pub use gateway::Gateway;
pub use leaks::{Evidence, Leak};
pub use machine::Machine;
pub use operator::{HttpReply, http_body};
pub use process::{Finished, Process, command_that_dies_with_us, program};
pub use recorder::Recorder;
pub use sign_in::{LOOPBACK_REDIRECT, redirect_of};
pub use soak::written_at_fakes;
pub use transcript::Transcript;
pub use wait::{DEADLINE, eventually, free_port, within};
pub use world::{Setup, World};
