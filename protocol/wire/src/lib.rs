//! Internal to restest, with no stable interface: test cases as HTTP requests.
