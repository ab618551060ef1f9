//! What the first lines say about inputs that will not do what the user may expect.

use restest_config::Settings;
use restest_openapi::Overlay;
use restest_run::Run;
use restest_sender::Masker;

pub(super) fn on(run: &Run, overlays: &[Overlay], masker: &Masker) -> Vec<String> {
    let mut remarks = run.dictionaries.warnings(&run.api, &run.plan);
    remarks.extend(run.plan.warnings(&run.api));
    // The first of all issues is shown anyway.
    let unmatched = run.api.issues.iter().skip(1).filter(|issue| overlays.iter().any(|overlay| overlay.has(issue)));
    remarks.extend(unmatched.map(|issue| format!("The {}", issue.message)));
    remarks.extend(unused_rate(&run.settings));
    remarks.extend(keys_on_show(run, masker));
    remarks
}

fn unused_rate(settings: &Settings) -> Option<String> {
    let remark = "engine.mostRequestsPerMinute is named, but engine.limitTheRate is off: the rate is not limited.";
    settings.names_an_unused_rate().then(|| remark.to_owned())
}

/// A key in the address or in a setting is masked too, unless it could be an ordinary part of them.
fn keys_on_show(run: &Run, masker: &Masker) -> Option<String> {
    let settings = run.settings.rows().into_iter().filter(|row| row.off_default).map(|row| (row.key, row.text));
    let shown: Vec<_> = [("the API's address", run.base_url.clone())].into_iter().chain(settings).collect();
    shown.iter().flat_map(|(_, text)| masker.keys_in(text)).for_each(|key| run.secrets().learn(&key));
    let shows_a_key = |text: &str| !masker.keys_in(&run.secrets().mask().hide(text)).is_empty();
    let places: Vec<_> = shown.iter().filter(|(_, text)| shows_a_key(text)).map(|(place, _)| *place).collect();
    (!places.is_empty()).then(|| format!("A key is also part of {}, where it is not masked.", places.join(" and ")))
}
