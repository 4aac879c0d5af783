//! Embeds the window's files, and starts the shell.
//!
//! Only this target may use Tauri's embedding macros. They share an unlocked cache, so a test build
//! that ran them at the same time could leave the program with half a file.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

use std::process::ExitCode;

fn main() -> ExitCode {
    vestibule_converter::convert_instead_if_asked(vestibule_documents::convert);
    match vestibule_shell::run(tauri::generate_context!()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            vestibule_shell::report(&error);
            ExitCode::FAILURE
        }
    }
}
