use proptest::prelude::*;
use restest_config::{Layer, Settings};

fn read_back(file: &str) -> Settings {
    Settings::layered([Layer::file("printed.yaml", file).unwrap()]).unwrap()
}

fn values(settings: &Settings) -> Vec<(&'static str, String)> {
    let rows = settings.rows().into_iter().map(|row| (row.key, row.text));
    rows.chain([("unmasked proxy", format!("{:?}", settings.engine.proxy))]).collect()
}

#[test]
fn the_defaults_read_back_with_every_key() {
    let file = Settings::default().to_file();
    assert_eq!(values(&read_back(&file)), values(&Settings::default()));
    for row in Settings::default().rows() {
        assert!(file.contains(&format!(" {}: ", row.key.split_once('.').unwrap().1)), "{}", row.key);
    }
    assert!(file.contains("\n  readTimeout: \"30s\"  # default\n"));
}

#[test]
fn editing_a_line_still_moves_the_settings_that_follow_it() {
    let file = Settings::default().to_file();
    assert!(file.contains("  # initialConcurrency: 4") && file.contains("  # callTimeout: \"1m\""));
    let edited =
        file.replace("maxConcurrency: 16", "maxConcurrency: 2").replace("readTimeout: \"30s\"", "readTimeout: 5m");
    let engine = read_back(&edited).engine;
    assert_eq!((engine.initial_concurrency, engine.call_timeout.as_secs()), (2, 600));
    let named = Settings::with(&[("engine.initialConcurrency", "3")]).unwrap().to_file();
    assert!(named.contains("\n  initialConcurrency: 3  # command line\n"));
}

fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![
        prop::collection::vec(any::<char>(), 0..12).prop_map(String::from_iter),
        "true|false|null|~|007|1\\.10|0x1F|1e3| a |#|: |'|\"|\\\\|[a-z,]{0,8}",
        "[0-9]{1,4}(ms|s|m|h)?",
        any::<f64>().prop_map(|number| format!("{number:e}")),
        (0.0..1.0).prop_map(|number: f64| number.to_string()),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_accepted_reads_back_the_same(
        texts in [any_text(), any_text(), any_text()],
        others in prop::collection::vec((any::<prop::sample::Index>(), any_text()), 40),
    ) {
        let keys: Vec<_> = Settings::default().rows().into_iter().map(|row| row.key).collect();
        let mut named: Vec<_> = ["engine.userAgent", "engine.proxy", "report.maskFields"].into_iter().zip(texts).collect();
        for (index, text) in others {
            named.push((*index.get(&keys), text));
            if Settings::with(&named).is_err() {
                named.pop();
            }
        }
        let settings = Settings::with(&named).unwrap();
        prop_assert_eq!(values(&read_back(&settings.to_file())), values(&settings));
    }
}
