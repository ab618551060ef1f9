//! The line is run by a real shell and the real curl.

use std::io::Write;
use std::process::{Command, Stdio};

use http::{HeaderMap, HeaderValue, Method};
use restest_case::HttpRequest;
use restest_fixtures::{Received, Reply, Server};
use restest_wire::curl;

fn pasted(request: HttpRequest) -> Received {
    let server = Server::start(|_| Reply::status(204));
    let line = curl(&HttpRequest { url: server.url() + &request.url, ..request });
    assert!(!line.contains(char::is_control), "{line}");
    let mut shell = Command::new("sh")
        .env("no_proxy", "*")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    writeln!(shell.stdin.take().unwrap(), "{line}").unwrap();
    assert!(shell.wait().unwrap().success(), "{line}");
    server.received().remove(0)
}

fn request(method: Method, target: &str) -> HttpRequest {
    HttpRequest { method, url: target.to_owned(), ..HttpRequest::default() }
}

#[test]
fn any_body_arrives_byte_for_byte() {
    let every_byte: Vec<u8> = (0..=255).collect();
    let texts = ["", "@file", "-x\n\n", "it's $HOME `id` \\n %s ! é", "\u{202e}\u{85}1", &"x".repeat(200_000)];
    for body in texts.map(Vec::from).into_iter().chain([every_byte]) {
        let received = pasted(HttpRequest { body: Some(body.clone().into()), ..request(Method::PUT, "/") });
        assert!(received.body == body, "{:?}", received.body);
        assert_eq!((&received.method, received.header("content-type")), (&Method::PUT, None));
    }
}

#[test]
fn headers_and_the_address_arrive_as_they_are() {
    let mut headers = HeaderMap::new();
    for (name, value) in [("a", &b"it's \"$x\""[..]), ("b", b""), ("c", b"tab\t\xff"), ("content-length", b"0")] {
        headers.insert(name, HeaderValue::from_bytes(value).unwrap());
    }
    let received = pasted(HttpRequest { headers: headers.clone(), ..request(Method::POST, "/a%2Fb/'?c[1-3]=$d&e") });
    assert_eq!((received.path.as_str(), received.query.as_str()), ("/a%2Fb/'", "c[1-3]=$d&e"));
    for (name, value) in &headers {
        assert_eq!(received.headers.get(name), Some(value));
    }
}

#[test]
fn the_method_is_kept() {
    assert_eq!(pasted(request(Method::HEAD, "/")).method, Method::HEAD);
    assert_eq!(pasted(HttpRequest { body: Some("a".into()), ..request(Method::GET, "/") }).method, Method::GET);
}
