//! The kinds that names and descriptions point to.

use heck::ToSnakeCase;
use restest_schema::JsonType;

use super::catalogue::named;
use super::kind::ValueKind;
use crate::Slot;

/// A kind, and the endings of names that imply it. The first row that matches wins.
type Rules = &'static [(&'static str, &'static str)];

const TEXT_NAMES: Rules = &[
    ("email", "email e_mail mail email_address mail_address recipient reply_to"),
    ("password", "password passwd pwd pass passphrase password_confirm password_confirmation secret"),
    ("uri", "url uri href link website homepage endpoint callback webhook issuer origin"),
    ("ipv6", "ipv6 ipv6_address"),
    ("ipv4", "ip ipv4 ip_address ip_addr ipv4_address gateway"),
    ("cidr", "cidr subnet cidr_block cidr_list ip_range"),
    ("mac", "mac mac_address"),
    ("hostname", "host hostname host_name domain domain_name fqdn common_name"),
    ("host-and-port", "addr host_port"),
    ("phone", "phone telephone mobile tel fax phone_number msisdn"),
    ("uuid", "uuid guid"),
    ("timezone", "timezone time_zone tz"),
    ("birth-date", "birthday birthdate birth_date date_of_birth dob"),
    ("date-time", "at datetime date_time timestamp time since until before after deadline expires expiry expiration"),
    ("date", "date day"),
    ("short-duration", "ttl timeout duration interval period delay wait lifetime max_age retention"),
    ("cron", "cron crontab cron_expression schedule"),
    ("rrule", "rrule"),
    ("color", "color colour"),
    ("country", "country country_code nationality"),
    ("locale", "locale accept_language culture"),
    ("language", "language lang language_code"),
    ("currency", "currency currency_code"),
    ("postal-code", "zip zipcode zip_code postcode postal_code"),
    ("card-number", "card_number credit_card"),
    ("isbn", "isbn"),
    ("semver", "version semver"),
    ("base64", "base64 b64"),
    ("sha256", "sha256 digest checksum"),
    ("sha1", "sha sha1"),
    ("hex", "hex md5 hash"),
    ("ssh-key", "ssh_key ssh_public_key authorized_key"),
    ("pem", "pem public_key pubkey"),
    ("algorithm", "algorithm algo alg"),
    ("jwt", "jwt id_token"),
    ("json", "json"),
    ("yaml", "yaml"),
    ("xml", "xml"),
    ("html", "html"),
    ("sql", "sql sql_query sql_statement"),
    ("regex", "regex regexp"),
    ("file-name", "filename file_name filepath file_path"),
    ("media-type", "content_type mime_type mimetype media_type mime"),
    ("http-method", "http_method"),
    ("charset", "charset"),
    ("sort-direction", "direction sort_order sort_dir"),
    ("personal-name", "first_name last_name firstname lastname surname given_name family_name middle_name city"),
    ("decimal", "amount price"),
];

const NUMBER_NAMES: Rules = &[
    ("limit", "limit per_page page_size pagesize perpage max_results top take"),
    ("page", "page page_number page_no page_num"),
    ("offset", "offset skip start_index"),
    ("port", "port"),
    ("year", "year"),
    ("month", "month"),
    ("day", "day"),
    ("hour", "hour"),
    ("degrees", "lat latitude lon lng longitude"),
    ("seconds", "ttl seconds max_age expires_in"),
    ("age", "age"),
    ("unix-time", "timestamp at epoch unix"),
    ("http-status", "status_code http_status"),
];

/// Phrases in a description that settle the kind, whatever the name says.
const TELLING_PHRASES: &[(&str, &[&str])] = &[
    ("base64", &["base64", "base-64", "base 64"]),
    ("duration", &["iso 8601 duration", "iso8601 duration", "iso-8601 duration"]),
    ("date-time", &["rfc 3339", "rfc3339", "rfc-3339", "yyyy-mm-ddt"]),
    ("date", &["yyyy-mm-dd"]),
    ("ssh-key", &["ssh key", "ssh public key", "openssh"]),
    ("cron", &["cron expression", "cron string", "cron format", "cron syntax"]),
    ("absolute-hostname", &["trailing dot", "end with a dot", "ends with a dot"]),
    ("hex", &["hex-encoded", "hex encoded"]),
    ("json", &["json-encoded", "json encoded", "json string", "json-formatted"]),
];

/// Phrases that count where the name says nothing.
const SUGGESTIVE_PHRASES: &[(&str, &[&str])] = &[
    ("date-time", &["iso 8601", "iso8601", "iso-8601", "timestamp"]),
    ("uuid", &["uuid"]),
    ("email", &["email address", "e-mail address"]),
    ("cidr", &["cidr"]),
    ("ipv4", &["ip address"]),
    ("pem", &["pem-encoded", "pem encoded", "pem format", "pem-format"]),
    ("short-duration", &["duration"]),
    ("country", &["iso 3166", "country code"]),
    ("currency", &["iso 4217", "currency code"]),
    ("language", &["iso 639", "language code"]),
    ("timezone", &["time zone", "timezone"]),
    ("semver", &["semantic version", "semver"]),
    ("sql", &["sql query", "sql statement"]),
    ("json", &["json object", "json format"]),
    ("regex", &["regular expression"]),
    ("uri", &["the url", "a url", "url of", "url to", "url for"]),
];

const PAST_WORDS: &str = "since after start started from begin created updated modified min issued last";
const FUTURE_WORDS: &str = "until before end to due deadline expires expire expiry expiration max next scheduled";

/// The name in snake case.
pub(crate) fn words_of(name: &str) -> String {
    name.to_snake_case()
}

pub(super) fn kind(slot: &Slot<'_>, words: &str) -> Option<&'static ValueKind> {
    if matches!(slot.shape.likely_type(), Some(JsonType::Integer | JsonType::Number)) {
        return named(by_name(NUMBER_NAMES, words)?);
    }
    let description = slot.description.unwrap_or_default().to_ascii_lowercase();
    let by_phrase = |rules: &[(&'static str, &[&str])]| {
        let mentioned = |phrases: &[&str]| phrases.iter().any(|phrase| description.contains(phrase));
        rules.iter().find(|(_, phrases)| mentioned(phrases)).map(|(kind, _)| *kind)
    };
    let name = by_phrase(TELLING_PHRASES)
        .or_else(|| by_name(TEXT_NAMES, words))
        .or_else(|| by_name(NUMBER_NAMES, words))
        .or_else(|| by_phrase(SUGGESTIVE_PHRASES).filter(|_| !ends_with(words, "name")));
    named(name?)
}

fn by_name(rules: Rules, words: &str) -> Option<&'static str> {
    let singulars = [Some(words), words.strip_suffix('s'), words.strip_suffix("es")];
    singulars.into_iter().flatten().find_map(|words| {
        let matches = |endings: &str| endings.split(' ').any(|ending| ends_with(words, ending));
        rules.iter().find(|(_, endings)| matches(endings)).map(|(kind, _)| *kind)
    })
}

fn ends_with(words: &str, ending: &str) -> bool {
    words.strip_suffix(ending).is_some_and(|start| start.is_empty() || start.ends_with('_'))
}

/// A start lies in the past and an end in the future, so that the two are in order. A picture is a real one.
pub(super) fn narrowed(kind: &'static ValueKind, words: &str) -> &'static ValueKind {
    let mentions = |list: &str| words.split('_').any(|word| list.split(' ').any(|listed| listed == word));
    let name = match kind.name {
        "base64" if restest_wire::names_a_picture(words) => "base64-picture",
        "date" if mentions("birth birthday birthdate dob") => "birth-date",
        "date" if mentions(FUTURE_WORDS) => "future-date",
        "date" if mentions(PAST_WORDS) => "past-date",
        "date-time" if words.ends_with("not_after") => "future-date-time",
        "date-time" if words.ends_with("not_before") => "past-date-time",
        "date-time" if mentions(FUTURE_WORDS) => "future-date-time",
        "date-time" if mentions(PAST_WORDS) => "past-date-time",
        "unix-time" if mentions(FUTURE_WORDS) => "future-unix-time",
        _ => return kind,
    };
    named(name).unwrap_or(kind)
}
