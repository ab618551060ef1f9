use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use restest_case::{Extent, MASK, Reply};

use super::*;
use crate::keys::escape;

fn masker_of(secret: &str) -> Masker {
    let masker = Masker::default();
    masker.learn(secret);
    masker
}

#[test]
fn every_spelling_is_masked() {
    let masker = masker_of("k3y/+é \"<&=x");
    for spelling in [
        "k3y/+é \"<&=x",
        "k3y%2F%2B%C3%A9%20%22%3C%26%3Dx",
        "k3y/%2b%c3%a9+%22%3c%26=x",
        "k3y%252F%252B%25C3%25A9%2520%2522%253C%2526%253Dx",
        r#"k3y\/+\u00e9 \"\u003c\u0026=x"#,
        r#"k3y\\\/+\\u00E9 \\\"<&=x"#,
        "k3y&#x2F;+&#233; &quot;&lt;&amp;&#61;x",
        r#"k3y/+\xc3\xa9 "<&=x"#,
        "k3y/ Ã© \"<&=x",
    ] {
        assert_eq!(masker.mask(&format!("[{spelling}]")), format!("[{MASK}]"), "{spelling}");
    }
}

#[test]
fn the_parts_of_a_key_are_masked_alone() {
    assert_eq!(masker_of("Bearer abcd1234").mask("bad token abcd1234, Bearer"), format!("bad token {MASK}, Bearer"));
    assert_eq!(masker_of("token abcd").mask("abcd"), MASK);
    assert_eq!(masker_of("theme=dark; sid=0123456789").mask("dark 0123456789"), format!("dark {MASK}"));
    let basic = masker_of(&format!("Basic {}", STANDARD.encode("alice:wonderland")));
    assert_eq!(basic.mask("alice, wonderland, alice:wonderland"), format!("alice, {MASK}, {MASK}"));
}

#[test]
fn a_password_that_is_the_name_leaves_the_name_readable() {
    let masker = masker_of(&format!("Basic {}", STANDARD.encode("admin:admin")));
    assert_eq!(masker.mask("/admin/users admin:admin"), format!("/admin/users {MASK}"));
}

#[test]
fn utf16_is_masked_in_either_byte_order() {
    let patterns = masker_of("secret-key").patterns();
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let text: Vec<u8> = "a secret-key".encode_utf16().flat_map(order).collect();
        assert!(patterns.hide(&text).is_some());
    }
}

#[test]
fn a_key_across_the_cut_leaves_nothing() {
    let patterns = masker_of("0123456789").patterns();
    for (body, extent) in [("abc0123456789xyz", Extent::CutShort { wire_length: 99 }), ("abc01234", Extent::ReadInPart)]
    {
        let mut reply = Reply { body: body.into(), extent, ..Reply::default() };
        assert!(patterns.hide_in_reply(&mut reply, 6));
        assert_eq!(reply.body, format!("abc{MASK}"));
    }
    let mut reply = Reply { body: "abcdef0123456789".into(), extent: Extent::ReadInPart, ..Reply::default() };
    assert!(!patterns.hide_in_reply(&mut reply, 6));
    assert_eq!(reply.body, "abcdef");
}

#[test]
fn one_users_many_tokens_push_out_neither_keys_nor_anothers_token() {
    let masker = masker_of("lasting-key");
    masker.learn_tokens(1, ["other-users-token"]);
    (100..200).for_each(|number| masker.learn_tokens(0, [format!("token-{number}").as_str()]));
    assert_eq!(
        masker.mask("lasting-key other-users-token token-199 token-100"),
        format!("{MASK} {MASK} {MASK} token-100")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_encoding_gives_a_key_away(secret in "[!-~é€😀]{8,24}", before in "[a-z]{0,4}") {
        let masker = masker_of(&secret);
        let inside = format!("{before}:{secret}:tail");
        let json = serde_json::to_string(&secret).unwrap();
        for text in [escape(&secret).to_string(), json.clone(), serde_json::to_string(&json).unwrap(), STANDARD.encode(&inside), URL_SAFE.encode(&inside)] {
            prop_assert!(masker.mask(&text).contains(MASK), "{text}");
        }
        prop_assert_eq!(masker.mask(&secret), MASK);
    }
}
