//! What the first lines say about inputs that will not do what the user may expect.

use restest_config::Settings;
use restest_run::Run;
use restest_sender::Masker;

pub(super) fn on(run: &Run, masker: &Masker) -> Vec<String> {
    let mut remarks = run.dictionaries.warnings(&run.api, &run.plan);
    remarks.extend(unused_rate(&run.settings));
    remarks.extend(keys_on_show(run, masker));
    remarks
}

fn unused_rate(settings: &Settings) -> Option<String> {
    let remark = "engine.mostRequestsPerMinute is named, but engine.limitTheRate is off: the rate is not limited.";
    settings.names_an_unused_rate().then(|| remark.to_owned())
}

/// Reports keep the address and the settings as they are, since `replay` and `recheck` read them back.
fn keys_on_show(run: &Run, masker: &Masker) -> Option<String> {
    let settings = run.settings.rows().into_iter().filter(|row| row.off_default).map(|row| (row.key, row.text));
    let shown = [("the API's address", run.base_url.clone())].into_iter().chain(settings);
    let places: Vec<_> = shown.filter(|(_, text)| masker.mask(text) != *text).map(|(place, _)| place).collect();
    (!places.is_empty()).then(|| format!("A key is also part of {}, where it is not masked.", places.join(" and ")))
}
