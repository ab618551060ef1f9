//! The cookies that a reply sets.
//!
//! `Path`, `Domain` and `Secure` limit nothing here: the user has said that a login's cookies are for the API.

use std::time::{Duration, SystemTime};

use http::header::{DATE, SET_COOKIE};
use restest_case::Reply;

const MOST_COOKIES: usize = 64;

pub(super) struct Cookie {
    pub name: String,
    pub value: String,
    pub lifetime: Option<Duration>,
}

/// Those that are left when each has replaced or deleted an earlier one of its name, domain and path.
pub(super) fn cookies(reply: &Reply) -> Vec<Cookie> {
    let lines = reply.headers.get_all(SET_COOKIE).iter().filter_map(|line| str::from_utf8(line.as_bytes()).ok());
    let mut jar: Vec<cookie::Cookie> = Vec::new();
    for new in lines.filter_map(|line| cookie::Cookie::parse(line).ok()).take(MOST_COOKIES) {
        jar.retain(|old| (old.name(), old.domain(), old.path()) != (new.name(), new.domain(), new.path()));
        jar.push(new);
    }
    let kept = jar.iter().map(|cookie| Cookie {
        name: cookie.name().to_owned(),
        value: cookie.value().to_owned(),
        lifetime: lifetime(cookie, reply),
    });
    kept.filter(|cookie| !cookie.value.is_empty() && cookie.lifetime != Some(Duration::ZERO)).collect()
}

/// `Expires` is a time on the server's clock.
fn lifetime(cookie: &cookie::Cookie, reply: &Reply) -> Option<Duration> {
    let now =
        || reply.header(DATE).and_then(|date| httpdate::parse_http_date(date).ok()).unwrap_or_else(SystemTime::now);
    let left = cookie.max_age().or_else(|| Some(cookie.expires_datetime()? - now()))?;
    Some(left.try_into().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(lines: &[&str]) -> Vec<String> {
        let mut reply = Reply::default();
        reply.headers.insert(DATE, "Sun, 06 Nov 1994 08:00:00 GMT".parse().unwrap());
        reply.headers.extend(lines.iter().map(|line| (SET_COOKIE, line.parse().unwrap())));
        let shown = |it: Cookie| format!("{}={} {:?}", it.name, it.value, it.lifetime.map(|time| time.as_secs()));
        cookies(&reply).into_iter().map(shown).collect()
    }

    #[test]
    fn a_cookie_replaces_or_deletes_only_one_of_its_own_path() {
        assert_eq!(kept(&["sid=old", "sid=\"new\""]), ["sid=\"new\" None"]);
        assert_eq!(kept(&["sid=new; Path=/", "sid=gone; Path=/v1; Max-Age=0"]), ["sid=new None"]);
        assert!(kept(&["sid=old", "sid=x; Max-Age=-1", "a=b; expires=Thu, 01-Jan-1970 00:00:01 GMT", "c="]).is_empty());
    }

    #[test]
    fn a_lifetime_is_max_age_or_else_expires_by_the_servers_clock() {
        let expires = "Expires=Sun, 06 Nov 1994 08:10:00 GMT";
        assert_eq!(
            kept(&[&format!("a=1; {expires}"), &format!("b=2; {expires}; Max-Age=5")]),
            ["a=1 Some(600)", "b=2 Some(5)"]
        );
    }
}
