role: validator
skills: [validation]
max_output_tokens: 1024
max_turns: 3
timeout_seconds: 14400 # Each check has a timeout of its own.
