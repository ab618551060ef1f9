use std::ops::Bound;

use super::*;

group! {
    /// How requests travel.
    engine: EngineSettings {
        /// The longest wait for a connection.
        connect_timeout: Duration = seconds(10), in WAIT;
        /// The longest silence while a reply is read.
        read_timeout: Duration = seconds(30), in WAIT;
        /// The longest time for uploading a request.
        write_timeout: Duration = seconds(10), in WAIT;
        /// The longest time for one whole request. Unless named, twice the longest of the three above.
        call_timeout: Duration = seconds(60), in WAIT, is Follower;
        /// The limit on requests in flight never falls below this.
        min_concurrency: usize = 1, in 1..=10_000;
        /// The limit on requests in flight starts here. Unless named, it is held between the other two.
        initial_concurrency: usize = 4, in 1..=10_000, is Follower;
        /// The limit on requests in flight never rises above this.
        max_concurrency: usize = 16, in 1..=10_000;
        /// Replies this many times slower than the best so far lower the limit.
        slowdown_factor: f64 = 2.0, in (Bound::Excluded(1.0), Bound::Unbounded);
        /// Bytes kept of a reply's body. The rest is read and dropped.
        max_retained_response_bytes: usize = 1_048_576, in 0..=MANY;
        /// Follow redirects within the API's own origin.
        follow_redirects: bool = false;
        /// The `User-Agent` header.
        user_agent: String = concat!("restest/", env!("CARGO_PKG_VERSION")).to_owned();
        /// Keep to `mostRequestsPerMinute`. Naming a rate turns this on.
        limit_the_rate: bool = false;
        /// The rate limit. Requests are evenly spaced, and shards share it.
        most_requests_per_minute: usize = 600, in 1..=MANY;
        /// A PEM file of further certificate authorities to trust.
        ca_certificate: Option<String> = None;
        /// A PEM file with the certificate and private key that identify the client.
        client_certificate: Option<String> = None;
        /// Check the server's certificate.
        verify_tls: bool = true;
        /// The address of a proxy for every request. No proxy variable is read.
        proxy: Option<String> = None, is MayHoldAPassword;
        /// Without a key, register an account with the API and sign in with it.
        sign_up: bool = true, is ReplyDriven;
        /// When the whole API stands still behind one slow request, close that request.
        break_convoys: bool = true, is ReplyDriven;
        /// How long a reply of unstated length may stay open before it is taken for a stream, and left.
        stream_patience: Duration = seconds(2), in WAIT;
        /// The longest time for one call of a hook. Loading and `setup` may also take the rest of the budget.
        hook_timeout: Duration = seconds(10), in WAIT;
    }
}
