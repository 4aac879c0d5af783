//! The long soak.

use crate::figures::Figure;

pub async fn measure(seed: u64, writes: usize) -> Vec<Figure> {
    let report = vestibule_harness::soak::soak(seed, writes).await;
    report
        .violations
        .iter()
        .for_each(|violation| eprintln!("{violation}"));
    let mut figures = vec![
        Figure::count("soak: approved writes", report.approved),
        Figure::count("soak: denied writes", report.denied),
        Figure::count("soak: kills", report.kills),
        Figure::count(
            "soak: duplicates, unapproved writes, false statuses, lost accounts",
            report.violations.len(),
        )
        .at_most(0.0),
        Figure::count(
            "soak: GitHub sign-ins cut off during rotation",
            report.kills_during_github_rotation,
        ),
    ];
    figures.extend(
        report
            .statuses
            .iter()
            .map(|(status, count)| Figure::count(format!("soak: operations {status}"), *count)),
    );
    figures
}
