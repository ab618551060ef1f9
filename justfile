set positional-arguments

target := arch() + "-unknown-linux-gnu"
static := "-C target-feature=+crt-static"

# List the recipes
default:
    @just --list

# Run every test
test:
    cargo test --workspace --locked

# Check formatting, lints, scripts and licences (needs npm, shellcheck and cargo-deny)
lint:
    .ci/lint

# Measure speed and memory, in about three minutes; `just bench --help` lists the options
bench *options:
    cargo build --release --locked
    just bench-binary target/release/restest "$@"

# The same, for a binary that is already built
bench-binary binary *options:
    binary=$(realpath "$1") && shift && cargo bench --locked -p restest-fixtures --bench speed -- --restest "$binary" "$@"

# Build dist/: a static Linux binary with its completions in an archive, and SHA256SUMS
dist:
    RUSTFLAGS="{{ static }}" cargo build --profile dist --locked --target {{ target }}
    .ci/package "${CARGO_TARGET_DIR:-target}/{{ target }}/dist/restest" dist

# The same, and a wheel of that binary for pipx and uvx (needs maturin)
wheel: && dist
    RUSTFLAGS="{{ static }}" maturin build --target {{ target }} --out dist
