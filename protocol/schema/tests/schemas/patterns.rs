use restest_schema::Schemas;

#[test]
fn patterns_mean_what_they_do_in_ecmascript() {
    let table = [
        (r"^\d+\w$", "12_", "١٢é"),
        (r"^[\w-.]+$", "a-b.c", "a,b"),
        (r"^[^\W\d]$", "a", "1"),
        (r"^[+--]$", ",", "."),
        (r"^[a&&b[]+$", "a&[", "c"),
        (r"^[\p{Print}&&[^|:]]+$", "a b", "a:b"),
        (r"^[a&&[b]$", "[", "c"),
        (r"^[^]$", "\n", ""),
        (r"^a.$", "ab", "a\r"),
        (r"^a$", "a", "a\n"),
        (r"^a{,2}\_\/}$", "a{,2}_/}", "aa_/}"),
        (r"^(?=.*\d)(?!.*x)(?<word>\w+)$", "a1", "x1"),
        (r"^\u00e9\x41\cJ$", "éA\n", "e"),
        (r"^[\u0020-\uD7FF\uD800\uDC00-\uDBFF\uDFFF]+$", "a😀", "\t"),
        (r"^\p{Alnum}\p{Lu}$", "1É", "éÉ"),
        (r"\A[[:alpha:]]+\z", "ab", "a1"),
        (r"^[\pL\pN]\PL$", "é-", "pP"),
        (r"^\Qa.(\E+\Q)", "a.(()", "ab()"),
        (r"/^ab$/i", "AB", "/ab/"),
        (r"^a{2,40}$", &"a".repeat(40), &"a".repeat(41)),
        (r"^a{2,2147483648}$", "aa", "a"),
        (r"/ab/", "/ab/", "ab"),
    ];
    let schemas = Schemas::default();
    for (pattern, matching, other) in table {
        assert_eq!(schemas.matches_pattern(pattern, matching), Ok(true), "{pattern} on {matching:?}");
        assert_eq!(schemas.matches_pattern(pattern, other), Ok(false), "{pattern} on {other:?}");
    }
}
