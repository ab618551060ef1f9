set positional-arguments

target := arch() + "-unknown-linux-gnu"
builds := env("CARGO_TARGET_DIR", "target")
shipped := builds / target / "dist/restest"

# List the recipes
default:
    @just --list

# Run every test (needs python3 and node)
test:
    cargo test --workspace --locked

# Check formatting, lints, scripts and licences (needs the tools that .ci/run installs)
lint:
    .ci/lint

# Build the shipped binary and measure it; `just bench --help` lists the options
bench *options:
    .ci/build
    just bench-binary "{{ shipped }}" "$@"

# Measure the speed and memory of a binary that is already built, in about five minutes
bench-binary binary *options:
    binary=$(realpath "$1") && shift && cargo bench --locked -p restest-fixtures --bench speed -- --restest "$binary" "$@"

# Build dist/: a static Linux binary with its completions in an archive, and SHA256SUMS
dist:
    .ci/build
    .ci/package "{{ shipped }}" dist

# The same, and a wheel of that binary for pipx and uvx (needs maturin)
wheel: && dist
    .ci/build maturin build --target {{ target }} --out dist
