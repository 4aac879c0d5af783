//! Starts the command line, or the converter when a body asks for one.

use std::process::ExitCode;

fn main() -> ExitCode {
    vestibule_converter::convert_instead_if_asked(vestibule_documents::convert);
    vestibule_cli::main()
}
