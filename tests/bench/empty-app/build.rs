#[path = "../../../src-tauri/build_window.rs"]
mod build_window;

fn main() -> anyhow::Result<()> {
    build_window::build("empty-ui", "../empty-ui/static", &["../empty-ui"])
}
