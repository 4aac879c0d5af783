mod build_window;

fn main() -> anyhow::Result<()> {
    build_window::build(
        "vestibule-ui",
        "../ui/static",
        &["../ui", "crates/protocol", "../icons"],
    )
}
