"""The stress test; see docs/freshness.md."""
