//! `docs/checks.md` says what the program does.

use restest_checks::kinds;
use restest_config::Settings;

const PAGE: &str = include_str!("../../../../docs/checks.md");

/// The cells of each table row whose second cell is a code.
fn rows() -> impl Iterator<Item = Vec<&'static str>> {
    let rows =
        PAGE.lines().map(|line| line.split('|').skip(1).map(|cell| cell.trim().trim_matches('`')).collect::<Vec<_>>());
    rows.filter(|cells| cells.get(1).is_some_and(|code| code.parse::<u16>().is_ok()))
}

#[test]
fn the_page_lists_each_kind_once_with_its_switch_code_and_id() {
    let mut listed: Vec<_> = rows().map(|cells| cells[..3].join(" ")).collect();
    let mut built: Vec<_> = kinds().map(|kind| format!("{} {} {}", kind.check, kind.code, kind.id)).collect();
    listed.sort();
    built.sort();
    assert_eq!(listed, built);
}

#[test]
fn each_check_has_a_switch_that_is_on_and_each_sequence_is_described() {
    let settings = Settings::default();
    for kind in kinds() {
        assert!(settings.is_on(&format!("checks.{}", kind.check)), "{}", kind.check);
    }
    for row in settings.rows() {
        if let Some(shape) = row.key.strip_prefix("sequences.") {
            assert!(PAGE.contains(&format!("| `{shape}` |")), "{shape}");
        }
    }
}
