//! The ledger on a real store and real custody, with a made-up provider that keeps notes.

mod fake_notes;
mod note_kind;
mod rig;
mod states;
mod writes;
