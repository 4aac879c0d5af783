//! Sign-ins in progress, for every provider. They live in memory only.

mod code;
mod device;
mod flows;
mod web;

pub use code::{CodeFlow, Expected, begin, complete};
pub use device::{DeviceFlow, begin_device, poll};
pub use flows::{Flows, Stage, cancel, check, confirm};
pub use web::{WebPorts, sign_in_page};
