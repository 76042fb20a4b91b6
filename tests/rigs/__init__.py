"""Run the real DeepSeek Harness against a scripted model. See README.md."""
