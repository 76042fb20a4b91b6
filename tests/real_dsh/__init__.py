"""The command line on homes that real DSH wrote, with real DSH as the judge."""
