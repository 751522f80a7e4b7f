"""The playground over SSH."""
