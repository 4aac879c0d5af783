//! A short run of the soak. `cargo xtask bench` makes the long one.

#[tokio::test]
async fn nothing_is_doubled_or_misreported_under_kills_and_faults() {
    let report = vestibule_harness::soak::soak(1, 60).await;
    assert_eq!(report.violations, [""; 0], "{report:?}");
    assert!(
        report.approved == 60 && report.kills >= 3 && report.statuses["confirmed"] >= 30,
        "{report:?}"
    );
}
