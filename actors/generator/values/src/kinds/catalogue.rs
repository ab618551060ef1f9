//! Every kind. Addresses are from the domains and ranges that are reserved for examples.

use super::kind::Maker::{OneOf, Template, Text, Whole};
use super::kind::{Maker, ValueKind};
use super::makers;
use crate::draw::word;

const fn kind(name: &'static str, aliases: &'static [&'static str], maker: Maker) -> ValueKind {
    ValueKind { name, aliases, maker }
}

static KINDS: &[ValueKind] = &[
    // Addresses
    kind("email", &["idnemail", "emailaddress", "mail"], Text(|rng| word(rng) + "@example.com")),
    kind("uri", &["url", "iri", "httpurl", "link"], Template("https://@.example.com/@")),
    kind("uri-reference", &["irireference", "uriref"], Template("/@")),
    kind("uri-template", &[], Template("https://@.example.com/{id}")),
    kind("hostname", &["idnhostname", "host", "domain", "fqdn"], Template("@.example.com")),
    kind("absolute-hostname", &[], Template("@.example.com.")),
    kind("host-and-port", &["hostport"], Template("192.0.2.##:8###")),
    kind("ipv4", &["ip", "ipaddress", "ipvanyaddress"], Template("192.0.2.##")),
    kind("ipv6", &[], Template("2001:db8::#%%%")),
    kind("cidr", &["ipv4cidr", "ipv4network", "ipvanynetwork"], OneOf(&["192.0.2.0/24", "198.51.100.0/24"])),
    kind("ipv6-cidr", &["ipv6network"], Template("2001:db8:#%%%::/48")),
    kind("mac", &["macaddress"], Template("00:00:5e:00:53:%%")),
    kind("phone", &["tel", "telephone", "phonenumber", "e164"], Template("+120255501##")),
    // Times
    kind("date-time", &["timestamp", "rfc3339", "iso8601"], Text(|rng| makers::at_some_time(makers::date(rng), rng))),
    kind("past-date-time", &[], Text(|rng| makers::at_some_time(makers::past_date(rng), rng))),
    kind("future-date-time", &[], Text(|rng| makers::at_some_time(makers::future_date(rng), rng))),
    kind("date-time-local", &["localdatetime"], Text(|rng| makers::date(rng) + "T" + &makers::local_time(rng))),
    kind("date", &["fulldate", "localdate"], Text(makers::date)),
    kind("past-date", &[], Text(makers::past_date)),
    kind("future-date", &[], Text(makers::future_date)),
    kind("birth-date", &[], Text(makers::birth_date)),
    kind("http-date", &["datetimerfc1123", "rfc1123"], Template("Wed, 01 Jan 2020 0#:0#:0# GMT")),
    kind("time", &[], Text(|rng| makers::local_time(rng) + "Z")),
    kind("time-local", &["partialtime", "localtime"], Text(makers::local_time)),
    kind("duration", &["timedelta"], OneOf(&["PT30S", "PT5M", "PT1H", "P1D"])),
    kind("short-duration", &["goduration"], OneOf(&["30s", "90s", "5m", "10m", "1h", "24h"])),
    kind("cron", &["crontab"], Template("# # * * *")),
    kind("rrule", &[], Template("FREQ=DAILY;INTERVAL=#")),
    kind("timezone", &["tz"], OneOf(&["UTC", "Europe/Madrid", "America/New_York", "Asia/Tokyo"])),
    // Identifiers and encodings
    kind("uuid", &["uuid4", "guid"], Template("%%%%%%%%-%%%%-4%%%-a%%%-%%%%%%%%%%%%")),
    kind("ulid", &[], Template("01H#######ABCDEF##########")),
    kind("object-id", &["bsonobjectid"], Template("%%%%%%%%%%%%%%%%%%%%%%%%")),
    kind("slug", &[], Text(word)),
    kind("password", &[], Text(makers::password)),
    kind("base64", &["byte", "bytes"], Text(makers::base64)),
    kind("base64url", &[], Text(makers::base64)),
    kind("base64-picture", &[], Text(makers::picture)),
    kind("hex", &["hexadecimal", "md5"], Template("%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%")),
    kind("sha1", &["sha"], Template("%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%")),
    kind("sha256", &[], Template("%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%")),
    kind("ssh-key", &[], Text(makers::ssh_key)),
    kind("pem", &["publickey"], Text(makers::pem_key)),
    kind(
        "algorithm",
        &[],
        OneOf(&["hmac-sha256", "hmac-sha256", "sha256", "SHA256", "HS256", "RS256", "rsa", "ed25519"]),
    ),
    kind("jwt", &[], Text(makers::jwt)),
    kind("semver", &["version"], Template("#.##.##")),
    kind("isbn", &["isbn13"], Text(makers::isbn)),
    // Texts in some language
    kind("json", &["jsonstring"], Template(r#"{"@":"@"}"#)),
    kind("yaml", &[], Template("@: @")),
    kind("xml", &[], Template("<note>@</note>")),
    kind("sql", &[], Template("SELECT # AS @")),
    kind("html", &[], Template("<p>@</p>")),
    kind("regex", &["regexp"], Template("@.*")),
    kind("json-pointer", &[], Template("/@")),
    kind("relative-json-pointer", &[], Template("0/@")),
    kind("path", &["filepath"], Template("/@")),
    kind("file-name", &[], Template("@.txt")),
    kind("media-type", &["mimetype", "mediarange"], OneOf(&["application/json", "text/plain"])),
    kind("http-method", &[], OneOf(&["GET", "POST"])),
    kind("charset", &[], OneOf(&["UTF-8"])),
    kind("sort-direction", &[], OneOf(&["asc", "desc"])),
    kind("char", &[], Template("%")),
    kind("boolean", &["bool"], OneOf(&["true", "false"])),
    kind("sf-binary", &[], Text(|rng| format!(":{}:", makers::base64(rng)))),
    kind("sf-boolean", &[], OneOf(&["?0", "?1"])),
    kind("sf-string", &[], Template(r#""@""#)),
    // People and places
    kind("personal-name", &[], Text(makers::personal_name)),
    kind("color", &["colour", "hexcolor"], Text(makers::colour)),
    kind("country", &["countrycode", "iso3166"], OneOf(&["US", "GB", "DE", "ES", "FR"])),
    kind("language", &["languagecode", "iso639"], OneOf(&["en", "en", "de", "es", "fr"])),
    kind("locale", &["bcp47"], OneOf(&["en-US", "en-GB", "de-DE", "es-ES"])),
    kind("currency", &["currencycode", "iso4217"], OneOf(&["USD", "EUR", "GBP"])),
    kind("postal-code", &["zip"], Template("#####")),
    kind("card-number", &["creditcard"], OneOf(&["4111111111111111", "4242424242424242"])),
    // Numbers, which a text may hold too
    kind("decimal", &["decimal128", "double", "float", "number", "sfdecimal"], Template("##.##")),
    kind("integer", &["int", "int32", "int64", "uint32", "uint64", "long"], Whole(1, 99)),
    kind("small-integer", &["int8", "int16", "uint8", "uint16", "doubleint", "sfinteger"], Whole(1, 99)),
    kind("page", &[], Whole(1, 1)),
    kind("offset", &[], Whole(0, 0)),
    kind("limit", &[], Whole(5, 50)),
    kind("port", &[], Whole(20_000, 29_999)),
    kind("seconds", &[], Whole(60, 3_600)),
    kind("unix-time", &["epoch"], Whole(1_500_000_000, 1_700_000_000)),
    kind("future-unix-time", &[], Whole(1_960_000_000, 2_100_000_000)),
    kind("year", &[], Whole(2000, 2024)),
    kind("month", &[], Whole(1, 12)),
    kind("day", &[], Whole(1, 28)),
    kind("hour", &[], Whole(0, 23)),
    kind("degrees", &["latitude", "longitude"], Whole(1, 80)),
    kind("age", &[], Whole(18, 80)),
    kind("http-status", &[], Whole(200, 202)),
];

/// The kind of that name, however it is cased or hyphenated.
pub(crate) fn named(name: &str) -> Option<&'static ValueKind> {
    let bare = |text: &str| -> Vec<u8> {
        text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase()).collect()
    };
    KINDS.iter().find(|kind| kind.name == name).or_else(|| {
        let wanted = bare(name);
        let answers = |kind: &&ValueKind| {
            bare(kind.name) == wanted || kind.aliases.iter().any(|alias| alias.as_bytes() == wanted)
        };
        KINDS.iter().find(answers)
    })
}
