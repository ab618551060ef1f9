//! The awkward texts themselves.

/// Those that break the most code.
pub(super) const CLASSIC: &[&str] =
    &["", "", " ", "\0", "a\0b", "a b", "a/b", "%", "'", "\"", "\n", "*", "-1", "💥", "(", "{{", "-x"];

#[rustfmt::skip]
pub(super) const STRANGE: &[&str] = &[
    // Control characters and white space
    "\t", "\r\n", "a\nb", "\u{1}", "\u{1b}[0m", "\u{7f}", "\u{85}", "\u{a0}", "\u{2028}", "\u{200b}", "\u{feff}", "  a  ",
    // Beyond ASCII: astral, combining, right to left, and letters whose length changes with their case
    "𝕏𝕐", "👩‍👩‍👧", "e\u{301}\u{301}\u{301}", "\u{202e}abc", "日本語", "ß", "İ", "\u{ffff}", "\u{fffd}", "٣", "²", "ñ",
    // Quotes, wildcards and escapes
    "\\", "a\\", "a'b", "`", "_", "?", "**", "%%", "%s%d", "%zz", "%00", "%2F", "%ff", "\\u0000", "\\x",
    // Half of some syntax
    "[", "]", "[a-", ")", "{", "}", "{}", "[]", "{0}", "${", "${a}", "{{ a", "{{ a.b.c }}", "{% a", "<", "<a", "&a;", "+", "a{2,1}",
    // Separators without parts
    ",", "a,", ",,", ":", "a:", ":a", "a:b:c", "=", "a=", ";", "|", "@", "a@", "#", "-", "--", "~", "^", "$", "!", "a.", ".a", "a..b", "...",
    "a//b", "a/", "a/b/c/d",
    // Words and numbers that read as something else
    "null", "None", "undefined", "true", "NaN", "Infinity", "0", "00", "-0", "1e999", "0x", "1.5", "9223372036854775808",
    "99999999999999999999999999", "__class__", "constructor", "default", "00000000-0000-0000-0000-000000000000",
];

/// Put before, into or after a good text.
pub(super) const FLAWS: &[&str] = &[
    "\0", "\0", " ", "\n", "/", "/x", ".", "..x", ":", "%", "'", "\"", "\\", "*", "💥", "é", "-", "@", ",", "#", "?",
    "[", "{", "+", ".json", ".lock", "~1", "^",
];

/// For the kinds, and the words of names, in the first column.
#[rustfmt::skip]
pub(super) const BY_KIND_OR_WORD: &[(&str, &[&str])] = &[
    ("date-time past-date-time future-date-time date-time-local", &[
        "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z",
        "9999-12-31T23:59:59.999999999Z", "0000-01-01T00:00:00Z", "1970-01-01T00:00:00Z", "1969-12-31T23:59:59Z",
        "1677-01-01T00:00:00Z", "2263-01-01T00:00:00Z", "2038-01-19T03:14:08Z", "2016-12-31T23:59:60Z", "2024-02-29T00:00:00+14:00",
        "0999-01-01T00:00:00Z", "2021-01-05T10:00:00", "2021-01-05", "+10000-01-01T00:00:00Z", "2021-02-30T00:00:00Z",
    ]),
    ("date past-date future-date birth-date", &[
        "0001-01-01", "9999-12-31", "0000-01-01", "1970-01-01", "1582-10-10", "2024-02-29", "2021-02-30", "0000-00-00", "+999999999-12-31",
    ]),
    ("time time-local", &["00:00:00Z", "23:59:60Z", "24:00:00Z", "23:59:59.999999999-23:59"]),
    ("duration", &["P999999999D", "PT0S", "P0D", "-P1D", "P9999Y", "P99999999999999999999D", "PT0.000000001S", "P1M", "P"]),
    ("short-duration seconds", &["-1s", "0", "0s", "-1", "1ns", "2562047h", "9999999999h", "1d", "1y", "s", "1.5.5s", "9223372036854775807"]),
    ("cron", &["0 0 30 2 *", "*/0 * * * *", "0 0 31 4 *", "60 24 32 13 8", "* * *", "0 0 1 1 * * 1970", "@never", "5-1 * * * *", "0 0 L * 5#6", "TZ=x"]),
    ("rrule", &["FREQ=DAILY;INTERVAL=0", "FREQ=DAILY;COUNT=0", "FREQ=DAILY;COUNT=-1", "FREQ=", "INTERVAL=1", "FREQ=DAILY;UNTIL=00010101", "DTSTART:99991231T000000\nRRULE:FREQ=YEARLY"]),
    ("timezone", &["Nowhere/Land", "Europe", "Etc/GMT+12", "Pacific/Kiritimati", "+25:00", "utc", "Europe/", "Local", "Factory"]),
    ("uuid", &["00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff", "3F2B8C1E-7A4D-4E9B-A1C5-0D6E8F7A9B2C",
        "3f2b8c1e-7a4d-1e9b-a1c5-0d6e8f7a9b2c", "3f2b8c1e7a4d4e9ba1c50d6e8f7a9b2c", "3f2b8c1e-7a4d-4e9b-a1c5-0d6e8f7a9bzz", "3f2"]),
    ("email", &["a+b@example.com", "\"a b\"@example.com", "ü@example.com", "A@EXAMPLE.COM", "a@ü.example.com", "a@[192.0.2.1]", "a@", "@example.com",
        "a'b@example.com", "A <a@example.com>", "a@example.com,b@example.com", "-a@example.com", "a@xn--.example.com", "a@example.com\n"]),
    ("uri uri-reference", &["https://[", "https://[2001:db8::1", "https://a.example.com:99999", "https://a.example.com:x", "https://a.example.com/%zz",
        "https://a b.example.com", "https://ü.example.com/ü", "https://u:p@a.example.com", "unknown://a.example.com", "://", "a.example.com",
        "//a.example.com", "https://a.example.com/\0", "mailto:a@example.com", "data:,", "urn:example:a", "https://a..example.com", "#"]),
    ("hostname host-and-port", &["a..example.com", "*.example.com", "-a.example.com", "ü.example.com", "xn--.example.com", "a.example.com.", "a.example.com:99999",
        "a.example.com:x", "[", "a.invalid"]),
    ("ipv4 ipv6 cidr ipv6-cidr", &["192.0.2.256", "192.0.2.1/33", "192.0.2.1/-1", "192.0.2.1/", "192.0.2.1/32", "192.0.2.1:x", "2001:db8::/129", "2001:db8::1%x", "2001:db8::1"]),
    ("base64 base64url content data", &["=", "====", "A", "AA==", "/w==", "//79", "YQ", "YQ==YQ==", "e30=", "bnVsbA==", "not base64!", "_-_-", "H4sIAA=="]),
    ("hex sha1 sha256 object-id", &["0", "abc", "zz", "0x00", "0000000000000000000000000000000000000000", "ffffffffffffffffffffffffffffffffffffffff"]),
    ("json yaml config spec definition payload metadata policy rule", &["{", "{}", "[]", "null", "[null]", "{\"a\":", "{\"a\":null}", "1", "\"", "a: [", "*a", "a: b: c", "a {", "a = ", "a \"b\" {}"]),
    ("xml html markdown text body message description", &["<", "<a>", "<a></b>", "&#0;", "<!--", "<![CDATA[", "[a](", "```", "|a|\n|-", "[^a]", "$$", "---\n[\n---", "#99999999999999999999", "@"]),
    ("regex pattern glob match matcher filter search query q keyword term like expression expr selector where prefix", &[
        "(", "[", "*", "+", "\\", "(?", "(?P<", "[z-a]", "a{2,1}", "\\p{x}", "{a", "\"", "'", "a ==", "a == 1", "a.b.c == \"d\"", "a:", "a AND", "NOT", "a in (", "!", "~", "%", "$[", "a=b=c", "-",
    ]),
    ("template format subject", &["{{", "{{ a.b.c }}", "{{ 1 / 0 }}", "{{ a | unknown }}", "{% if %}", "{{ .A.B }}", "{{ end }}", "${", "{0}{1}", "{a", "%(a)s", "%"]),
    ("sort order field column include expand select group sort-direction", &["unknown", "-unknown", "-", ",", "id,", "id,id", "id,sideways", "id desc", "id:up", "a.b.c", "*", "(", "__class__"]),
    ("cursor token next marker after before jwt", &["A", "AA==", "e30=", "bnVsbA==", "W10=", "a.b.c", "..x", "e30.e30.", "-1", "99999999999999999999"]),
    ("semver", &["0", "0.0.0", "v", "1.", "1.2.3.4.5", "99999999999999999999.0.0", "-1.0.0", "1.0.0-", "1.0.0+", "latest", ">=", "01.02.03"]),
    ("path file-name file dir directory folder key", &["a/", "/a", "a//b", "a/./b", "a\\b", ".a", "a.", "a.tar.gz", "a\0.txt", "a/b/c/d/e/f", " ", "a:b", "*", "-a"]),
    ("ref branch tag revision rev commit base head", &["HEAD", "HEAD~99", "a..b", "a...b", "a:b", "a.lock", "-a", "@{", "a^", "refs/heads/", "refs/a", "a b", "a/", "0000000000000000000000000000000000000000"]),
    ("color", &["#", "#f", "#ggg", "#12345", "#ffffffff", "fff", "red", "rgb("]),
    ("language locale country currency", &["x", "zz", "ZZZ", "en_US", "en-", "-", "*", "en;q=x", "zh-Hant-TW-x-a", "C"]),
    ("media-type charset", &["*/*", "a", "a/", "/b", "text/plain; charset=unknown", ";"]),
    ("pem ssh-key cert certificate csr", &["-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n", "-----BEGIN PUBLIC KEY-----\n-----END PUBLIC KEY-----\n",
        "-----BEGIN ", "ssh-rsa", "ssh-rsa AAAA", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5", "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nAAAA\n-----END PGP PUBLIC KEY BLOCK-----"]),
    ("password", &["Aa1!\0aaaaaaaa", "Aa1!💥💥💥💥💥💥💥💥💥💥💥💥💥💥💥💥💥💥💥💥", "            "]),
    ("phone", &["+", "+0", "+1 202 555 0100 x", "２０２５５５０１００"]),
    ("decimal integer page offset limit id index count size number", &["-1", "9223372036854775808", "0", "1e309", "NaN", "1.5", "1,5", "2147483648", "9223372036854775807", "99999999999999999999999999", "+1", "٣"]),
];

/// JSON, or nearly, in place of a text.
pub(super) const TEXT_TOKENS: &[&str] = &[r#""\ud800""#, r#""a\udfffb""#, r#""\ud800""#, "NaN"];
/// In place of any other value.
pub(super) const NUMBER_TOKENS: &[&str] =
    &["NaN", "Infinity", "-Infinity", "1e999", "-1e999", "1e-999", "-0", r#""NaN""#, r#""Infinity""#, r#""\ud800""#];

pub(super) const MEANINGFUL_KEYS: &[&str] =
    &["type", "$ref", "properties", "required", "id", "name", "value", "kind", "items", "default", "a.b", "0"];

/// Free-form objects often hold a schema or a template.
pub(super) const FREE_FORM_OBJECTS: &[&str] = &[
    r##"{"$ref":"#/missing"}"##,
    r#"{"type":"unknown"}"#,
    r#"{"type":"object","properties":{"a":null}}"#,
    r#"{"type":"object","properties":{"a":true},"required":["b"]}"#,
    r##"{"properties":{"a":{"$ref":"#/definitions/missing"}},"required":["a"]}"##,
    r#"{"properties":{"a":{"type":"string","pattern":"(","default":"a"}}}"#,
    r#"{"properties":[],"required":true}"#,
    r#"{"a":"{{ b"}"#,
    r#"{"a":"{{ b.c }}"}"#,
    r#"{"a":"\u0000"}"#,
    r#"{"a":1e308,"b":-9223372036854775808}"#,
];
