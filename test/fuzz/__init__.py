"""The differential fuzzer; see docs/fuzzing.md."""
