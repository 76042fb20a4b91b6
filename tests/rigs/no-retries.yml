# A patch for any release. With it, a turn that cannot be sent fails at once, and not after 15 seconds of retries.
- id: llm-retry
  disabled: true
