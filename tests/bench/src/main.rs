//! Measures the programs beside this one. The table goes to stdout, and the same figures to a JSON
//! file.

mod calls;
mod comments;
mod desktop;
mod documents;
mod figures;
mod guards;
mod load;
mod scale;
mod screen;
mod search;
mod soak;
mod startup;
mod today;
mod usage;

use clap::{Parser, ValueEnum};
use figures::Figure;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Parser)]
#[command(name = "cargo xtask bench")]
struct Args {
    /// All of them by default.
    parts: Vec<Part>,
    /// Where to write the figures.
    #[arg(long)]
    json: PathBuf,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Approved writes in the soak.
    #[arg(long, default_value_t = 1000)]
    writes: usize,
    /// A folder of files to convert beside `pdftotext` and `markitdown`, which must be on the PATH.
    #[arg(long, value_name = "FOLDER")]
    documents: Option<PathBuf>,
    /// A shell command that starts another MCP server, to start beside ours. Repeatable.
    #[arg(long = "peer", value_name = "COMMAND")]
    peers: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Startup,
    Calls,
    Search,
    Guards,
    Load,
    Comments,
    Scale,
    Documents,
    Desktop,
    Today,
    Soak,
}

#[tokio::main]
async fn main() -> std::io::Result<ExitCode> {
    let args = Args::parse();
    let mut figures: Vec<Figure> = Vec::new();
    for part in if args.parts.is_empty() {
        Part::value_variants()
    } else {
        &args.parts
    } {
        let measured = match part {
            Part::Startup => startup::measure(&args.peers).await,
            Part::Calls => calls::measure().await,
            Part::Search => search::measure().await,
            Part::Guards => guards::measure().await,
            Part::Load => load::measure().await,
            Part::Comments => comments::measure().await,
            Part::Scale => scale::measure().await,
            Part::Documents => documents::measure(args.documents.as_deref()),
            Part::Desktop => desktop::measure().await,
            Part::Today => today::measure().await,
            Part::Soak => soak::measure(args.seed, args.writes).await,
        };
        measured.iter().for_each(|figure| println!("{figure}"));
        figures.extend(measured);
    }
    std::fs::write(&args.json, serde_json::to_vec_pretty(&figures)?)?;
    println!("\nThe same figures are in {}.", args.json.display());
    Ok(if figures.iter().any(Figure::misses) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}
