mod build_window;
mod pack_relocations;

fn main() -> anyhow::Result<()> {
    pack_relocations::where_possible();
    build_window::build(
        "vestibule-ui",
        "../ui/static",
        &["../ui", "crates/protocol", "../icons"],
    )
}
