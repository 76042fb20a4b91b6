"""What the tests share: real DSH, homes, the command line, and ways to look at files."""
