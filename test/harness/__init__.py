"""Throwaway PostgreSQL servers with the freshly built extension; see docs/testing.md."""

from .cluster import Cluster
from .installation import ROOT, bindir, major_version, pg_config

__all__ = ["ROOT", "Cluster", "bindir", "major_version", "pg_config"]
